"""Google's product taxonomy: a category to a line, as its whole path, with or without an id before it."""

from __future__ import annotations

import re

from bitmine.readers.grid import Grid
from bitmine.readers.reading import Reading
from bitmine.readers.source import File
from bitmine.readers.trees.paths import split

KEY = "google_product_category"  # as product feeds call it
TITLE = "google_category_name"

_VERSION = "# Google_Product_Taxonomy_Version"
_LINE = re.compile(r"(?:(\d+) - )?(.+)")


def is_taxonomy(file: File, reading: Reading) -> bool:
    """By its first line or, if that was cut off, by its ids."""
    lines = [line for line in file.head(reading).splitlines() if line.strip()] if file.format == "text" else []
    has_ids = all(re.match(r"\d+ - ", line) for line in lines) and any(" > " in line for line in lines)
    return bool(lines) and (lines[0].startswith(_VERSION) or has_ids)


def taxonomy_table(file: File, reading: Reading) -> Grid:
    """A category is an item by its id, or else by its whole path, and sits under its own node."""
    lines = (_LINE.fullmatch(line.strip()) for line in file.lines(reading) if not line.startswith("#"))
    paths = {line[1] or line[2]: split(line[2], " > ") for line in lines if line}
    levels = [f"level {number + 1}" for number in range(max(map(len, paths.values()), default=1))]
    rows = ([key, path[-1], *path] for key, path in paths.items())
    return Grid(file.name, [KEY, TITLE, *levels], enumerate(rows, 1), from_text=True, ragged=True)
