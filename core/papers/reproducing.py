"""Working out our figures for the papers' tables, and reading them back beside the published ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..analysis import clusters, shift
from ..base import HateLensError, Progress, quoted, silent
from ..experiments.cells import cell_key, run_cells
from ..experiments.grids import Plan, plan_cells
from ..specs import ClusterSpec, ReproduceSpec, RunSpec, ShiftSpec
from ..store.cells import get_cell, save_figure, stored_figures
from ..store.database import Store
from .protocols import Protocols
from .published import PublishedLine, PublishedTable, find_tables
from .sources import Sources

COLUMNS = {"paper": "Ours, by the paper's method", "default": "Ours, default model"}


@dataclass(frozen=True)
class Figure:
    """Ours, in points. Without a value, its remark says why it could not be worked out."""

    value: float | None
    low: float | None = None
    high: float | None = None
    sd: float | None = None
    seeds: int = 1
    baseline: float | None = None
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reproduction:
    table: PublishedTable
    scale: str
    figures: dict[str, dict[str, Figure]]
    """By the title of a line, then by column."""
    lacking: list[str]
    substitutions: list[str]


Place = tuple[PublishedTable, PublishedLine, str]


def plan_reproduction(store: Store, spec: ReproduceSpec) -> Plan:
    protocols = Protocols(store, spec, silent, make=False)
    runs = (protocols.run(*place)[0] for place in _places(spec, protocols.sources) if "train" in place[1].settings)
    return plan_cells(store, {cell_key(store, run): run for run in runs})


def reproduce(store: Store, spec: ReproduceSpec, progress: Progress = silent) -> list[Reproduction]:
    """Each figure is stored when it is there. Lines whose corpora are lacking are left out."""
    progress("Collecting the rows", 0)
    protocols, cells, waiting = Protocols(store, spec, progress, make=True), dict[str, RunSpec](), list[Any]()
    analysed = cache(
        lambda one: (shift.compare if isinstance(one, ShiftSpec) else clusters.cluster)(store, one, progress)
    )

    def keep(place: Place, figure: dict[str, Any], *remarks: str) -> None:
        table, line, column = place
        about = (remark for role in _roles(line) for remark in protocols.sources.remarks(role))
        save_figure(store, (table.name, spec.scale, line.title, column), figure | {"remarks": [*remarks, *about]})

    def keep_run(key: str, refusal: str | None = None) -> None:
        for place, remarks in (entry[1:] for entry in waiting if entry[0] == key):
            if cell := get_cell(store, key):
                settings = place[1].settings
                corpus = protocols.name(settings.get("on") or settings.get("test") or settings["train"])
                notes = [
                    note
                    for note in cell["notes"]
                    if not note.startswith(("On ", "Training rows", "Nothing", "The test"))
                ]
                notes += [f"{place[1].title}, {COLUMNS[place[2]].lower()}: it nearly always gives one answer."] * any(
                    note.startswith(f"On {corpus} the") for note in cell["notes"]
                )
                keep(place, _figure(cell, corpus, place[0].metric), *remarks, *notes)
            elif refusal:
                keep(place, {"value": None}, f"{place[1].title} was not run. {refusal}")

    for place in _places(spec, protocols.sources):
        if "train" in place[1].settings:
            run, remarks = protocols.run(*place)
            cells[key := cell_key(store, run)] = run
            waiting.append((key, place, remarks))
        else:
            found, score = analysed(_analysis(spec, protocols, place)), place[1].settings.get("score", "accuracy")
            keep(place, {"value": 100 * getattr(found, score)}, "The balanced samples are ours.")
            store.keep()
    for key in cells:
        keep_run(key)
    for key, refusal in run_cells(store, cells, progress):
        keep_run(key, refusal)
    return reproductions(store, spec)


def reproductions(store: Store, spec: ReproduceSpec) -> list[Reproduction]:
    """The tables as far as they have been worked out at this scale."""
    sources, found = Sources(store, spec.corpora), []
    for table in find_tables(spec.tables):
        stored = stored_figures(store, table.name, spec.scale)
        figures = {
            line.title: {
                column: Figure(**stored[line.title, column]) for column in COLUMNS if (line.title, column) in stored
            }
            for line in table.lines
        }
        lacking = (sources.lacking(role) for line in table.lines if not figures[line.title] for role in _roles(line))
        remarks = (remark for own in figures.values() for figure in own.values() for remark in figure.remarks)
        substitutions = list(dict.fromkeys([*table.notes, *remarks]))
        found.append(
            Reproduction(table, spec.scale, figures, list(dict.fromkeys(filter(None, lacking))), substitutions)
        )
    return found


def _places(spec: ReproduceSpec, sources: Sources) -> Iterator[Place]:
    tables = find_tables(spec.tables)
    if unknown := set(spec.lines) - {line.title for table in tables for line in table.lines}:
        raise HateLensError(f"There is no line {quoted(unknown)}; a line is named by its first cell.")
    for table in tables:
        for line in table.lines:
            if line.title in (spec.lines or [line.title]) and not any(map(sources.lacking, _roles(line))):
                only_paper = table.heat or "sides" in line.settings
                yield from ((table, line, column) for column in spec.columns if column == "paper" or not only_paper)


def _roles(line: PublishedLine) -> list[str]:
    given = line.settings
    return [given[name] for name in ("train", "test", "on") if name in given] or given.get("corpora") or given["sides"]


def _analysis(spec: ReproduceSpec, protocols: Protocols, place: Place) -> ClusterSpec | ShiftSpec:
    _, line, column = place
    names, given = list(map(protocols.name, _roles(line))), line.settings
    if "sides" in given:
        return ShiftSpec(sides=names)
    features = given["features"] if column == "paper" else "embedding"
    own = {"wordpieces": spec.paper_encoder} if spec.paper_encoder else {}
    return ClusterSpec(
        corpora=names, k=given["k"], against=given["against"], features=features, encoder=spec.encoder, **own
    )


def _figure(cell: dict[str, Any], corpus: str, metric: str) -> dict[str, Any]:
    own, *others = next(one for one in cell["evaluations"] if one["corpus"] == corpus)["scores"].values()
    return dict(own[metric], seeds=cell["seeds"], baseline=max(other[metric]["value"] for other in others))
