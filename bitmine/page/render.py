"""The page's bytes. Jinja escapes all that it is given, and the script sets only text, so users' text stays text."""

from __future__ import annotations

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from bitmine.options.page import ReportOptions
from bitmine.page.account import account
from bitmine.page.bundles import bundles_of, figures_in
from bitmine.page.catalogue import Catalogue
from bitmine.page.findings import Findings, has_threshold
from bitmine.page.picture import picture
from bitmine.page.subject import Subject
from bitmine.page.wording import counted, named, roughly, text
from bitmine.query.resolve import fraction

MOST_BYTES = 5_000_000
MOST_ROWS = 100_000  # no more products or bundles could fit
CARDS_AT_ONCE = 24


class Room(NamedTuple):
    """How much goes on the page."""

    leaders: int
    pool: int
    others: int  # products that are in no bundle

    def smaller(self) -> Room:
        """What the reader would miss least goes first."""
        if self.others:
            return self._replace(others=self.others * 2 // 3 if self.others > 5000 else 0)
        if self.pool > self.leaders:
            return self._replace(pool=self.pool // 2)
        return self._replace(leaders=self.leaders // 2)


def render(title: str, subject: Subject, findings: Findings, options: ReportOptions) -> bytes:
    facts = {"title": text(title), **_facts(subject, findings, options)}
    room = Room(*(min(len(rows), MOST_ROWS) for rows in (*findings, subject.mined.store.items)))
    while len(page := _template().render(facts | _contents(subject, findings, room)).encode()) >= MOST_BYTES:
        room = room.smaller()
    return page


def _facts(subject: Subject, findings: Findings, options: ReportOptions) -> dict[str, object]:
    store, asked, naming = subject.given.store, findings.leaders.parameters, subject.mined.naming
    return {
        "baskets": len(store),
        "products": len(store.items),
        "customers": store.customers([]),
        "steps": account(subject, options, asked["min_count"]),
        "subject": subject,
        "findings": findings,
        "asked": asked,
        "maximal": has_threshold(options),
        "required": naming.names[naming.every(options["contains"])].tolist(),
        "figures": figures_in(findings.leaders),
        "alpha": fraction("alpha", options["alpha"]),
    }


def _contents(subject: Subject, findings: Findings, room: Room) -> dict[str, object]:
    shelves, asked = subject.mined, findings.pool.parameters
    leaders, pool = bundles_of(findings.leaders[: room.leaders]), bundles_of(findings.pool[: room.pool])
    distinct = list({bundle.items: bundle for bundle in leaders + pool}.values())
    catalogue = Catalogue(shelves, distinct, room.others)
    bundles = list(map(catalogue.numbered, distinct))
    left_out = [*shelves.naming.positions(subject.exclude), *(shelves.unplaced if asked["unplaced"] == "drop" else ())]
    return {
        "leaders": bundles[: len(leaders)],
        "pooled": len(pool),
        "catalogue": catalogue,
        "picture": picture(shelves, catalogue, bundles),
        "data": {
            "bundles": bundles,
            "leaders": len(leaders),
            "figures": list(figures_in(findings.leaders)),
            "categories": catalogue.categories,
            "names": catalogue.names,
            "ids": catalogue.ids,
            "homes": catalogue.homes,
            "counts": shelves.store.counts[catalogue.positions].tolist(),
            "leftOut": np.flatnonzero(np.isin(catalogue.positions, left_out)).tolist(),
            "minCount": asked["min_count"],
            "atOnce": CARDS_AT_ONCE,
        },
    }


@cache
def _template() -> Template:
    jinja = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    jinja.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    jinja.filters |= {"counted": counted, "named": named, "roughly": roughly, "n": "{:,}".format}
    folder = files(__package__) / "templates"
    style, script = (Markup((folder / name).read_text("utf-8")) for name in ("report.css", "report.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return jinja.get_template("report.html", globals={"style": style, "script": script, "digest": digest})
