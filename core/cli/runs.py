"""Commands for training, results, predictions and jobs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from .. import specs
from ..base import counted
from ..registry import MODELS
from ..text.cleaning import PRESETS
from .common import (
    Encoder,
    Encoding,
    Json,
    NoHeader,
    Out,
    TextColumn,
    given,
    header,
    progress_bar,
    show,
    table,
    workspace,
)

if TYPE_CHECKING:
    from ..store.runs import Run
    from ..workspace import Workspace

commands = typer.Typer()


class _SeveralValues(typer.core.TyperCommand):
    """Lets `--train a b` mean `--train a --train b`."""

    def parse_args(self, ctx, args):  # type: ignore[no-untyped-def]
        spread: list[str] = []
        option = None
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0] if argument.partition("=")[0] in ("--train", "--test") else None
            elif option and spread[-1] != option:
                spread.append(option)
            spread.append(argument)
        return super().parse_args(ctx, spread)


@commands.command(cls=_SeveralValues)
def train(
    name: Annotated[str, typer.Option(metavar="RUN")],
    train: Annotated[list[str], typer.Option(metavar="NAME...", help="Corpora and sets of variants to train on.")],
    test: Annotated[
        list[str] | None, typer.Option(metavar="NAME...", help="By default, their own test splits.")
    ] = None,
    model: Annotated[str, typer.Option(help=", ".join(MODELS))] = "default",
    shots: Annotated[int, typer.Option(help="Rows to add from each test corpus's training split.")] = 0,
    seeds: Annotated[int, typer.Option(help="How many times to draw the shots, or train a head.")] = 1,
    variants: Annotated[str, typer.Option(metavar="all|unflagged|reviewed")] = "all",
    cleaning: Annotated[str, typer.Option(metavar="|".join(PRESETS))] = "default",
    on_dev: Annotated[bool, typer.Option("--on-dev", help="Test on dev rows, to choose settings.")] = False,
    keep_overlap: Annotated[
        bool, typer.Option("--keep-overlap", help="Keep training rows whose text is also tested.")
    ] = False,
    encoder: Encoder = None,
    layers: Annotated[str | None, typer.Option(help="For a head: middle, first, last, last4 or a number.")] = None,
    preset: Annotated[str | None, typer.Option(help="For a head: A to L, from the AXEL paper's table 6.")] = None,
    epochs: Annotated[int | None, typer.Option(help="For a head: the most epochs.")] = None,
    as_json: Json = False,
) -> None:
    """Train a model, and test it beside the baselines."""
    head = specs.HeadSpec(**given(layers=layers, preset=preset, epochs=epochs))
    rows = given(
        test=test, shots=shots, variants=variants, keep_overlap=keep_overlap, test_split="dev" if on_dev else None
    )
    fitting = given(model=model, head=head, seeds=seeds, cleaning=cleaning, encoder=encoder)
    run = _train(workspace(), specs.TrainSpec(name=name, train=train, **rows, **fitting))
    show(run, as_json, *_run_lines(run))


@commands.command()
def retrain(run: str, as_json: Json = False) -> None:
    """Do a run again on today's labels, and show what changed."""
    opened = workspace()
    compare(run, _train(opened, opened.retraining(run)).name, as_json)


@commands.command()
def compare(before: str, after: str, as_json: Json = False) -> None:
    """Compare two runs in pairs, on the test rows that they share."""
    found = workspace().compare_runs(before, after)
    show(found, as_json, f"{after} against {before}. {found.summary}")


@commands.command()
def results(run: str, as_json: Json = False) -> None:
    """Show a finished run."""
    found = workspace().run(run)
    show(found, as_json, *_run_lines(found))


@commands.command()
def predict(
    run: str,
    file: str,
    out: Out,
    text: TextColumn = None,
    language: Annotated[str | None, typer.Option(metavar="TAG", help="By default, detected for each text.")] = None,
    no_header: NoHeader = False,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Write every row of a file with its prediction and probabilities."""
    spec = specs.PredictSpec(
        run=run, source=file, out=out, text=text, language=language, header=header(no_header), encoding=encoding
    )
    with progress_bar() as progress:
        written = workspace().predict_file(spec, progress)
    show(written, as_json, f"Wrote {counted(written.rows, 'row')} to {written.path}.")


@commands.command()
def jobs(cancel: int | None = None, resume: int | None = None, as_json: Json = False) -> None:
    """List the jobs, or cancel or resume one by its number."""
    opened = workspace()
    if cancel is not None:
        opened.cancel(cancel)
    if resume is not None:
        opened.resume(resume)
    found = opened.jobs()
    lines = [
        {
            "Job": job.id,
            "What": job.title,
            "Status": job.status,
            "Detail": job.error or (job.step if job.active else ""),
        }
        for job in found
    ]
    show(found, as_json, *(table(lines) if lines else ["No jobs."]))


def _train(opened: "Workspace", spec: specs.TrainSpec) -> "Run":
    """As a job, so that it outlives a closed terminal. Ctrl-C cancels it."""
    job = opened.submit(spec)
    try:
        with progress_bar() as progress:
            opened.wait(job.id, progress)
    except KeyboardInterrupt:
        opened.cancel(job.id)
        raise
    opened.dismiss(job.id)
    return opened.run(spec.name)


def _run_lines(run: "Run") -> Iterator[str]:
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
