"""Commands for grids of runs, and for the papers' tables."""

from typing import Annotated

import typer

from .. import specs
from .augment import TranslationModel, Translator, TranslatorUrl
from .common import (
    DryRun,
    Encoder,
    Json,
    Report,
    Scheduler,
    SeveralValues,
    as_job,
    given,
    pairs,
    show,
    table,
    workspace,
)
from .runs import Model, Seeds, Set, SpecFile, Test, Train, more_settings, setting_value

commands = typer.Typer()


@commands.command(cls=SeveralValues)
def grid(
    name: str | None = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=A,B", help="Such as size=250,500 or shot_percent=1,5 or train=en,es,en+es."),
    ] = None,
    train: Train = None,
    test: Test = None,
    model: Model = None,
    seeds: Seeds = None,
    encoder: Encoder = None,
    settings: Set = None,
    spec_file: SpecFile = None,
    dry_run: DryRun = False,
    out: Report = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Run an experiment: a run for every combination of some settings. The same command again resumes it."""
    from ..charts.report_files import ENDINGS
    from ..charts.reports import grid_section
    from ..corpora.writing import check_output

    varied = {
        field: [setting_value(field, one) for one in values.split(",")] for field, values in pairs("--vary", vary)
    }
    base = given(train=train, test=test, model=model, seeds=seeds, encoder=encoder)
    if spec_file:
        spec = specs.GridSpec.from_file(spec_file, **given(name=name))
        spec = spec.changed(base=spec.base.changed(**base | more_settings(settings)), vary=spec.vary | varied)
    else:
        first = {field: values[0] for field, values in varied.items() if field in ("train", "vectors")}
        spec = specs.GridSpec(
            **given(name=name), base=specs.RunSpec(**first | base).changed(**more_settings(settings)), vary=varied
        )
    out, opened = out and check_output(out, ENDINGS), workspace()
    if dry_run:
        return show(plan := opened.plan_grid(spec), as_json, plan.summary)
    opened.check(spec)
    typer.echo(opened.plan_grid(spec).summary, err=True)
    as_job(opened, spec)
    section = grid_section(found := opened.grid(spec.name))
    if out:
        opened.write_report(found, out)
    return show(found, as_json, *filter(None, [section.answer]), *table(section.lines), *section.notes)


@commands.command()
def reproduce(
    tables: Annotated[
        list[str] | None, typer.Argument(help="Such as axel-3, thesis-4.7, thesis or all. Leave it out for a list.")
    ] = None,
    scale: Annotated[
        str, typer.Option(metavar="quick|full", help="quick has fewer seeds and epochs for networks.")
    ] = "quick",
    column: Annotated[
        list[str] | None, typer.Option(metavar="paper|default", help="Only this one of our columns.")
    ] = None,
    line: Annotated[list[str] | None, typer.Option(metavar="TITLE", help="Only this line.")] = None,
    corpus: Annotated[list[str] | None, typer.Option(metavar="ROLE=NAME", help="Such as hateval-es=mine.")] = None,
    seeds: int | None = None,
    epochs: int | None = None,
    encoder: Encoder = None,
    paper_encoder: Annotated[str | None, typer.Option(help="In place of the papers' mBERT and XLM.")] = None,
    vectors: Annotated[list[str] | None, typer.Option(metavar="glove|fasttext|aligned=[TAG=]FILE")] = None,
    translator: Translator = None,
    translation_model: TranslationModel = None,
    translator_url: TranslatorUrl = None,
    stored: Annotated[bool, typer.Option("--stored", help="Run nothing, and show what is there.")] = False,
    dry_run: DryRun = False,
    out: Report = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Work out tables of the two papers again: published, ours by the paper's method, and ours by the default model."""
    from ..charts.report_files import ENDINGS
    from ..charts.reports import reproduction_section
    from ..corpora.writing import check_output
    from ..papers.published import published_tables

    if not tables:
        lines = [{"Name": name, "Table": one.heading} for name, one in published_tables().items()]
        return show(lines, as_json, *table(lines))
    files = {
        kind: [file for own, file in pairs("--vectors", vectors) if own == kind]
        for kind, _ in pairs("--vectors", vectors)
    }
    options = given(
        columns=column, lines=line, seeds=seeds, epochs=epochs, encoder=encoder, paper_encoder=paper_encoder
    )
    options |= given(translator=translator, translation_model=translation_model, translator_url=translator_url)
    spec = specs.ReproduceSpec(
        tables=tables, scale=scale, corpora=dict(pairs("--corpus", corpus)), vectors=files, **options
    )
    out, opened = out and check_output(out, ENDINGS), workspace()
    if dry_run:
        lacking = dict.fromkeys(sentence for one in opened.reproductions(spec) for sentence in one.lacking)
        return show(plan := opened.plan_reproduction(spec), as_json, plan.summary, *lacking)
    if not stored:
        plan = opened.plan_reproduction(spec)
        if plan.runs:
            typer.echo(plan.summary, err=True)
        as_job(opened, spec)
    sections = list(map(reproduction_section, found := opened.reproductions(spec)))
    if out:
        opened.write_report(found, out)
    return show(found, as_json, *(text for one in sections for text in (one.title, *table(one.lines), *one.notes, "")))
