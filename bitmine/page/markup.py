"""The report's HTML. `tag` escapes every string that it is given, so users' text stays text."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from itertools import groupby

from bitmine.analysis.distribution import Distribution, score_labels
from bitmine.analysis.explain import Explanation
from bitmine.analysis.summary import Summary
from bitmine.categories.tree import SEPARATOR, UNPLACED, Path, spell
from bitmine.labels import listed
from bitmine.results.itemsets import Itemsets
from bitmine.terminal import plural, printable

COLOURS = 8  # in report.css
_STATED = ("min_count", "min_customers", "min_len", "max_len", "max_overlap", "contains", "exclude")


@dataclass(frozen=True)
class Contents:
    title: str
    summary: Summary
    top: Itemsets
    cards: Sequence[Explanation]
    table: Sequence[Explanation]
    distribution: Distribution


class Html(str):
    """Markup, as opposed to text."""


def tag(name: str, *children: str | Iterable[str], **attributes: object) -> Html:
    """An element. `name` may carry a class, as in `div.card`."""
    name, _, css_class = name.partition(".")
    attributes = {"class": css_class, **attributes} if css_class else attributes
    opening = "".join(f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items())
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    inside = "".join(part if isinstance(part, Html) else escape(printable(part)) for part in parts)
    return Html(f"<{name}{opening}>" if name in ("meta", "input") else f"<{name}{opening}>{inside}</{name}>")


def render(contents: Contents) -> str:
    style, script = (Html(files(__package__).joinpath(f"report.{kind}").read_text("utf-8")) for kind in ("css", "js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        Html('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        tag("title", contents.title),
        tag("style", style),
    )
    main = tag(
        "main", _heading(contents), _top(contents), _charts(contents.distribution), _table(contents), _data(contents)
    )
    return f"<!doctype html>\n{tag('html', head, tag('body', main, tag('script', script)), lang='en')}\n"


def _heading(contents: Contents) -> Html:
    parameters, facts = contents.top.parameters, contents.summary.facts()
    stated = [f"{name.replace('_', ' ')} {_value(parameters[name])}" for name in _STATED if name in parameters]
    notes = contents.top.notes()
    if not contents.distribution.complete:
        notes.append("stopped at a limit: the charts and the table cover only the sets found by then")
    tiles: dict[str, str] = {name: facts[name] for name in ("baskets", "items", "customers") if name in facts}
    tiles["maximal sets"] = f"{contents.distribution.sets:,}"
    return tag(
        "header",
        tag("h1", contents.title),
        tag("p.quiet", " · ".join(stated)),
        (tag("p.note", note) for note in notes),
        tag("dl.tiles", (tag("div", tag("dt", name), tag("dd", value)) for name, value in tiles.items())),
    )


def _value(value: object) -> str:
    values = listed(value)
    return ", ".join(map(str, values)) if len(values) <= 3 else plural(len(values), "item")


def _top(contents: Contents) -> Html:
    tops = dict.fromkeys(path[:1] for card in contents.cards for path in card.paths or ())
    colours = {top: number % COLOURS for number, top in enumerate(tops)}
    return tag(
        "section",
        tag("h2", f"The top {len(contents.cards):,}, on their categories"),
        tag("p.quiet", "A score of 1 means that no two items share a top category. Lift compares with independence."),
        tag("div.cards", (_card(rank, card, colours) for rank, card in enumerate(contents.cards, 1))),
    )


def _card(rank: int, card: Explanation, colours: Mapping[Path, int]) -> Html:
    facts = [plural(card.count, "basket"), f"lift {_lift(card.lift)}"]
    if card.customers is not None:
        facts.insert(1, plural(card.customers, "customer"))
    shares = (
        tag("span", style=f"width:{share:.1%};opacity:{0.7**level:.2f}", title=f"{name}: {share:.3f}")
        for level, (name, share) in enumerate((card.shares or {}).items())
    )
    leaves = sorted(zip(card.paths or (), card.names, strict=True))
    return tag(
        "article.card",
        tag("h3", tag("span", f"No. {rank}"), tag("span", f"score {card.score:.3f}")),
        tag("div.shares", shares),
        tag("p.quiet", " · ".join(facts)),
        (
            tag(f"ul.tree colour{colours[top]}", _branch(list(group), 0))
            for top, group in groupby(leaves, lambda leaf: leaf[0][:1])
        ),
    )


def _branch(leaves: list[tuple[Path, str]], depth: int) -> Html:
    """The category at `depth` that all these items share. A chain with no fork goes on one line."""
    first, end = leaves[0][0], depth + 1
    while end < len(first) and all(path[: end + 1] == first[: end + 1] for path, _ in leaves):
        end += 1
    below: list[Html] = []
    for child, group in groupby(leaves, lambda leaf: leaf[0][end : end + 1]):
        some = list(group)
        below += [_branch(some, end)] if child else [tag("li.item", _own_name(*leaf)) for leaf in some]
    name = " › ".join(part or "(unnamed)" for part in first[depth:end]) or UNPLACED  # noqa: RUF001
    return tag("li", tag("span.category", name), tag("ul", below))


def _own_name(path: Path, name: str) -> str:
    """A rolled-up item may be called by its whole path, which the card already shows."""
    return name.removeprefix(spell(path) + SEPARATOR)


def _charts(spread: Distribution) -> Html:
    lengths = {str(length): sets for length, sets in spread.lengths.items()}
    scores = dict(zip(score_labels(), spread.scores or (), strict=True))
    return tag(
        "section",
        tag("h2", "All maximal sets"),
        tag(
            "div.pair",
            _chart("By number of items", lengths),
            _chart("By score, in tenths; the last bar is exactly 1", scores),
        ),
    )


def _chart(caption: str, bars: Mapping[str, int]) -> Html:
    tallest, every = max([1, *bars.values()]), 1 + len(bars) // 14
    columns = (
        tag(
            "div",
            tag("div.bar", style=f"height:{count / tallest:.1%}", data_count=f"{count:,}" if count == tallest else ""),
            tag("span", "" if at % every else label),
            title=f"{label}: {plural(count, 'set')}",
        )
        for at, (label, count) in enumerate(bars.items())
        if len(bars) < 100 or count
    )
    described = ", ".join(f"{label}: {count:,}" for label, count in bars.items() if count)
    return tag("figure", tag("figcaption", caption), tag("div.chart", columns, role="img", aria_label=described))


def _table(contents: Contents) -> Html:
    customers = ["customers"] if contents.summary.customers is not None else []
    names = ["rank", "items", "score", "length", "baskets", *customers, "lift"]
    header = tag("tr", (tag("th.text" if name == "items" else "th", tag("button", name)) for name in names))
    rows = (_row(rank, row) for rank, row in enumerate(contents.table, 1))
    return tag(
        "section",
        tag("h2", f"The first {len(contents.table):,} of the ranking, overlap allowed"),
        tag("input", id="filter", type="search", placeholder="Filter by item or category", aria_label="Filter"),
        tag("span.quiet", id="shown"),
        tag("div.scroll", tag("table", tag("thead", header), tag("tbody", rows), id="sets")),
    )


def _row(rank: int, row: Explanation) -> Html:
    paths = [spell(path) for path in row.paths or ()]
    counts = (len(row.items), row.count, *([] if row.customers is None else [row.customers]))
    return tag(
        "tr",
        tag("td", str(rank), data_value=rank),
        tag("td.text", (tag("span.chip", name, title=path) for name, path in zip(row.names, paths, strict=True))),
        tag("td", f"{row.score:.3f}", data_value=row.score),
        (tag("td", f"{count:,}", data_value=count) for count in counts),
        tag("td", _lift(row.lift), data_value=min(row.lift, 1e300)),
        data_words=" ".join([*row.names, *map(str, row.items), *paths]),
    )


def _lift(lift: float) -> str:
    return f"{lift:,.1f}" if lift < 1e5 else f"{lift:.1e}"


def _data(contents: Contents) -> Html:
    summary = contents.summary
    items = [(name, f"{count:,}", f"{count / summary.baskets:.1%}") for _, name, count in summary.top_items]
    ladder = [rung.cells() for rung in summary.ladder]
    return tag(
        "section",
        tag("h2", "The data"),
        tag("p.quiet", " · ".join(f"{name}: {fact}" for name, fact in summary.facts().items())),
        tag(
            "div.pair",
            _plain_table(("top items", "baskets", "support"), items),
            _plain_table(("min support", "min count", "items", "pairs"), ladder),
        ),
    )


def _plain_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    def row(kind: str, cells: Sequence[str]) -> Html:
        return tag("tr", tag(f"{kind}.text", cells[0]), (tag(kind, cell) for cell in cells[1:]))

    return tag(
        "div.scroll", tag("table", tag("thead", row("th", header)), tag("tbody", (row("td", each) for each in rows)))
    )
