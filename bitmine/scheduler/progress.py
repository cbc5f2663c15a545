"""A bar with the sets so far, their rate and the share done. A short run doesn't pay for one."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from bitmine.compiled import steady_clock
from bitmine.terminal import progress_bar, wants_progress

if TYPE_CHECKING:
    from tqdm import tqdm

QUIET_SECONDS = 0.5
LAYOUT = "{desc} |{bar}| about {percentage:.0f}% of the search"


class Progress:
    def __init__(self, wanted: bool | None, noun: str) -> None:
        self._wanted, self._noun, self._began = wants_progress(wanted), noun, steady_clock()
        self._before: int | None = None
        self._bar: tqdm[NoReturn] | None = None

    def show(self, sets: int, share: float) -> None:
        elapsed = steady_clock() - self._began
        self._before = sets if self._before is None else self._before  # a resumed run did not find these now
        if not self._wanted or elapsed < QUIET_SECONDS:
            return
        if self._bar is None:
            self._bar = progress_bar(True, delay=0, total=1, bar_format=LAYOUT, miniters=0)
        rate = (sets - self._before) / elapsed
        self._bar.set_description_str(f"{sets:,} {self._noun} in {elapsed:.0f} s, {rate:,.0f}/s", refresh=False)
        self._bar.update(min(max(share, self._bar.n), 0.99) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
