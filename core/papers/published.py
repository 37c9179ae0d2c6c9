"""What the papers report: each figure, with the settings of the run that it comes from."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ..base import ASSETS, HateLensError, quoted


@dataclass(frozen=True)
class PublishedLine:
    title: str
    published: float | None
    settings: dict[str, Any]
    """Fields of a run, with the papers' names for corpora, encoders and word vectors."""

    @property
    def group(self) -> str:
        """In a table of curves, the curve that it lies on."""
        return self.title.rpartition(", ")[0]


@dataclass(frozen=True)
class PublishedTable:
    name: str
    title: str
    metric: str
    lines: list[PublishedLine]
    notes: list[str] = field(default_factory=list)
    curve: str | None = None
    """The field along which its lines make curves."""
    heat: list[str] | None = None
    """The two fields over which they make a heat map."""

    @property
    def paper(self) -> str:
        return self.name.partition("-")[0]

    @property
    def heading(self) -> str:
        place = self.name.partition("-")[2].replace("-", " ")
        paper = {"axel": "AXEL paper", "thesis": "Thesis"}[self.paper]
        return f"{paper}, {place if 'figure' in place else f'table {place}'}: {self.title}"


@cache
def published_tables() -> dict[str, PublishedTable]:
    tables = json.loads((ASSETS / "papers.json").read_text(encoding="utf-8"))
    return {
        name: PublishedTable(name, **table | {"lines": [PublishedLine(**line) for line in table["lines"]]})
        for name, table in tables.items()
    }


def find_tables(names: Iterable[str]) -> list[PublishedTable]:
    """By full name, by number alone, by paper, or `all`."""
    tables, found = published_tables(), dict[str, PublishedTable]()
    for name in names:
        wanted = name.lower().replace(" ", "-").replace("table-", "")
        own = {key: one for key, one in tables.items() if wanted in (key, key.partition("-")[2], one.paper, "all")}
        if not own:
            raise HateLensError(f"The papers have no table {quoted([name])}; choose from {quoted(tables, most=30)}.")
        found |= own
    return list(found.values())
