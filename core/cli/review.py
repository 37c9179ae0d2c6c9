"""Commands for doubtful labels, queues and agreement."""

from typing import Annotated

import typer

from .. import specs
from ..base import counted
from .common import Encoder, Json, Out, Seed, given, progress_bar, show, table, workspace

commands = typer.Typer()


@commands.command()
def audit(name: str, out: Out, encoder: Encoder = None, as_json: Json = False) -> None:
    """Rank a corpus's own labels by doubt, with reasons."""
    with progress_bar() as progress:
        ranked = workspace().audit(specs.AuditSpec(corpus=name, out=out, **given(encoder=encoder)), progress)
    doubtful = int((ranked["risk"] >= 0.5).sum())
    show(
        {"path": out, "rows": len(ranked), "doubtful": doubtful},
        as_json,
        f"Wrote {counted(len(ranked), 'row')} to {out}; {doubtful:,} are doubtful.",
    )


@commands.command()
def queue(
    kind: Annotated[str, typer.Argument(help="risky, doubtful, errors, disagreements, unlabelled, search or random.")],
    name: Annotated[str, typer.Option()],
    corpus: str | None = None,
    run: str | None = None,
    search: str | None = None,
    size: int | None = None,
    overlap: Annotated[int, typer.Option(help="How many people see each item.")] = 1,
    encoder: Encoder = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Make a queue for the Annotate page."""
    options = given(corpus=corpus, run=run, search=search, size=size, encoder=encoder)
    with progress_bar() as progress:
        made = workspace().create_queue(
            specs.QueueSpec(name=name, kind=kind, overlap=overlap, seed=seed, **options), progress
        )
    show(made, as_json, f"The queue {made.name} holds {counted(made.size, 'item')}.")


@commands.command()
def agreement(name: str, as_json: Json = False) -> None:
    """Show Krippendorff's alpha and pairwise Cohen's kappa."""
    found = workspace().agreement(name)
    show(found, as_json, found.summary, *table(found.lines))
