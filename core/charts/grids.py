"""Charts of many runs: curves with bands, heat maps and bars."""

import plotly.graph_objects as go
lazy import pandas as pd

from ..experiments.grids import Grid
from ..experiments.tables import setting_text, setting_title
from ..papers.reproducing import COLUMNS, Reproduction
from .theme import HEAT, colours, figure, literal

_ALONG = ("shot_percent", "shots", "final_size", "size")
_TESTED = "Tested on"


def grid_chart(grid: Grid, metric: str, title: str) -> tuple[go.Figure, str]:
    """The chart that suits what was varied, and a sentence on how to read it."""
    points = pd.DataFrame(
        {setting_title(name): setting_text(value) for name, value in line.settings.items()}
        | {_TESTED: line.corpus, **vars(line.scores[metric])}
        for line in grid.lines
    )
    varied = [name for name in points.columns[:-4] if points[name].nunique() > 1]
    if along := next((name for name in _ALONG if name in grid.lines[0].settings), None):
        own = [line.settings[along] if line.settings[along] is not None else line.train_rows for line in grid.lines]
        points = points.assign(x=own, series=_joined(points, [name for name in varied if name != setting_title(along)]))
        reading = "Lines are means over the seeds, and bands are 95% intervals over the test rows."
        return _curves(points, setting_title(along), title), reading
    if len(varied) == 2:
        return _heat(points, varied, title), f"Each cell is a run's score on {grid.split} rows; darker is better."
    chart = _bars(points.assign(x=_joined(points, varied or [_TESTED]), series=title), "Run", title)
    return chart, "Bars are means over the seeds, and whiskers are 95% intervals over the test rows."


def reproduction_chart(found: Reproduction, title: str, group: str = "") -> tuple[go.Figure, str]:
    table, rows = found.table, []
    for line in (line for line in table.lines if not group or line.group == group):
        ours = {COLUMNS[column]: vars(own) for column, own in found.figures[line.title].items()}
        for series, own in ({"Published": {"value": line.published}} | ours).items():
            rows.append(pd.json_normalize(line.settings).iloc[0].to_dict() | own | {"x": line.title, "series": series})
    points = pd.DataFrame(rows).reindex(columns=[*{key: None for row in rows for key in (*row, "low", "high")}])
    points = points.dropna(subset="value")
    if table.heat and len(ours_only := points[points["series"] != "Published"]):
        named = ours_only.astype(dict.fromkeys(table.heat, str)).rename(
            columns={name: setting_title(name) for name in table.heat}
        )
        return _heat(named, list(map(setting_title, table.heat)), title), "Our runs on dev rows; darker is better."
    if table.curve:
        reading = f"{group}{'. ' * bool(group)}Bands are 95% intervals over the test rows."
        return _curves(points.assign(x=points[table.curve]), setting_title(table.curve), title), reading
    return _bars(points, "Line of the table", title), "Whiskers are 95% intervals over the test rows."


def _joined(points: pd.DataFrame, names: list[str]) -> list[str]:
    """A name for each point. Settings that are not in use are left out of it."""
    parts = ([f"{name}: {row[name]}" for name in names if row[name] != "none"] for _, row in points.iterrows())
    return [", ".join(own) or "Control" * bool(names) for own in parts]


def _whiskers(points: pd.DataFrame) -> dict[str, object]:
    reach = {"array": points["high"] - points["value"], "arrayminus": points["value"] - points["low"]}
    return reach | {"thickness": 1, "width": 2}


def _curves(points: pd.DataFrame, along: str, title: str) -> go.Figure:
    chart, colour = figure(along, title, height=420), colours(points["series"])
    for name, own in points.sort_values("x").groupby("series", sort=False):
        shared = {"name": literal(name or title), "legendgroup": literal(name), "line_color": colour[name]}
        band = {"x": [*own["x"], *own["x"][::-1]], "y": [*own["low"], *own["high"][::-1]], "fillcolor": colour[name]}
        chart.add_scatter(
            **band, fill="toself", opacity=0.14, mode="none", hoverinfo="skip", showlegend=False, **shared
        )
        alone = _whiskers(own) if len(own) == 1 else None  # One point makes no band.
        chart.add_scatter(x=own["x"], y=own["value"].round(1), mode="lines+markers", error_y=alone, **shared)
    return chart


def _heat(points: pd.DataFrame, axes: list[str], title: str) -> go.Figure:
    down, across = axes
    cells = points.pivot_table("value", down, across, sort=False)
    chart = figure(across, down, height=160 + 50 * len(cells))
    chart.add_heatmap(
        z=cells.to_numpy(),
        x=list(map(literal, cells.columns)),
        y=list(map(literal, cells.index)),
        texttemplate="%{z:.1f}",
        textfont_size=15,
        colorscale=HEAT,
        colorbar_title=title,
        xgap=3,
        ygap=3,
    )
    return chart.update_xaxes(type="category").update_yaxes(type="category", autorange="reversed")


def _bars(points: pd.DataFrame, what: str, title: str) -> go.Figure:
    chart, colour = (
        figure(title, what, height=150 + 8 * points["x"].nunique() + 16 * len(points)),
        colours(points["series"]),
    )
    for name, own in points.groupby("series", sort=False):
        names = list(map(literal, own["x"]))
        chart.add_bar(
            y=names,
            x=own["value"].round(1),
            name=name,
            orientation="h",
            marker_color=colour[name],
            error_x=_whiskers(own),
        )
    return chart.update_xaxes(range=[0, 100]).update_yaxes(type="category", autorange="reversed")
