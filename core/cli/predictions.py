"""Commands that use a run's model."""

from pathlib import Path
from typing import Annotated

import typer

from .. import specs
from ..base import counted
from .common import (
    Encoding,
    Json,
    NoHeader,
    Out,
    Scheduler,
    TextColumn,
    given,
    header,
    progress_bar,
    show,
    table,
    workspace,
)

commands = typer.Typer()

Language = Annotated[str | None, typer.Option(metavar="TAG", help="By default, detected for each text.")]


@commands.command()
def predict(
    run: str,
    file: Annotated[str, typer.Argument(help="A file, or corpus:NAME.")],
    out: Out,
    text: TextColumn = None,
    language: Language = None,
    threshold: Annotated[float | None, typer.Option(help="Answer hate from this probability on.")] = None,
    share: Annotated[float | None, typer.Option(help="The expected share of hate, such as 0.03.")] = None,
    match_share: Annotated[
        bool, typer.Option("--match-share", help="Shift the scores until this very file has that share.")
    ] = False,
    no_header: NoHeader = False,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Write every row of a file with its prediction and probabilities. The same command again resumes it."""
    source = {"corpus": file.removeprefix("corpus:")} if file.startswith("corpus:") else {"source": file}
    options = given(
        text=text, language=language, header=header(no_header), encoding=encoding, threshold=threshold, share=share
    )
    spec = specs.PredictSpec(run=run, out=out, match_share=match_share, **source, **options)
    with progress_bar() as progress:
        written = workspace().predict_file(spec, progress)
    told = f" The scores were shifted until {share:.1%} of these texts are hate." if match_share else ""
    show(written, as_json, f"Wrote {counted(written.rows, 'row')} to {written.path}.{told}")


@commands.command()
def explain(run: str, text: str, language: Language = None, as_json: Json = False) -> None:
    """Label one text, with the words that moved the score and the nearest training examples."""
    opened = workspace()
    found = opened.read(run, text, language)
    marks, near = (
        opened.explain(run, text, found.language, found.prediction),
        opened.likeness(run, text, found.language),
    )
    words = [{"words": text[mark.start : mark.end], "effect": round(mark.effect, 2)} for mark in marks]
    nearest = near.nearest.round(2).to_dict("records") if near else []
    result = vars(found) | {"words": words, "nearest": nearest, "strange": bool(near and near.strange)}
    lines = [f"{found.prediction}, {found.summary}", found.standing, *([near.WARNING] if near and near.strange else [])]
    show(result, as_json, *lines, "", *table(words[:10]), "", *table(nearest))


@commands.command()
def threshold(
    run: str,
    precision: Annotated[float | None, typer.Option(help="The wanted precision, such as 0.9.")] = None,
    recall: Annotated[float | None, typer.Option(help="Or the wanted recall.")] = None,
    corpus: Annotated[
        str | None, typer.Option(help="Whose dev rows to use. By default, the training corpora's.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Choose a threshold for hate on dev rows."""
    spec = specs.ThresholdSpec(run=run, precision=precision, recall=recall, corpus=corpus)
    with progress_bar() as progress:
        found = workspace().choose_threshold(spec, progress)
    show(found, as_json, found.summary)


@commands.command()
def hatecheck(
    run: str,
    language: Annotated[str, typer.Option(metavar="TAG")] = "en",
    mirror: Annotated[str | None, typer.Option(help="As for fetch.")] = None,
    as_json: Json = False,
) -> None:
    """Test a run for weak spots with HateCheck, which is fetched if need be."""
    with progress_bar() as progress:
        found = workspace().hatecheck(specs.HateCheckSpec(run=run, language=language, mirror=mirror), progress)
    alarms = (f"{kind}: {share:.0f}% false alarms." for kind, share in found.false_alarms.items())
    title = f"Macro-F1 {found.macro_f1.value:.1f} on {counted(found.cases, 'case')}."
    show(found, as_json, title, *alarms, "", *table(found.by_test), "", *table(found.by_target))


@commands.command("export-model")
def export_model(
    run: str, out: Annotated[Path, typer.Argument(help="A new folder, or a .zip file.")], as_json: Json = False
) -> None:
    """Write a run's model, with its model card, for use elsewhere."""
    path = workspace().export_model(specs.ExportModelSpec(run=run, out=out))
    show({"path": path}, as_json, f"Wrote {path}; its README.md says what it holds.")


@commands.command("import-model")
def import_model(folder: Path, name: Annotated[str, typer.Option(metavar="RUN")], as_json: Json = False) -> None:
    """Add an exported model to this workspace, from its folder or .zip file."""
    run = workspace().import_model(specs.ImportModelSpec(model_folder=folder, name=name))
    show(run, as_json, f"Imported {run.name}.")
