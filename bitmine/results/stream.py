"""Itemsets as they are found."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bitmine.batch import NO_SETS, Batch
from bitmine.files import FilePath
from bitmine.results.itemsets import Itemsets
from bitmine.scheduler.run import Run
from bitmine.scheduler.sinks.foresight import Foresight
from bitmine.strategies.base import Stats
from bitmine.terminal import log
from bitmine.writers import output, parts
from bitmine.writers.table import Export

MOST_BYTES = 10**13  # that a file is taken to hold


class Stream(Iterator[Itemsets]):
    """Batches of itemsets, in the same order on every run. The search waits while a batch is handled."""

    def __init__(self, run: Run, empty: Itemsets, hint: str) -> None:
        self._run, self._batches, self._hint = run, run.batches(), hint
        self.empty = empty  # no itemsets, with the columns that the batches have

    @property
    def complete(self) -> bool:
        """Whether the search has ended, and not at a limit."""
        return self._run.complete

    @property
    def stats(self) -> Stats:
        """What the search has cost so far."""
        return self._run.stats

    def __next__(self) -> Itemsets:
        batch, hint, self._hint = next(self._batches, None), self._hint, ""
        if batch is None:
            if hint and self.complete:
                log.warning(hint)
            raise StopIteration
        return replace(self.empty, sets=batch, complete=False)

    def write(self, path: FilePath, format: str | None = None) -> None:
        """Save the sets as they come, as `Itemsets.write` does. The parts of a `folder/` are written by the workers."""
        format, options = output.format_for(path, format), self._run.options
        if not parts.is_folder(path) or not self._hint or options.get("max_results") or options.get("checkpoint"):
            return output.save(Export(self.within_reason(), self.empty, format, complete=lambda: self.complete), path)
        with parts.drafts_for(path, self.empty) as drafts:
            self._run.delivery = _PartWriter(drafts, self.empty)
            receipts = (batch.sets for batch in self.within_reason())
            written = [receipt.part for receipt in receipts if isinstance(receipt, _Receipt)]
            return parts.publish(drafts, written, self.empty, lambda: self.complete)

    def within_reason(self) -> Iterator[Itemsets]:
        """The batches, unless there is no limit and it becomes clear that no disk could hold them all."""
        foresight = Foresight(self._run.strategy, self._run.options)
        try:
            for batch in self:
                if foresight.least_bytes(batch.sets) > MOST_BYTES:
                    raise foresight.too_many("would fill terabytes")
                yield batch
        finally:
            self.close()

    def close(self) -> None:
        """End the search early."""
        self._batches.close()


@dataclass(frozen=True)
class _Receipt(Batch):
    """It takes the place of sets that are on disk."""

    part: parts.Part

    def __len__(self) -> int:
        return self.part.rows


@dataclass(frozen=True)
class _PartWriter:
    drafts: Path
    empty: Itemsets

    def __call__(self, found: Batch) -> Batch:
        return _Receipt(*NO_SETS.arrays, parts.write_part(self.drafts, replace(self.empty, sets=found)))
