"""Weka's ARFF, dense or sparse. Commas and white space both separate values, and a weight is passed over."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from bitmine.errors import DataError
from bitmine.readers.grid import Grid, Row
from bitmine.readers.reading import Reading
from bitmine.readers.source import File

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}'"]|[^ \t\n,{}%'"]+""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class _Attribute(NamedTuple):
    name: str
    is_numeric: bool
    choices: dict[str, None] | None  # of a nominal one

    def value(self, token: str | None) -> object:
        """A sparse row leaves out zeros, and the first of the choices."""
        if token is None:
            return next(iter(self.choices or ()), 0 if self.is_numeric else None)
        if token == "?":
            return None
        text = _unquoted(token)
        if self.choices is not None and text not in self.choices:
            raise ValueError(f"{text!r} is no declared value of {self.name!r}")
        return text if not self.is_numeric else int(text) if text.isdecimal() else float(text)


def arff_table(file: File, reading: Reading) -> Grid:
    parsed = _parsed(file, reading)
    return Grid(file.name, list(next(parsed)[1]), parsed, from_text=False, ragged=False)


def _parsed(file: File, reading: Reading) -> Iterator[Row]:
    """The names of the attributes, and then the rows."""
    attributes: list[_Attribute] = []
    in_data = False
    for line, text in enumerate(file.lines(reading), 1):
        tokens = [token for token in _TOKEN.findall(text) if token[0] != "%"]
        keyword = tokens[0].lower() if tokens else None
        try:
            if tokens and in_data:
                yield line, _row(tokens, attributes)
            elif keyword == "@attribute":
                attributes.append(_attribute(tokens[1:]))
            elif keyword == "@data":
                in_data = True
                yield line, [attribute.name for attribute in attributes]
            elif keyword not in (None, "@relation"):
                raise ValueError(f"{tokens[0]!r:.40} stands before @data")
        except ValueError as error:
            raise DataError(f"{file.name}, line {line}: can't read it as ARFF ({error}): mend it") from error
    if not in_data:
        raise DataError(f"{file.name} has no line that says @data, as ARFF does: check the file")


def _attribute(tokens: list[str]) -> _Attribute:
    name, kind, *rest = [*tokens, "", ""][: max(len(tokens), 2)]
    if kind == "{" and rest[-1:] == ["}"]:
        return _Attribute(_unquoted(name), False, dict.fromkeys(map(_unquoted, rest[:-1])))
    kind = kind.lower().partition("[")[0]  # a range may follow
    if kind not in ("numeric", "real", "integer", "string", "date"):
        raise ValueError("an attribute must be numeric, a string, a date or a list of values")
    return _Attribute(_unquoted(name), kind not in ("string", "date"), None)


def _row(tokens: list[str], attributes: list[_Attribute]) -> list[object]:
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        tokens = tokens[:-3]
    if tokens[0] != "{":
        if len(tokens) != len(attributes):
            raise ValueError(f"{len(tokens)} values for {len(attributes)} attributes")
        return list(map(_Attribute.value, attributes, tokens))
    given = dict(zip(map(int, tokens[1:-1:2]), tokens[2:-1:2], strict=False))
    if tokens[-1] != "}" or len(tokens) != 2 * len(given) + 2 or not all(0 <= at < len(attributes) for at in given):
        raise ValueError("a sparse row must be pairs of an attribute's number and a value, in braces")
    return [attribute.value(given.get(at)) for at, attribute in enumerate(attributes)]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    if len(token) == 1:
        raise ValueError("a quote is not closed")
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
