"""What each command does. Each returns whether its result is complete."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

import bitmine
from bitmine import files
from bitmine.batch import NO_SETS
from bitmine.cli.flags import OUTPUT
from bitmine.cli.inputs import Options, check_outputs, data_files, load, read_options, take
from bitmine.cli.parser import as_flags
from bitmine.cli.printer import Printer, default_format, destination
from bitmine.errors import OptionError, one_of
from bitmine.labels import CategoryItems
from bitmine.options import declared
from bitmine.options.mining import Counting, Diverse, Mining
from bitmine.options.rules import RuleOptions
from bitmine.terminal import log, plural
from bitmine.writers.output import format_of


def run(command: str, options: Options) -> bool:
    log.setLevel(logging.WARNING if options.pop("quiet", False) else logging.INFO)
    check_outputs(options)
    log.addFilter(_with_flags)
    try:
        return _COMMANDS[command](options)
    finally:
        log.removeFilter(_with_flags)


def _with_flags(record: logging.LogRecord) -> bool:
    record.msg = as_flags(record.msg)
    return True


def _build(options: Options) -> bool:
    bitmine.build(data_files(options), options["output"], **read_options(options), **take(options, ["append", "where"]))
    log.info(f"wrote {options['output']}")
    return True


def _info(options: Options) -> bool:
    store, tree = load(options, scored=False)
    sys.stdout.buffer.write(f"{bitmine.info(store, tree)}\n".encode())
    return True


def _count(target: str, options: Options) -> bool:
    output, format = options.pop("output", None), options.pop("format", None)
    format = format or (format_of(output) if output else default_format())
    one_of("format", format, ("table", "csv", "jsonl"))
    for name in options.keys() & {*declared(Mining), *OUTPUT} - declared(Counting).keys():
        raise OptionError(f"`{name}` doesn't apply to `count_only`: leave it out")
    store, _ = load(options, scored=False)
    options.pop("unplaced", None)
    with destination(output, store.sources) as file:
        counted = bitmine.spectrum(store, target=target, **options)
        file.write(f"{counted.text(format)}\n".encode())
    return _ended(counted.complete)


def _itemsets(target: str, options: Options) -> bool:
    if options.pop("count_only", False):
        return _count(target, options)
    printer = Printer(options)
    store, tree = load(options, scored=False, explained=printer.explained)
    options.pop("unplaced", None)
    with closing(bitmine.stream(store, target=target, **options)) as stream:
        stream.empty = replace(stream.empty, tree=tree)
        printer.write_stream(stream)
    return _ended(stream.complete)


def _ranked(miner: str, options: Options) -> bool:
    printer = Printer(options, rows=max(options.get("k", 10), 1))
    store, tree = load(options, scored=miner == "diverse", explained=True)
    if tree is None:  # a roll-up to level 1 has served it, and leaves nothing to score
        options.pop("unplaced", None)
    return _print_ranking(printer, getattr(bitmine, miner)(store, tree, **options))


def _contrast(options: Options) -> bool:
    printer, here, there = (
        Printer(options, max(options.get("k", 10), 1)),
        options.pop("where"),
        options.pop("against", None),
    )
    store, tree = load(options, scored=False, explained=printer.explained)
    options.pop("unplaced", None)
    one, other = store.split(here) if there is None else (store.where(here), store.where(there))
    for name in options.keys() & {"exclude"}:  # which only the whole is sure to have
        options[name] = CategoryItems(store.labels[store.positions(options[name])])
    return _print_ranking(printer, replace(bitmine.contrast(one, other, **options), tree=tree))


def _evaluate(options: Options) -> bool:
    printer, sets = Printer(options), options.pop("sets")
    store, tree = load(options, scored=has_tree(options))
    options.pop("progress", None)
    found = bitmine.evaluate(sets, store, tree, **options)
    printer.write([found], found[:0])
    return True


def _print_ranking(printer: Printer, top: bitmine.Itemsets) -> bool:
    """Its notes go to standard error, whatever the format."""
    printer.write([replace(top, hint=None, complete=True, ceiling=None, scope=None)], top[:0], lambda: top.complete)
    if top.scope and len(top):
        log.info(top.scope)
    return _ended(top.complete, *top.notes())


def has_tree(options: Options) -> bool:
    return bool(options.keys() & {"tree", "levels", "path"})


def _rules(options: Options) -> bool:
    target = options.pop("target", "frequent")
    one_of("target", target, ("frequent", "closed", "maximal", "diverse"))
    of_sets = {"k"} if target == "diverse" and "by" not in options else set()
    filters = take(options, declared(RuleOptions).keys() - of_sets)
    printer = Printer(options, max(filters["k"], 1)) if "k" in filters else Printer(options)
    for name in (
        (declared(Diverse).keys() - {"unplaced", *declared(Mining)}) & options.keys() if target != "diverse" else ()
    ):
        raise OptionError(f"`{name}` belongs to a top k: add `target` diverse")
    store, tree = load(options, scored=target == "diverse", explained=printer.explained)
    bitmine.rules(bitmine.Itemsets(store, NO_SETS, {}, tree=tree), **filters)  # a bad filter need not wait for mining
    unplaced = take(options, ["unplaced"])
    top_k = {"tree": tree, **unplaced} if target == "diverse" else {}
    if timeout := filters.get("timeout"):  # sets that left no time to split them would give nothing
        options["timeout"] = 0.8 * timeout
    itemsets = getattr(bitmine, target)(store, **top_k, **options)
    if timeout:
        filters["timeout"] = max(timeout - itemsets.stats.seconds, 0.1 * timeout)
    found = bitmine.rules(replace(itemsets, tree=tree, hint=None), **filters)
    printer.write([found], found[:0])
    return _ended(found.complete)


def _report(options: Options) -> bool:
    stated = take(options, ("where", "level", "exclude_category"))  # the page does these itself, so it can say so
    if "keep" in options:
        options["notes"] = [f"Only the rows that pass “{options['keep']}” were read.", *options.get("notes", ())]
    store, tree = load(options, scored=True)
    top = bitmine.report(store, tree, **stated, **options)
    log.info(f"wrote {options['output']}")
    return _ended(top.complete)


def _compare(options: Options) -> bool:
    from bitmine.lab.compare.comparison import FORMATS, MEASURES, format_of

    output, plot, measure = (options.pop(name, None) for name in ("output", "plot", "measure"))
    format = options.pop("format", None) or (format_of(output) if output else default_format())
    one_of("format", format, FORMATS)
    if plot:  # a missing package or a bad name should not wait for the runs
        from bitmine.lab.compare.plots import image_format

        image_format(plot)
        one_of("measure", measure or "seconds", MEASURES)
        if output and os.path.realpath(plot) == os.path.realpath(output):
            raise OptionError("`output` and `plot` name the same file: give each its own")
    elif measure:
        raise OptionError("`measure` says what to draw: give a `plot` file too")
    store, tree = load(options, scored=has_tree(options))
    sources = store.sources if tree is None else store.sources | tree.sources
    if plot:
        files.spare_inputs(plot, sources)
    with destination(output, sources) as file:
        comparison = bitmine.compare(store, tree, **options)
        file.write(f"{comparison.text(format)}\n".encode())
    if plot:
        comparison.plot(plot, measure)
    if comparison.failures:
        return _ended(False, f"{plural(len(comparison.failures), 'trial')} crashed or gave a wrong result")
    log.info("the results of all finished runs agree")
    return True


def _generate(options: Options) -> bool:
    output, tree = options.pop("output"), options.pop("tree", None)
    if tree and os.path.realpath(tree) == os.path.realpath(output):
        raise OptionError("`output` and `tree` name the same file: give each its own")
    made = bitmine.generate(**options)
    made.save(output, tree)
    sizes = f"{plural(len(made.store), 'synthetic basket')} of {plural(len(made.store.items), 'item')}"
    log.info(f"wrote {sizes}; their shape shows at `min_support` {min(made.min_support, 1):.3g}")
    return True


def _ended(complete: bool, *notes: str) -> bool:
    if not complete:
        log.warning(notes[0] if notes else "stopped at a limit: the results are partial")
    return complete


_COMMANDS: dict[str, Callable[[Options], bool]] = {
    "build": _build,
    "info": _info,
    **{target: partial(_itemsets, target) for target in ("maximal", "closed", "frequent")},
    **{miner: partial(_ranked, miner) for miner in ("diverse", "top")},
    "contrast": _contrast,
    "evaluate": _evaluate,
    "rules": _rules,
    "report": _report,
    "compare": _compare,
    "generate": _generate,
}
