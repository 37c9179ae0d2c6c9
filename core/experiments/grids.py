"""Experiments: a run's settings varied over a grid, each cell beside the one that it should be compared with."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..base import HateLensError, Progress, quoted, silent
from ..registry import METHODS
from ..specs import GridSpec, RunSpec
from ..store.cells import get_cell, grid_names, save_grid, stored_grid
from ..store.database import Store
from ..store.runs import Estimate
from .cells import cell_key, differences, run_cells
from .estimates import Plan, plan_cells
from .rows import Shelf
from .training import check_run

MAX_CELLS = 1_000

_NO_AUGMENTING = {"augment": None, "augment_rate": None, "final_size": None, "protect": True}
_TUNED = ("head", "tuning", "cleaning")


@dataclass(frozen=True)
class Line:
    """One cell's scores on one test corpus."""

    settings: dict[str, Any]
    corpus: str
    train_rows: int
    seeds: int
    scores: dict[str, Estimate]
    baseline: dict[str, float]
    """By metric, the better of the majority label and always answering hate."""
    against: dict[str, Any] | None
    """The settings in which the cell that it is compared with differs."""
    differences: dict[str, Estimate]


@dataclass(frozen=True)
class Grid:
    name: str
    spec: GridSpec
    split: str
    lines: list[Line]
    unfinished: int
    notes: list[str]


def plan_grid(store: Store, spec: GridSpec) -> Plan:
    return plan_cells(store, {cell_key(store, cell): cell for cell, _ in expand(spec)})


def check_grid(store: Store, spec: GridSpec) -> None:
    if spec.name in grid_names(store) and stored_grid(store, spec.name)[0].model_dump_json() != spec.model_dump_json():
        raise HateLensError(f"An experiment named {quoted([spec.name])} has other settings; choose another name.")
    shelf, cells = Shelf(store), (cell for cell, _ in expand(spec))
    by_rows = {cell.model_dump_json(exclude={"head", "tuning", *_NO_AUGMENTING}): cell for cell in cells}
    for cell in by_rows.values():
        check_run(shelf, cell)


def run_grid(store: Store, spec: GridSpec, progress: Progress = silent) -> Grid:
    """Asked again, it goes on with the cells that are not finished, or whose corpora have changed."""
    check_grid(store, spec)
    cells = [cell for cell, _ in expand(spec)]
    save_grid(store, spec, keys := [cell_key(store, cell) for cell in cells])
    if refusals := [why for _, why in run_cells(store, dict(zip(keys, cells, strict=True)), progress) if why]:
        raise HateLensError(refusals[0])
    progress("Comparing the runs in pairs", 0)
    return get_grid(store, spec.name)


def get_grid(store: Store, name: str) -> Grid:
    spec, keys = stored_grid(store, name)
    cells, lines, notes, unfinished = expand(spec), [], dict[str, None](), 0
    fields = [field for field in dict.fromkeys([*spec.vary, "augment", "translate", "shots_only"]) if field != "test"]
    varied = [field for field in fields if len({repr(_value(cell, field)) for cell, _ in cells}) > 1]
    for key, (cell, reference) in zip(keys, cells, strict=True):
        if not (found := get_cell(store, key)):
            unfinished += 1
            continue
        notes |= dict.fromkeys(found["notes"])
        paired = {} if reference is None else differences(store, key, keys[reference])
        against = {} if reference is None else {field: _value(cells[reference][0], field) for field in varied}
        against = {field: value for field, value in against.items() if value != _value(cell, field)}
        for evaluation in found["evaluations"]:
            own, *others = evaluation["scores"].values()
            difference = {metric: Estimate(**one) for metric, one in paired.get(evaluation["corpus"], {}).items()}
            line = Line(
                {field: _value(cell, field) for field in varied},
                evaluation["corpus"],
                found["train_rows"],
                found["seeds"],
                {metric: Estimate(**score) for metric, score in own.items()},
                {metric: max(other[metric]["value"] for other in others or [own]) for metric in own},
                against if difference else None,
                difference,
            )
            lines.append(line)
    return Grid(name, spec, cells[0][0].test_split, lines, unfinished, list(notes))


def expand(spec: GridSpec) -> list[tuple[RunSpec, int | None]]:
    """Each cell, with the position of the one that it is compared with: itself without its shots, its variants or
    its translation, which is added if need be, or else the first with its test corpora."""
    if math.prod(map(len, spec.vary.values())) > MAX_CELLS:
        raise HateLensError(f"An experiment holds at most {MAX_CELLS:,} runs; vary fewer values.")
    cells: list[tuple[RunSpec, int | None]] = []
    places: dict[str, int] = {}

    def add(cell: RunSpec) -> int:
        if (name := cell.model_dump_json()) not in places:
            plain = _plain(cell)
            alike = (at for at, (other, _) in enumerate(cells) if other.test == cell.test)
            cells.append((cell, add(plain) if plain else next(alike, None)))
            places[name] = len(cells) - 1
        return places[name]

    for cell in _combinations(spec):
        add(cell)
    if not cells:
        raise HateLensError("No combination of these values makes a run: a final size must be above its size.")
    return cells


def _combinations(spec: GridSpec) -> Iterator[RunSpec]:
    """Settings of the model are being chosen, so a grid over them is judged on dev rows."""
    judged = {"test_split": "dev"} if any(field.startswith(_TUNED) for field in spec.vary) else {}
    per_target = any(field.startswith(("shot", "translate")) for field in spec.vary)
    for values in itertools.product(*spec.vary.values()):
        changes = dict(zip(spec.vary, values, strict=True)) | judged
        cell = spec.base.changed(**changes | {"shots_only": False})
        if cell.few_shot:
            cell = cell.changed(shots_only=changes.get("shots_only", spec.base.shots_only))
        if not cell.augment:
            cell = cell.changed(**_NO_AUGMENTING)
        elif cell.final_size and cell.final_size <= (cell.size or 0):
            continue
        elif METHODS[cell.augment].rate is None:
            cell = cell.changed(augment_rate=None)
        if cell.test and (per_target or cell.few_shot or cell.translate):
            yield from (cell.changed(test=corpus) for corpus in cell.test)
        else:
            yield cell


def _plain(cell: RunSpec) -> RunSpec | None:
    if cell.shots_only:
        return cell.changed(shots_only=False)
    if cell.augment:
        return cell.changed(**_NO_AUGMENTING)
    if cell.translate:
        return cell.changed(translate=None)
    return cell.changed(shots=0, shot_percent=0) if cell.few_shot else None


def _value(cell: RunSpec, field: str) -> Any:
    value: Any = cell
    for part in field.split("."):
        value = getattr(value, part)
    return " + ".join(value) if isinstance(value, tuple) else value
