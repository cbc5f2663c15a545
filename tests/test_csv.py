"""Whatever the standard `csv` writes reads back as the same baskets, in every text layout."""

import csv
import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bitmine

# Cells are trimmed, so marks stand between two letters. A line break reads as \n.
marks = st.lists(st.sampled_from([*"\"',;|\t#%\\ =é\ufeff", "\n", "\r\n", '""', "x"]), max_size=4).map("".join)
words = marks.filter(lambda text: "\n\ufeff" not in text).map(lambda text: f"a{text}z")
notes = marks | words
vocabularies = st.lists(words, min_size=2, max_size=5, unique_by=lambda word: word.replace("\r", ""))
dialects = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
        "lineterminator": st.sampled_from(["\n", "\r\n"]),
    }
)
encodings = st.sampled_from(["utf-8", "utf-8-sig"])


@st.composite
def shops(draw):
    items = draw(vocabularies)
    return items, draw(st.lists(st.lists(st.sampled_from(items), min_size=1, unique=True), min_size=1, max_size=6))


def written(rows, dialect, encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return io.BytesIO(text.getvalue().encode(encoding))


def baskets_in(store):
    return [sorted(item for item in store.items if tid in store.tidset(item)) for tid in range(len(store))]


def clean(baskets):
    return [sorted(item.replace("\r\n", "\n") for item in basket) for basket in baskets]


@given(shops(), dialects, encodings, words, st.booleans(), st.data())
def test_order_lines(shop, dialect, encoding, heading, titled, data):
    rows = [(at, data.draw(notes), item) for at, basket in enumerate(shop[1]) for item in basket]
    source = written([*[[heading]] * titled, ("order", heading, "item"), *rows], dialect, encoding)
    assert baskets_in(bitmine.read(source, basket="order", item="item", item_separator="")) == clean(shop[1])


@given(shops(), dialects, encodings, st.booleans())
def test_a_basket_to_a_row(shop, dialect, encoding, with_ids):
    source = written(([at] * with_ids + basket for at, basket in enumerate(shop[1])), dialect, encoding)
    options = {"separator": dialect["delimiter"], "item_separator": "", "basket": 1 if with_ids else None}
    assert baskets_in(bitmine.read(source, layout="baskets", **options)) == clean(shop[1])


@given(shops(), dialects, encodings, st.sampled_from([(1, 0), ("x", ""), (True, False)]))
def test_one_hot(shop, dialect, encoding, spelling):
    items, baskets = shop[0], [[], *shop[1]]
    rows = [[spelling[item not in basket] for item in items] for basket in baskets]
    store = bitmine.read(written([items, *rows], dialect, encoding), layout="onehot", separator=dialect["delimiter"])
    assert baskets_in(store) == clean(baskets)


@given(vocabularies, dialects, encodings, st.data())
def test_a_table(names, dialect, encoding, data):
    rows = data.draw(st.lists(st.tuples(*[words.map("b{}".format)] * len(names)), min_size=1, max_size=5))
    source = written([names, *rows], dialect, encoding)
    store = bitmine.read(source, layout="table", header=True, separator=dialect["delimiter"])
    assert baskets_in(store) == clean([list(map("{}={}".format, names, row)) for row in rows])


@settings(max_examples=30)
@given(st.dictionaries(words.filter(lambda word: "\r" not in word), st.tuples(words, words), min_size=1), dialects)
def test_a_tree(paths, dialect):
    source = written([("item", "top", "low"), *((item, *path) for item, path in paths.items())], dialect)
    tree = bitmine.read_tree(source, levels=["top", "low"])
    assert all(tree.path(item) == tuple(part.replace("\r", "") for part in path) for item, path in paths.items())


@pytest.mark.parametrize("note", ["first line\n87 High St, Flat 2, Leeds", 'a "b", c', '12" pipe'])
def test_a_file_that_is_large_enough_to_read_in_parallel(write, note):
    draw = random.Random(0)
    rows = [(at // 3, f'"{draw.randrange(50)}", x', note.rjust(60, "-")) for at in range(300_000)]
    path = write(written([("order", "item", "note"), *rows], {"lineterminator": "\n"}).getvalue())
    assert path.stat().st_size > 20_000_000
    expected = bitmine.read([[item for _, item, _ in rows[at : at + 3]] for at in range(0, len(rows), 3)])
    store = bitmine.read(path, basket="order", item="item")
    assert (len(store), store.items, store.all_tids().tolist()) == (
        100_000,
        expected.items,
        expected.all_tids().tolist(),
    )


def test_a_quoted_line_break_far_down_a_file(write):
    text = "order,item,note\n" + '1,tea,12" pipe\n' * 50_000 + '2,jam,"x\n3,oats,y"\n'
    assert bitmine.read(write(text), basket="order", item="item").items == ("jam", "tea")
    with pytest.raises(bitmine.DataError, match=r"line 50004.*quotes"):
        bitmine.read(write(text + '4,"rice,z\n5,tea,z\n'), basket="order", item="item")
