"""`bitmine.generate`: seeded synthetic baskets in GenMax's four distributions of maximal lengths."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from bitmine import files
from bitmine.arrays import Array, offsets_of, spans
from bitmine.categories.tree import MAX_LEVELS, CategoryTree
from bitmine.errors import OptionError, one_of, whole_number
from bitmine.lab.baskets import baskets_of
from bitmine.labels import Column
from bitmine.options import takes
from bitmine.options.lab import GenerateOptions
from bitmine.readers.lines import MAX_BASKETS, MAX_ITEMS, MAX_LINES, Lines
from bitmine.results.itemsets import Itemsets
from bitmine.store.build import build
from bitmine.store.store import Store
from bitmine.writers.text import write_text

BLOCK = 1 << 17  # baskets drawn at a time

# Draws so many baskets, as order lines: the basket and the item of each.
Draw = Callable[[int], tuple[Array, Array]]
Random = np.random.Generator


@dataclass(frozen=True)
class Synthetic:
    """What `bitmine.generate` made: synthetic baskets, a tree over their items, and a threshold that suits them."""

    store: Store
    tree: CategoryTree
    min_support: float  # at which the maximal sets have the shape that was asked for

    def save(self, output: files.FilePath, tree: files.FilePath | None = None) -> None:
        """Write the baskets as FIMI text (.dat, .txt) or as a store (.bitmine), and the tree as CSV."""
        extension = Path(output).suffix.lower()
        one_of("extension", extension, (".dat", ".txt", ".fimi", ".bitmine"))
        with ExitStack() as outputs:
            if tree is not None:
                outputs.enter_context(files.replacing(tree)).write(self._tree_as_csv())
            if extension == ".bitmine":
                self.store.save(output)
            else:
                baskets = Itemsets(self.store, baskets_of(self.store), {})
                write_text([baskets], baskets, outputs.enter_context(files.replacing(output)), "baskets")

    def _tree_as_csv(self) -> bytes:
        text = io.StringIO()
        rows = [("item", *self.tree.levels), *((item, *self.tree.path(item)) for item in self.store.items)]
        csv.writer(text, lineterminator="\n").writerows(rows)
        return text.getvalue().encode()


@takes(GenerateOptions)
def generate(shape: str = "decaying", **options: Unpack[GenerateOptions]) -> Synthetic:
    """Baskets over the items 1 to `items`, and a category tree with the items at level `height`.

    `shape` is that of the maximal sets' lengths: "symmetric", "left-skewed", "decaying" or "spike".
    """
    one_of("shape", shape, SHAPES)
    baskets, items, height = options["baskets"], options["items"], options["height"]
    model, fewest_items, length = SHAPES[shape]
    sizes = {
        "baskets": (whole_number("baskets", baskets), min(MAX_BASKETS, MAX_LINES // length)),
        "items": (whole_number("items", items, fewest_items), MAX_ITEMS),
        "height": (whole_number("height", height, 2), MAX_LEVELS + 1),
    }
    for option, (size, limit) in sizes.items():
        if size > limit:
            raise OptionError(f"`{option}` can be at most {limit:,} for this shape, not {size:,}")
    random = np.random.default_rng(whole_number("seed", options["seed"], 0))
    draw, min_support = model(random, baskets, items)
    rows, codes = [], []
    for first in range(0, baskets, BLOCK):
        some_rows, some_codes = draw(min(BLOCK, baskets - first))
        rows.append(some_rows.astype(np.int32) + first)
        codes.append(some_codes.astype(np.int32))
    store = Store(build(Lines(baskets, np.concatenate(rows), Column(np.concatenate(codes), list(range(1, items + 1))))))
    return Synthetic(store, _tree(items, height), min_support)


def _tree(items: int, height: int) -> CategoryTree:
    """Neighbouring items share a category. The lowest hold about 25, and each level fans out alike."""
    depth = height - 1
    lowest = max(items / 25, min(items / 2, 2.0**height))
    fan = (lowest / min(lowest, max(4, lowest ** (1 / depth)))) ** (1 / max(depth - 1, 1))
    nodes, columns, size = np.arange(items), [], items
    for level in range(depth, 0, -1):
        parents = max(2, round(lowest / fan ** (depth - level)))
        nodes, size = nodes * parents // size, parents
        columns.append([f"C{level}-{node + 1}" for node in nodes.tolist()])
    return CategoryTree(dict(enumerate(zip(*reversed(columns), strict=True), 1)))


def _with_noise(random: Random, items: int, core: int, draw_core: Draw, min_support: float) -> tuple[Draw, float]:
    """Spread a dense core over the catalogue, and sprinkle in the other items, too thinly to be frequent."""
    shuffled = random.permutation(items)

    def draw(size: int) -> tuple[Array, Array]:
        rows, codes = draw_core(size)
        noise = random.integers(core, max(items, core + round(20 / min_support)), size)
        noisy = np.flatnonzero(noise < items)
        return np.concatenate([rows, noisy]), shuffled[np.concatenate([codes, noise[noisy]])]

    return draw, min_support


def _symmetric(random: Random, baskets: int, items: int) -> tuple[Draw, float]:
    """Common items of evenly spread frequency, drawn independently: bell-shaped, like chess."""
    chances = np.linspace(0.6, 0.97, 26)

    def draw(size: int) -> tuple[Array, Array]:
        rows, codes = np.nonzero(random.random((size, len(chances))) < chances)
        return rows, codes

    return _with_noise(random, items, len(chances), draw, 0.25)


def _left_skewed(random: Random, baskets: int, items: int) -> tuple[Draw, float]:
    """Overlapping long patterns, whose number rises slowly with their length and then drops, like connect's."""
    core, patterns = min(items, 150), int(np.clip(baskets // 40, 10, 2000))
    lengths = np.round(random.triangular(8, 25, 27, patterns))
    liking = random.gumbel(size=(patterns, core)) - 1.5 * np.log(np.arange(1, core + 1))
    holds = (-liking).argsort(axis=1).argsort(axis=1) < lengths[:, None]

    def draw(size: int) -> tuple[Array, Array]:
        rows, codes = np.nonzero(holds[random.integers(0, patterns, size)])
        return rows, codes

    return _with_noise(random, items, core, draw, 0.4 / patterns)


def _decaying(random: Random, baskets: int, items: int) -> tuple[Draw, float]:
    """A shop: popularity follows Zipf's law, and some items are bought together, mostly within a category."""
    popularity = random.permutation(1 / (np.arange(items) + 10))
    cumulative = np.cumsum(popularity / popularity.sum())

    def pick(count: int) -> Array:
        return cumulative.searchsorted(random.random(count)).clip(max=items - 1)

    sizes = 1 + random.geometric(0.4, max(items // 4, 5))
    near = (pick(len(sizes)).repeat(sizes) + random.integers(0, 25, sizes.sum())) % items
    members = np.where(random.random(len(near)) < 0.7, near, pick(len(near)))
    starts, weights = offsets_of(sizes), random.exponential(size=len(sizes))

    def draw(size: int) -> tuple[Array, Array]:
        loose = np.arange(size).repeat(random.geometric(0.14, size))
        buyers = np.flatnonzero(random.random(size) < 0.5)
        bundles = random.choice(len(sizes), len(buyers), p=weights / weights.sum())
        bundled = members[spans(starts[bundles], sizes[bundles])]
        kept = random.random(len(bundled)) < 0.8
        return np.concatenate([loose, buyers.repeat(sizes[bundles])[kept]]), np.concatenate(
            [pick(len(loose)), bundled[kept]]
        )

    return draw, max(6 / baskets, 1.5 / items)


def _spike(random: Random, baskets: int, items: int) -> tuple[Draw, float]:
    """Species with 22 attributes, six of which vary, as in mushroom. A maximal set is nearly a whole row."""
    attributes, varying, values = 22, 6, min(items // 22, 16)
    species = random.integers(0, values, (int(np.clip(baskets // 1000, 1, 12)), attributes))
    varies = random.permuted(np.tile(np.arange(attributes) < varying, (len(species), 1)), axis=1)

    def draw(size: int) -> tuple[Array, Array]:
        kinds = random.integers(0, len(species), size)
        cells = (species[kinds] + varies[kinds] * random.integers(0, 2, (size, attributes))) % values
        return np.arange(size).repeat(attributes), (cells + values * np.arange(attributes)).ravel()

    # Between the supports of a species with three and with four of its varying attributes fixed.
    return _with_noise(random, items, attributes * values, draw, 2**-3.5 / len(species))


# Each shape's model, the fewest items that it needs, and the most lines that it puts in an average basket.
SHAPES = {
    "symmetric": (_symmetric, 26, 22),
    "left-skewed": (_left_skewed, 60, 22),
    "decaying": (_decaying, 50, 9),
    "spike": (_spike, 110, 23),
}
