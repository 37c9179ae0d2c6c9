"""Commands for training one run, and for its results."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import specs
from ..base import counted
from ..registry import MODELS
from ..text.cleaning import PRESETS
from .common import Encoder, Json, Report, Scheduler, SeveralValues, as_job, given, pairs, show, table, workspace
lazy from ..store.runs import Run

commands = typer.Typer()

Train = Annotated[list[str] | None, typer.Option(metavar="NAME...", help="Corpora and sets of variants to train on.")]
Test = Annotated[list[str] | None, typer.Option(metavar="NAME...", help="By default, their own test splits.")]
Model = Annotated[str | None, typer.Option(help=", ".join(MODELS))]
Seeds = Annotated[int | None, typer.Option(help="By default ten where a seed matters and the model is cheap.")]
SpecFile = Annotated[Path | None, typer.Option("--spec", help="Take the settings from this JSON file.")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="FIELD=VALUE", help="Any setting of a run, such as size=250 or tuning.rate=1e-4."),
]


def setting_value(field: str, text: str) -> Any:
    """The spec turns the text into a number or a truth value where it takes one."""
    if field in ("train", "test"):
        return text.split("+")
    return None if text == "none" and field != "cleaning" else text


def more_settings(entries: list[str] | None) -> dict[str, Any]:
    return {field: setting_value(field, value) for field, value in pairs("--set", entries)}


@commands.command(cls=SeveralValues)
def train(
    name: Annotated[str | None, typer.Option(metavar="RUN")] = None,
    train: Train = None,
    test: Test = None,
    model: Model = None,
    shots: Annotated[
        str | None, typer.Option(metavar="N|P%", help="Rows to add from each test corpus's training split.")
    ] = None,
    seeds: Seeds = None,
    variants: Annotated[str | None, typer.Option(metavar="all|unflagged|reviewed")] = None,
    cleaning: Annotated[str | None, typer.Option(metavar="|".join(PRESETS))] = None,
    on_dev: Annotated[bool, typer.Option("--on-dev", help="Test on dev rows, to choose settings.")] = False,
    keep_overlap: Annotated[
        bool, typer.Option("--keep-overlap", help="Keep training rows whose text is also tested.")
    ] = False,
    encoder: Encoder = None,
    layers: Annotated[str | None, typer.Option(help="For a head: middle, first, last, last4 or a number.")] = None,
    preset: Annotated[str | None, typer.Option(help="For a head: A to L, from the AXEL paper's table 6.")] = None,
    epochs: Annotated[int | None, typer.Option(help="For a head or fine-tuning: the most epochs.")] = None,
    vectors: Annotated[list[str] | None, typer.Option(metavar="[TAG=]FILE", help="GloVe or fastText, as text.")] = None,
    settings: Set = None,
    spec_file: SpecFile = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Train a model, and test it beside the baselines."""
    options = given(name=name, train=train, test=test, model=model, seeds=seeds, variants=variants, cleaning=cleaning)
    options |= given(
        encoder=encoder, vectors=vectors, keep_overlap=keep_overlap or None, test_split="dev" if on_dev else None
    )
    options |= {"shot_percent": shots[:-1]} if shots and shots.endswith("%") else given(shots=shots)
    spec = specs.TrainSpec.from_file(spec_file, **options) if spec_file else specs.TrainSpec(**options)
    parts = {"head.layers": layers, "head.preset": preset, f"{MODELS[spec.model].settings or 'head'}.epochs": epochs}
    as_job(opened := workspace(), spec := spec.changed(**given(**parts) | more_settings(settings)))
    run = opened.run(spec.name)
    show(run, as_json, *_run_lines(run))


@commands.command()
def retrain(run: str, as_json: Json = False) -> None:
    """Do a run again on today's labels, and show what changed."""
    as_job(opened := workspace(), spec := opened.retraining(run))
    compare(run, spec.name, as_json)


@commands.command()
def compare(before: str, after: str, as_json: Json = False) -> None:
    """Compare two runs in pairs, on the test rows that they share."""
    found = workspace().compare_runs(before, after)
    show(found, as_json, f"{after} against {before}. {found.summary}")


@commands.command()
def results(
    name: Annotated[str, typer.Argument(help="A run or an experiment.")],
    out: Report = None,
    spec_file: Annotated[Path | None, typer.Option("--spec", help="Write its settings to this .json file.")] = None,
    share: Annotated[float | None, typer.Option(help="Also score the run when told this share of hate.")] = None,
    as_json: Json = False,
) -> None:
    """Show a finished run or an experiment."""
    from ..charts.reports import grid_section
    from ..corpora.writing import write_spec
    from ..experiments.tables import estimate_text

    opened = workspace()
    result: Any
    if name in opened.grid_names() and name not in opened.run_names():
        section = grid_section(result := opened.grid(name))
        shown, lines = result, [*table(section.lines), *section.notes]
    else:
        shown = result = opened.run(name)
        lines = list(_run_lines(result))
        if share is not None:
            told = {one.corpus: opened.told_the_share(result, one.corpus, share) for one in result.evaluations}
            shown = vars(result) | {"told_the_share": told}
            for corpus, scores in told.items():
                lines.append(
                    f"{corpus}, when told that {share:.0%} is hate: macro-F1 {estimate_text(scores['macro_f1'])}."
                )
    if out:
        opened.write_report(result, out)
    if spec_file:
        write_spec(result.spec, spec_file)
    show(shown, as_json, *lines)


def _run_lines(run: Run) -> Iterator[str]:
    from ..experiments.tables import score_lines, verdict

    yield (
        f"{run.name}: trained on {counted(run.train_rows, 'row')}, "
        f"and encoded {counted(run.texts_encoded, 'new text')}."
    )
    for evaluation in run.evaluations:
        yield f"\n{evaluation.corpus}, {evaluation.setting}, {counted(evaluation.rows, 'row')}, with 95% intervals:"
        yield from table(score_lines(run, evaluation))
        yield verdict(evaluation)
    yield from run.notes
    if run.changed_rows:
        yield f"Out of date: {counted(run.changed_rows, 'row')} changed since."
