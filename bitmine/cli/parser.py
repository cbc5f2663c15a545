"""The commands and their flags: the library's options in kebab case. Nothing heavy is imported here."""

from __future__ import annotations

import argparse
import re
from typing import Any, NamedTuple

from bitmine import __version__
from bitmine.cli import flags
from bitmine.options import SWITCH, Option, declared
from bitmine.options.lab import CompareOptions, GenerateOptions
from bitmine.options.mining import CONTRAST_LENGTHS, TOP_LENGTHS, Discovering, Diverse, Evaluating, Mining, Top
from bitmine.options.page import ReportOptions
from bitmine.options.rules import RuleOptions


class Command(NamedTuple):
    summary: str
    groups: dict[str, flags.Flags]  # a flag stands in the first that has it
    required: tuple[str, ...] = ()


_INPUT = {"input": flags.READING, "categories": flags.TREE}


def _miner(options: flags.Flags, output: flags.Flags = flags.OUTPUT, **more: flags.Flags) -> dict[str, flags.Flags]:
    return {**more, "itemsets": options | flags.EXCLUDING, **_INPUT, "output": output}


COMMANDS = {
    "build": Command("save data as a store", {"output": flags.BUILD, "input": flags.READING}, ("output",)),
    "info": Command("describe the data, and help to choose a threshold", _INPUT),
    "diverse": Command("the top k most diverse maximal itemsets", _miner(declared(Diverse))),
    "top": Command("the k most surprising itemsets, with no threshold", _miner(declared(Top, **TOP_LENGTHS))),
    "maximal": Command("all maximal frequent itemsets", _miner(declared(Mining), flags.LISTING)),
    "closed": Command("all closed frequent itemsets", _miner(declared(Mining), flags.LISTING)),
    "frequent": Command("all frequent itemsets", _miner(declared(Mining), flags.LISTING)),
    "contrast": Command(
        "what is more common in some baskets than in others",
        _miner(declared(Discovering, **CONTRAST_LENGTHS), sides=flags.SIDES),
        ("where",),
    ),
    "evaluate": Command(
        "measure the itemsets of a result file on other data",
        {"itemsets": declared(Evaluating), **_INPUT, "output": flags.OUTPUT},
    ),
    "rules": Command(
        "association rules",
        _miner(declared(Mining), rules=flags.SPLIT | declared(RuleOptions))
        | {"with --target diverse": declared(Diverse)},
    ),
    "report": Command("the bundles as one HTML page", _miner(declared(ReportOptions), flags.PAGE), ("output",)),
    "compare": Command("time strategies side by side", {"sweep": declared(CompareOptions) | flags.RECORD, **_INPUT}),
    "generate": Command("make synthetic data", {"data": flags.SYNTHETIC | declared(GenerateOptions)}, ("output",)),
}
_SPELLINGS = {"output": ["-o", "--output"], "k": ["-k", "--k"], "executor": ["--cluster"]}


def make_parser(chosen: str | None) -> argparse.ArgumentParser:
    """Only the `chosen` command gets its flags, for the hundreds of others would slow every start."""
    parser = argparse.ArgumentParser(
        prog="bitmine",
        description="Find the maximal frequent itemsets of baskets, and the most diverse of them.",
        epilog="Exit status: 0 done, 2 bad input, 3 partial results or a failed trial, 130 interrupted.",
    )
    parser.add_argument("--version", action="version", version=f"bitmine {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        usage = (
            f"bitmine {name} {'SETS ' * (name == 'evaluate')}{'DATA... ' if 'input' in command.groups else ''}[options]"
        )
        subparser = commands.add_parser(
            name,
            help=command.summary,
            description=command.summary,
            usage=usage,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        if name == chosen:
            if name == "evaluate":
                subparser.add_argument("sets", metavar="SETS", help="a file that another command wrote")
            _add_flags(subparser, command)
    return parser


def _add_flags(parser: argparse.ArgumentParser, command: Command) -> None:
    if "input" in command.groups:
        parser.add_argument("data", nargs="+", metavar="DATA", help="a store, data files, or - for standard input")
    parser.add_argument("-q", "--quiet", action="store_true", help="say nothing but warnings and errors")
    added = set()
    for title, options in command.groups.items():
        group = parser.add_argument_group(title)
        for name, option in options.items():
            if option.shell and name not in added:
                added.add(name)
                group.add_argument(*_spellings(name), dest=name, required=name in command.required, **_syntax(option))


def _spellings(name: str) -> list[str]:
    return _SPELLINGS.get(name) or [f"--{name.replace('_', '-')}"]


def _syntax(option: Option) -> dict[str, Any]:
    help, placeholder = option.described().replace("%", "%%"), str(option.shell).removesuffix("...")
    if option.shell == SWITCH:
        return {"help": help, "action": argparse.BooleanOptionalAction}
    kind = {"N": int, "X": float, "SECONDS": float}.get(placeholder, str)
    several = {} if placeholder == option.shell else {"nargs": "+", "action": "extend"}
    if placeholder == "FILE" and several:  # DATA may follow it, so it takes one file each time
        several = {"action": "append"}
    return {"help": help, "metavar": placeholder, "type": kind, **several}


def as_flags(message: str) -> str:
    """The library's message, with its `option_names` as flags."""
    known = {name for command in COMMANDS.values() for options in command.groups.values() for name in options}
    return re.sub(r"`(\w+)`", lambda match: _spellings(match[1])[-1] if match[1] in known else match[0], message)
