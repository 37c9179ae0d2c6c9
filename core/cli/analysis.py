"""Commands for clusters and for comparing corpora."""

from pathlib import Path
from typing import Annotated

import typer

from .. import specs
from ..base import listed_counts
from .common import Encoder, Json, Seed, given, progress_bar, show, table, workspace

commands = typer.Typer()

Charts = Annotated[Path | None, typer.Option(help="Write the charts to this .html file.")]


@commands.command()
def cluster(
    names: list[str],
    k: Annotated[int, typer.Option("-k", help="How many clusters.")],
    features: Annotated[str, typer.Option(metavar="tfidf|wordpiece|embedding")] = "tfidf",
    against: Annotated[str, typer.Option(help="label, corpus, language, split or an extra column.")] = "label",
    split: Annotated[list[str] | None, typer.Option(help="Only these splits.")] = None,
    sweep: Annotated[int | None, typer.Option(metavar="K", max=100, help="Also score every k from 2 to this.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write each row's cluster to this table.")] = None,
    charts: Charts = None,
    umap: Annotated[bool, typer.Option("--umap", help="Lay the map out with UMAP instead of PCA.")] = False,
    encoder: Encoder = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Cluster corpora with k-means, and score the clusters."""
    from ..charts import clusters, theme
    from ..corpora.writing import check_output, write_table

    options = given(splits=split, sweep=sweep and tuple(range(2, sweep + 1)), encoder=encoder)
    spec = specs.ClusterSpec(corpora=names, k=k, features=features, against=against, seed=seed, **options)
    out, charts, opened = out and check_output(out), charts and check_output(charts, (".html",)), workspace()
    with progress_bar() as progress:
        found = opened.cluster(spec, progress)
        if umap:
            opened.draw_umap(specs.MapSpec(map=found.map), progress)
    if out:
        write_table(opened.assignments(found).drop(columns=["row", "parent"]), out)
    if charts:
        theme.write_html(clusters.all_charts(found, *opened.map_points(found)), charts)
    lines = [
        {"Cluster": one.name, "Rows": listed_counts(one.mix) or one.size, "Top tokens": " ".join(one.top_tokens)}
        for one in found.clusters
    ]
    show(found, as_json, *table([scores.line for scores in found.sweep or [found]]), *found.readings, "", *table(lines))


@commands.command()
def shift(
    sides: Annotated[list[str], typer.Argument(metavar="NAME[:SPLIT]...", help="Two or more corpora or splits.")],
    charts: Charts = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Compare corpora or splits: can a classifier tell them apart, and which phrases change their share of hate?"""
    from ..charts import corpora, theme
    from ..corpora.writing import check_output

    charts = charts and check_output(charts, (".html",))
    with progress_bar() as progress:
        found = workspace().compare_corpora(specs.ShiftSpec(sides=sides, seed=seed), progress)
    if charts:
        theme.write_html([corpora.phrase_shifts(found)], charts)
    show(found, as_json, found.summary, *table(found.confusion_lines), "", *table(found.phrase_lines))
