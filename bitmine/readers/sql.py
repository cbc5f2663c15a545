"""Large tables through DuckDB: it parses in parallel, and numbers the labels in bounded memory."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from bitmine.arrays import Array
from bitmine.errors import DataError
from bitmine.labels import BLANK, Column, coded
from bitmine.machine import available_memory, cores
from bitmine.readers.cells import Cells, cells_of
from bitmine.readers.database import MOST_THREADS, NO_TIME, batches_of, fetched, most_memory
from bitmine.readers.lines import MAX_LINES, check_limit
from bitmine.readers.reading import Reading
from bitmine.readers.table import Ask, Block, Table
from bitmine.terminal import progress_bar

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

# DuckDB spills the lines to the temporary folder beyond its limit, but fails if the distinct labels don't fit.
LEAST_MEMORY = 1_500_000_000
MOST_MEMORY = 3_000_000_000  # until the codes and labels come back to Python, and need it
MEMORY_PER_LABEL = 140
MEMORY_PER_THREAD = 250_000_000
MOST_BLANK_ROWS = 1_000_000  # rows of only white space, which DuckDB rejects and we forgive

# Measures have too many distinct values to be numbered. By their type in NumPy: the SQL that gives them.
_MEASURES = {"f8": "coalesce({}::DOUBLE, 'NaN')", "M8[us]": f"coalesce(epoch_us({{}}::TIMESTAMP), {NO_TIME})"}
_PLAIN_NUMBER = r"-?(0|[1-9]\d{0,14})(\.(%s))?"
_PLAIN_TIME = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?)?"


class SqlTable(Table):
    """The view `source`, whose columns are c0, c1 and so on. With a `separator`, they are a file's text."""

    rounded: Collection[str] = ()  # decimals that are too wide for DuckDB, which reads them as floats
    in_nanoseconds: Collection[str] = ()

    def __init__(
        self,
        db: Connection,
        name: str,
        names: Sequence[object],
        reading: Reading,
        ordered: bool,
        separator: str | None = None,
    ) -> None:
        self.name, self.names, self.separator, self.from_text = name, names, separator, separator is not None
        self._db, self._reading, self._ordered = db, reading, ordered
        self._types = ["VARCHAR"] * len(names) if self.from_text else list(map(str, db.sql("FROM source").types))
        self._needed, self._most = MEMORY_PER_THREAD * min(cores(), MOST_THREADS), most_memory()
        self.rejected = 0

    def first_rows(self) -> Iterable[Sequence[object]]:
        return self._db.sql("SELECT columns(*)::VARCHAR FROM source LIMIT 2").fetchall()

    def is_boolean(self) -> bool:
        return {self._types[at] for at in self.without_index()} == {"BOOLEAN"}

    def blocks(self, asks: Sequence[Ask]) -> Iterator[Block]:
        [(size,)] = self._db.sql("SELECT count(*) FROM source").fetchall()
        yield Block(size, (self._in_order(ask, size) for ask in asks), lambda row: f"{self.name}, row {row + 1}")

    def _in_order(self, ask: Ask, size: int) -> Cells:
        column = f"c{ask.position}"
        if kind := self._measure(ask, "source"):
            measures = self._db.sql(f"SELECT {_MEASURES[kind].format(column)} FROM source")
            return fetched(measures, size, [_raw(kind)])[0].view(kind)
        rows = self._db.sql(f"SELECT {self._exact(ask.position, column, 'source')} FROM source").fetchall()
        return cells_of([cell for (cell,) in rows], ask.purpose)

    def whole(self, asks: Sequence[Ask]) -> tuple[int, list[Cells]]:
        """In no particular order of rows, unless that was asked for."""
        if self._ordered or any(self._types[at].endswith("]") for at, _ in asks):
            return super().whole(asks)
        db, positions = self._db, list(dict.fromkeys(at for at, _ in asks))
        ample = max(LEAST_MEMORY, min(MOST_MEMORY, available_memory() // 2))
        self._limit_memory(ample)
        db.execute("SET preserve_insertion_order = false")
        with progress_bar(self._reading.options["progress"], desc="numbering", total=len(positions) + 1) as bar:
            size = self._copy(positions)
            bar.update()
            fields = [(ask.position, self._measure(ask, "lines")) for ask in asks]  # without a type, it is labels
            integral = {}
            for position in dict.fromkeys(at for at, kind in fields if not kind):
                integral[position] = self._number_labels(position, ample)
                bar.update()
        self._limit_memory(LEAST_MEMORY)
        arrays = self._arrays(list(dict.fromkeys(fields)), size)
        db.execute("DROP TABLE lines")
        columns = {at: self._labelled(arrays.pop((at, None)), at, whole) for at, whole in integral.items()}
        db.close()  # building the store needs the memory
        return size, [arrays[at, kind].view(kind) if kind else columns[at] for at, kind in fields]

    def _copy(self, positions: Sequence[int]) -> int:
        self._db.execute(f"CREATE TABLE lines AS SELECT {', '.join(f'c{at}' for at in positions)} FROM source")
        if self.from_text:
            self._check_rejects()
        [(size,)] = self._db.execute("SELECT count(*) FROM lines").fetchall()
        check_limit("order lines", size, MAX_LINES)
        return size

    def _limit_memory(self, limit: int) -> None:
        self._db.execute(f"SET memory_limit = '{min(max(limit, self._needed), self._most)}B'")

    def _any(self, table: str, condition: str) -> bool:
        return bool(self._db.execute(f"SELECT 1 FROM {table} WHERE {condition} LIMIT 1").fetchall())

    def _measure(self, ask: Ask, table: str) -> str | None:
        """The type of a column of measures, if DuckDB can be left to read them."""
        column, kind = f"c{ask.position}", self._types[ask.position]
        if ask.purpose != "measures":
            return None
        if not self.from_text:
            is_number = re.fullmatch(r"DOUBLE|FLOAT|DECIMAL\(\d+, ?[1-9]\d*\)", kind)
            return "f8" if is_number else "M8[us]" if re.fullmatch(r"DATE|TIMESTAMP[\w ]*", kind) else None
        fraction = r"\d\d?|\d{4,}" if self.separator == ";" else r"\d+"  # there, 1.234 may be a thousand
        number = f"regexp_full_match({column}, '{_PLAIN_NUMBER % fraction}')"
        if self._reading.options["decimal"] != "," and not self._any(table, f"NOT {number}"):
            return "f8"
        unfit = f"try_cast({column} AS TIMESTAMP) IS NULL OR NOT regexp_full_match({column}, '{_PLAIN_TIME}')"
        return None if self._any(table, f"{column} IS NOT NULL AND ({unfit})") else "M8[us]"

    def _number_labels(self, position: int, memory: int) -> bool:
        """Number the distinct values as their labels will sort. True if they are text of plain integers."""
        db = self._db
        db.execute(f"CREATE TABLE seen AS SELECT DISTINCT c{position} AS label FROM lines WHERE label IS NOT NULL")
        self._needed += MEMORY_PER_LABEL * db.execute("SELECT count(*) FROM seen").fetchall()[0][0]
        self._limit_memory(memory)
        integral = self.from_text and not self._any("seen", "try_cast(label AS BIGINT)::VARCHAR IS DISTINCT FROM label")
        number = f"(row_number() OVER (ORDER BY {'label::BIGINT' if integral else 'label'}) - 1)::INTEGER"
        db.execute(f"CREATE TABLE labels{position} AS SELECT label, {number} AS code FROM seen; DROP TABLE seen")
        return integral

    def _check_rejects(self) -> None:
        rejects = self._db.sql("SELECT DISTINCT ON (line) line, csv_line, error_message FROM reject_errors ORDER BY 1")
        rows = rejects.fetchall()
        for number, (line, text, message) in enumerate(rows, 1):
            if "unicode" in message:
                raise DataError(f"{self.name}, line {line}: not UTF-8 text: give its `encoding`, such as cp1252")
            if text.strip(' \t\n",;|') or number == MOST_BLANK_ROWS:
                raise DataError(
                    f"{self.name}, line {line}: {message.strip().rstrip('.')}, in {text.strip()[:60]!r}: "
                    "mend the row, or check the quotes and the `separator`"
                )
        self.rejected = len(rows)

    def _arrays(self, fields: Sequence[tuple[int, str | None]], size: int) -> dict[tuple[int, str | None], Array]:
        """The measures, and the codes of the labels."""
        sql = (
            _MEASURES[kind].format(f"c{at}") if kind else f"coalesce(labels{at}.code, {BLANK})" for at, kind in fields
        )
        joins = " ".join(f"LEFT JOIN labels{at} ON c{at} = labels{at}.label" for at, kind in fields if not kind)
        relation = self._db.sql(f"SELECT {', '.join(sql)} FROM lines {joins}")
        progress = self._reading.options["progress"]
        with progress_bar(progress, desc="coding", total=size, unit=" lines", unit_scale=True) as bar:
            arrays = fetched(relation, size, [_raw(kind) for _, kind in fields], bar.update)
        return dict(zip(fields, arrays, strict=True))

    def _labelled(self, codes: Array, position: int, integral: bool) -> Column:
        label = "label::BIGINT" if integral else self._exact(position, "label", f"labels{position}")
        ordered = self._db.sql(f"SELECT {label} FROM labels{position} ORDER BY code")
        labels: list[object] = []
        if str(ordered.types[0]) in ("VARCHAR", "BIGINT", "INTEGER"):
            for batch in batches_of(ordered):
                labels += batch.column(0).to_pylist()
        else:
            labels = [value for (value,) in ordered.fetchall()]
        self._db.execute(f"DROP TABLE labels{position}")
        return Column(codes, labels) if integral else coded(codes, labels, from_text=self.from_text)

    def _exact(self, position: int, column: str, table: str) -> str:
        """SQL for labels that stay apart in Python, whose times have no nanoseconds and need a library for zones."""
        kind, name = self._types[position].upper(), self.names[position]
        if name in self.rounded and self._any(table, f"abs({column}) >= 1e15"):
            raise DataError(f"{self.name}: the column {name!r} has too many digits to tell ids apart: save it as text")
        if name in self.in_nanoseconds and "_NS" not in kind:
            raise DataError(f"{self.name}: this DuckDB would round the times in {name!r}: upgrade it to 2.0 or later")
        if kind in ("TIMESTAMP_NS", "TIME_NS"):  # as Python would write it
            padded = (
                rf"regexp_replace(regexp_replace({column}::VARCHAR, '\.\d+$', '\000000'), '(\.\d{{6}}\d*?)0*$', '\1')"
            )
            return f"regexp_replace({padded}, ' 00:00:00$', '')"
        return f"{column}::VARCHAR" if re.fullmatch(r"TIME\w*( WITH TIME ZONE|TZ\w*)", kind) else column


def _raw(kind: str | None) -> str:
    """The type in which a field is fetched."""
    return "i8" if kind == "M8[us]" else kind or "i4"
