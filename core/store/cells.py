"""Finished cells of experiments, by a digest of all that they depend on, and the grids and tables that name them."""

import json
import time
from typing import Any

from ..base import HateLensError, quoted
from ..specs import GridSpec
from .database import Store


def get_cell(store: Store, key: str) -> dict[str, Any] | None:
    found = store.value("SELECT summary FROM cells WHERE key = ?", [key])
    return json.loads(found) if found else None


def cell_answers(store: Store, key: str) -> dict[str, Any]:
    return dict(json.loads(store.value("SELECT answers FROM cells WHERE key = ?", [key])))


def save_cell(store: Store, key: str, summary: dict[str, Any], answers: dict[str, Any] | None = None) -> None:
    """Committed at once, also within a job, so that an interrupted job keeps it."""
    store.execute("INSERT OR REPLACE INTO cells VALUES (?, ?, ?)", [key, json.dumps(summary), json.dumps(answers)])


def grid_names(store: Store) -> list[str]:
    """The newest first."""
    return [row[0] for row in store.execute("SELECT name FROM grids ORDER BY created_at DESC")]


def stored_grid(store: Store, name: str) -> tuple[GridSpec, list[str]]:
    """Its spec, and the key of each of its cells."""
    if row := store.execute("SELECT * FROM grids WHERE name = ?", [name]).fetchone():
        return GridSpec(**json.loads(row["spec"])), json.loads(row["keys"])
    names = quoted(grid_names(store)) or "none yet"
    raise HateLensError(f"There is no experiment named {quoted([name])}; this workspace has {names}.")


def save_grid(store: Store, spec: GridSpec, keys: list[str]) -> None:
    values = [spec.name, spec.model_dump_json(), json.dumps(keys), time.time()]
    store.execute("INSERT OR REPLACE INTO grids VALUES (?, ?, ?, ?)", values)


def delete_grid(store: Store, name: str) -> None:
    stored_grid(store, name)
    store.execute("DELETE FROM grids WHERE name = ?", [name])


def save_figure(store: Store, place: tuple[str, str, str, str], figure: dict[str, Any]) -> None:
    """Our figure at a place in the papers: the table, the scale, the line and the column."""
    store.execute("INSERT OR REPLACE INTO reproduced VALUES (?, ?, ?, ?, ?)", [*place, json.dumps(figure)])


def stored_figures(store: Store, table: str, scale: str) -> dict[tuple[str, str], dict[str, Any]]:
    """By line and column."""
    found = store.execute("SELECT line, ours, figure FROM reproduced WHERE name = ? AND scale = ?", [table, scale])
    return {(line, column): json.loads(figure) for line, column, figure in found}
