"""Results as tables and charts, for pages, commands and reports to show."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

lazy import pandas as pd

from ..base import counted
from ..experiments import tables
from ..experiments.grids import Grid
from ..papers.reproducing import COLUMNS, Figure, Reproduction
from ..store.database import Store
from ..store.runs import Run, run_predictions
from . import grids, runs

Chart = Callable[[], tuple[Any, str]]
"""Draws a figure, with a sentence on how to read it."""


@dataclass(frozen=True)
class Section:
    title: str
    lines: list[dict[str, str]]
    """To read."""
    numbers: list[dict[str, Any]]
    """The same, to calculate with."""
    notes: list[str]
    charts: list[Chart] = field(default_factory=list)
    answer: str = ""
    """What the lines come to, in a sentence."""


def grid_section(grid: Grid, metric: str = "macro_f1") -> Section:
    title, lines, numbers = grid_metrics(grid)[metric], [], []
    for line in grid.lines:
        own = {tables.setting_title(name): tables.setting_text(value) for name, value in line.settings.items()}
        own["Tested on"] = line.corpus
        against = ", ".join(
            f"{tables.setting_title(name)}: {tables.setting_text(value)}"
            for name, value in (line.against or {}).items()
        )
        lines.append(
            own
            | {title: tables.estimate_text(line.scores[metric]), "Trivial baseline": f"{line.baseline[metric]:.1f}"}
            | {
                "Paired difference": tables.difference_text(line.differences[metric], "") if against else "",
                "Against": against,
            }
        )
        scores = line.scores | {f"{name} difference": one for name, one in line.differences.items()}
        facts = {"Training rows": line.train_rows, "Seeds": line.seeds, "Against": against}
        numbers.append(
            own | facts | {f"{name} {part}": value for name, one in scores.items() for part, value in vars(one).items()}
        )
    notes = [f"Scored on {grid.split} rows: mean ± SD over the seeds, with a 95% interval.", *grid.notes]
    notes += [f"Not finished: {counted(grid.unfinished, 'run')}."] * bool(grid.unfinished)
    paired = [line.differences[metric] for line in grid.lines if line.against]
    charts: list[Chart] = [partial(grids.grid_chart, grid, metric, title)] * bool(lines)
    return Section(grid.name, lines, numbers, notes, charts, tables.differences_text(paired, title) if paired else "")


def grid_metrics(grid: Grid) -> dict[str, str]:
    return tables.titles_for(all("hate_f1" in line.scores for line in grid.lines))


def reproduction_section(found: Reproduction) -> Section:
    table, lines, numbers = found.table, [], []
    title = (tables.titles_for(has_hate=True) | {"purity": "Purity or inverse purity"})[table.metric]
    for line in table.lines:
        ours = found.figures[line.title]
        baseline = next((f"{one.baseline:.1f}" for one in ours.values() if one.baseline is not None), "")
        lines.append(
            {"Line": line.title, "Published": "" if line.published is None else f"{line.published:.1f}"}
            | {heading: _figure_text(ours.get(column)) for column, heading in COLUMNS.items()}
            | {"Trivial baseline": baseline}
        )
        parts = {
            f"{column} {part}": getattr(one, part)
            for column, one in ours.items()
            for part in ("value", "low", "high", "sd", "seeds")
        }
        numbers.append(
            {"table": table.name, "metric": table.metric, "line": line.title, "published": line.published} | parts
        )
    notes = [f"{title}, at the {found.scale} scale.", *found.lacking, *found.substitutions]
    groups = dict.fromkeys(line.group for line in table.lines) if table.curve else [""]
    charts: list[Chart] = [partial(grids.reproduction_chart, found, title, group) for group in groups]
    return Section(table.heading, lines, numbers, notes, charts)


def run_sections(store: Store, run: Run) -> Iterator[Section]:
    for evaluation in run.evaluations:
        numbers = [
            {"run": run.name, "corpus": evaluation.corpus, "model": model, "metric": metric, **vars(score)}
            for model, scores in evaluation.scores.items()
            for metric, score in scores.items()
        ]
        title = f"{run.name}: {evaluation.corpus}, {evaluation.setting}, {counted(evaluation.rows, 'row')}"
        notes = [tables.trained_on(run), tables.verdict(evaluation), *run.notes]
        charts = run_charts(store, run, evaluation.corpus)
        yield Section(title, tables.score_lines(run, evaluation), numbers, notes, list(charts.values()))


def run_charts(store: Store, run: Run, corpus: str, *others: Run) -> dict[str, Chart]:
    evaluation, label = next(one for one in run.evaluations if one.corpus == corpus), run.labels[0]

    @cache
    def tested() -> dict[str, pd.DataFrame]:
        return {
            one.name: run_predictions(store, one).query("corpus == @corpus", local_dict={"corpus": corpus})
            for one in (run, *others)
        }

    charts: dict[str, Chart] = {
        "scores": lambda: (
            runs.scores(evaluation),
            "Macro-F1 weighs every label equally, so always giving one answer scores poorly.",
        ),
        "confusion": lambda: (
            runs.confusion(evaluation, run.labels),
            "Rows are true labels and columns are answers. The diagonal is right.",
        ),
    }
    if not run.imported:
        charts["precision"] = lambda: (
            runs.precision_recall(tested(), label),
            "Each point is a threshold. Further up and to the right is better.",
        )
        charts["calibration"] = lambda: (
            runs.calibration(tested(), label),
            "On the dotted line, a probability means what it says.",
        )
    if run.curves:
        charts["learning"] = lambda: (
            runs.learning_curves(run.curves),
            "Where rows are held out, the epoch with their lowest loss is kept.",
        )
    return charts


def _figure_text(figure: Figure | None) -> str:
    if figure is None or figure.value is None:
        return "not run"
    spread = "" if figure.sd is None else f" ± {figure.sd:.1f}"
    return f"{figure.value:.1f}{spread}" + ("" if figure.low is None else f" ({figure.low:.1f} to {figure.high:.1f})")
