"""The public corpora that HateLens knows: their terms, their files and how to read them."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..base import ASSETS, HateLensError, quoted
from ..specs import ImportSpec


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    language: str
    licence: str
    citation: str
    definition: str
    settings: dict[str, Any]
    """Fields of an ImportSpec."""
    rows: int | None = None
    file: dict[str, str] | None = None
    """Its `name`, `url` and `sha256`; None where the authors hand the text out on request."""
    votes_file: dict[str, str] | None = None
    offensive: str | None = None
    """The label value of rows that are offensive but not hate, which some studies leave out."""
    collection: str | None = None
    ask: str | None = None


@cache
def catalogue() -> dict[str, Entry]:
    entries = json.loads((ASSETS / "catalogue.json").read_text(encoding="utf-8"))
    return {name: Entry(name, **entry) for name, entry in entries.items()}


def find_entries(name: str) -> list[Entry]:
    """One corpus, or each of a collection."""
    if found := [entry for entry in catalogue().values() if name in (entry.name, entry.collection)]:
        return found
    raise HateLensError(f"The catalogue has no {quoted([name])}; it has {quoted(catalogue(), most=30)}.")


def with_preset(spec: ImportSpec) -> ImportSpec:
    """Fill what the spec leaves open from its preset. A preset's votes may be in another file, so they are left."""
    if not spec.preset:
        return spec
    settings = {field: value for field, value in find_entries(spec.preset)[0].settings.items() if field != "votes"}
    return spec.changed(**settings | spec.model_dump(exclude_defaults=True))
