"""Commands for corpora."""

from collections.abc import Iterator
from typing import Annotated

import typer

from .. import specs
from ..base import HateLensError, counted, listed_counts, quoted
from .common import Encoding, Json, NoHeader, Out, Seed, TextColumn, given, header, progress_bar, show, table, workspace
lazy from ..corpora.report import ImportReport

commands = typer.Typer()

Column = Annotated[str | None, typer.Option(metavar="COL", help="By default, recognised by its name. '' for none.")]
Group = Annotated[str | None, typer.Option(metavar="COL", help="Rows that agree in this column stay in one split.")]
Drop = Annotated[list[str] | None, typer.Option(metavar="VALUE", help="Leave out rows with this label value.")]
_SHOWN = 10


@commands.command("import")
def import_corpus(
    file: Annotated[str, typer.Argument(help="A file, or hf:OWNER/NAME for a Hugging Face data set.")],
    name: Annotated[str, typer.Option(help="Use it again with another --split to add that split.")],
    language: Annotated[str, typer.Option(metavar="TAG", help="Such as en, es or pt-BR.")],
    text: TextColumn = None,
    label: Column = None,
    id: Column = None,
    split_column: Column = None,
    language_column: Annotated[str | None, typer.Option(metavar="COL", help="For a file in several languages.")] = None,
    vote: Annotated[list[str] | None, typer.Option(metavar="COL", help="One annotator's labels.")] = None,
    hate: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A value that means hate; the rest then mean not hate.")
    ] = None,
    not_hate: Annotated[list[str] | None, typer.Option(metavar="VALUE", help="For a file with no hateful row.")] = None,
    own_class: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="Keep this value as a label beside --hate.")
    ] = None,
    drop: Drop = None,
    split: Annotated[
        str | None, typer.Option(metavar="train|dev|test", help="By default, rows are dealt 70/10/20.")
    ] = None,
    group: Group = None,
    preset: Annotated[str | None, typer.Option(help="hateval, waseem, founta, or another catalogue name.")] = None,
    no_header: NoHeader = False,
    encoding: Encoding = None,
    sheet: Annotated[str | None, typer.Option(help="By default, the longest.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Import a table as a corpus."""
    columns = given(
        text=text,
        label=label,
        id=id,
        split_column=split_column,
        language_column=language_column,
        votes=vote,
        group=group,
    )
    labels = given(hate=hate, not_hate=not_hate, own_class=own_class, drop=drop, preset=preset)
    reading = given(header=header(no_header), encoding=encoding, sheet=sheet, split=split)
    spec = specs.ImportSpec(source=file, name=name, language=language, seed=seed, **columns, **labels, **reading)
    with progress_bar() as progress:
        report = workspace().import_corpus(spec, progress)
    show(report, as_json, *_import_lines(report))


@commands.command()
def fetch(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the catalogue.")] = None,
    mirror: Annotated[
        str | None, typer.Option(envvar="HATELENS_MIRROR", help="A folder or address that has the files.")
    ] = None,
    drop: Drop = None,
    as_json: Json = False,
) -> None:
    """Download a public corpus from its authors and import it."""
    from ..corpora.catalogue import catalogue, find_entries

    if name is None:
        entries = list(catalogue().values())
        lines = [
            {"Name": one.name, "Language": one.language, "Rows": one.rows or "on request", "Licence": one.licence}
            for one in entries
        ]
        return show(entries, as_json, *table(lines))
    with progress_bar() as progress:
        result = workspace().fetch(specs.FetchSpec(name=name, **given(mirror=mirror, drop=drop)), progress)
    entry = find_entries(name)[0]
    terms = [f"Licence: {entry.licence}", f"Cite: {entry.citation}", f"Hate means: {entry.definition}"]
    return show(result, as_json, *(line for report in result.imports for line in _import_lines(report)), *terms)


@commands.command()
def export(name: str, out: Out, as_json: Json = False) -> None:
    """Write a corpus or a set of variants to a file."""
    with progress_bar() as progress:
        written = workspace().export(specs.ExportSpec(corpus=name, out=out), progress)
    show(written, as_json, f"Wrote {counted(written.rows, 'row')} to {written.path}.")


@commands.command()
def derive(
    sources: list[str],
    name: Annotated[str, typer.Option()],
    split: Annotated[list[str] | None, typer.Option(help="Take only these splits.")] = None,
    size: Annotated[
        int | None, typer.Option(help="Rows to draw: of the training split, or with --resplit of all.")
    ] = None,
    balanced: Annotated[bool, typer.Option("--balanced", help="Equally many rows of each label.")] = False,
    resplit: Annotated[
        str | None, typer.Option(metavar="TRAIN/DEV/TEST", help="Deal the rows anew, such as 70/10/20.")
    ] = None,
    group: Group = None,
    key_phrases: Annotated[
        bool, typer.Option("--key-phrases", help="Stratify on the AXEL paper's phrases, as for EN-S.")
    ] = False,
    phrase: Annotated[
        list[str] | None, typer.Option(metavar="GROUP=PHRASE", help="Stratify on phrases of your own.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Merge, sample or split corpora anew, as a new corpus."""
    from ..corpora.phrases import AXEL_PHRASES, parse_phrases

    if resplit and resplit.count("/") != 2:
        raise HateLensError(f"--resplit takes three shares, such as 70/10/20, and not {quoted([resplit])}.")
    phrases = (AXEL_PHRASES if key_phrases else {}) | parse_phrases(phrase or [])
    options = given(
        splits=split, size=size, resplit=resplit and resplit.split("/"), group=group, phrases=phrases or None
    )
    with progress_bar() as progress:
        corpus = workspace().derive(
            specs.DeriveSpec(name=name, sources=sources, balanced=balanced, seed=seed, **options), progress
        )
    show(
        corpus,
        as_json,
        f"Made {corpus.name}.",
        *(f"{split}: {listed_counts(labels)}" for split, labels in corpus.counts.items()),
    )


@commands.command()
def profile(name: str, as_json: Json = False) -> None:
    """Show a corpus's balance, style, duplicates and train-test overlap."""
    from ..corpora.profile import phrase_lines, style_lines

    with progress_bar() as progress:
        found = workspace().profile(specs.ProfileSpec(corpus=name), progress)
    show(
        found,
        as_json,
        *(f"{split}: {listed_counts(labels)}" for split, labels in found.balance.items()),
        f"Duplicates: {found.duplicates:,}. Texts with conflicting labels: {found.conflicts:,}.",
        f"Test rows also in training: {found.overlap_exact:,} by exact text, {found.overlap:,} apart from case, "
        "mentions and links.",
        "",
        *table(style_lines(found.style)),
        "",
        *table(phrase_lines(found.phrases)),
    )


@commands.command("list")
def list_all(as_json: Json = False) -> None:
    """List the corpora, runs and queues."""
    opened = workspace()
    corpora, runs, queues = opened.corpora(), opened.run_names(), opened.queue_names()
    lines = [
        {
            "Name": one.name,
            "Kind": one.description,
            "Language": one.language,
            "Rows": one.size(),
            "Labels": ", ".join(one.labels),
        }
        for one in corpora
    ]
    result = {"corpora": corpora, "runs": runs, "queues": queues}
    show(result, as_json, *table(lines), f"Runs: {', '.join(runs) or 'none'}", f"Queues: {', '.join(queues) or 'none'}")


@commands.command()
def rename(name: str, new_name: str, as_json: Json = False) -> None:
    """Rename a corpus."""
    workspace().rename_corpus(name, new_name)
    show({"name": new_name}, as_json, f"Renamed {name} to {new_name}.")


@commands.command()
def delete(
    name: str, yes: Annotated[bool, typer.Option("--yes", help="Go ahead.")] = False, as_json: Json = False
) -> None:
    """Delete a corpus. Without --yes, only say what depends on it."""
    opened = workspace()
    dependants = opened.dependants(name)
    if not yes:
        raise HateLensError(f"Deleting {quoted([name])} {dependants}; add --yes to go ahead.")
    opened.delete_corpus(name)
    show(dependants, as_json, f"Deleted {name}.")


def _import_lines(report: ImportReport) -> Iterator[str]:
    yield from (report.summary, *report.details)
    yield from (f"Line {row.line} {row.reason}." for row in report.set_aside[:_SHOWN])
    if len(report.set_aside) > _SHOWN:
        yield "The Corpora page and --json list every row set aside."
