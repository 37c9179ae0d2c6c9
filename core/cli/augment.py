"""Commands for variants and translations."""

from typing import Annotated

import typer

from .. import specs
from ..base import counted
from ..registry import METHODS, TRANSLATORS
from .common import Encoder, Encoding, Json, Out, Seed, given, progress_bar, show, workspace
lazy from ..review.risk import FlagReport

commands = typer.Typer()

Translator = Annotated[
    str | None,
    typer.Option(metavar="|".join(TRANSLATORS), help="By default neural. google and libre send the texts away."),
]
TranslationModel = Annotated[str | None, typer.Option(help="For neural: a name or a folder. By default OPUS-MT.")]
TranslatorUrl = Annotated[str | None, typer.Option(help="For libre: its server.")]
Judge = Annotated[str | None, typer.Option(help="A trained run to ask as well.")]


@commands.command()
def augment(
    corpus: str,
    name: Annotated[str, typer.Option(help="The new set's name.")],
    method: Annotated[str, typer.Option(metavar="|".join(METHODS))],
    copies: Annotated[int | None, typer.Option(help="Variants to make of each training row.")] = None,
    size: Annotated[int | None, typer.Option(help="The final number of originals and variants together.")] = None,
    rate: Annotated[float | None, typer.Option(help="Strength, from 0 to 1. By default the method's own.")] = None,
    as_published: Annotated[bool, typer.Option("--as-published", help="Protect no words.")] = False,
    protect: Annotated[list[str] | None, typer.Option(metavar="PHRASE", help="Protect this too.")] = None,
    pivot: Annotated[list[str] | None, typer.Option(metavar="TAG", help="By default, random ones.")] = None,
    translator: Translator = None,
    translation_model: TranslationModel = None,
    translator_url: TranslatorUrl = None,
    masked_model: Annotated[str | None, typer.Option(help="For contextual: a name or a folder.")] = None,
    no_flags: Annotated[
        bool, typer.Option("--no-flags", help="Skip the check for broken labels, which needs the encoder.")
    ] = False,
    encoder: Encoder = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Make variants of a corpus's training rows, and flag those whose label may have broken."""
    options = given(
        copies=copies,
        size=size,
        rate=rate,
        protected_words=protect,
        pivots=pivot,
        masked_model=masked_model,
        encoder=encoder,
    )
    options |= given(translator=translator, translation_model=translation_model, translator_url=translator_url)
    spec = specs.AugmentSpec(
        corpus=corpus, name=name, method=method, protect=not as_published, flags=not no_flags, seed=seed, **options
    )
    with progress_bar() as progress:
        report = workspace().augment(spec, progress)
    show(report, as_json, report.summary, *report.notes)


@commands.command()
def translate(
    corpus: str,
    name: Annotated[str, typer.Option(help="The new corpus's name.")],
    to: Annotated[str, typer.Option(metavar="TAG")],
    split: Annotated[list[str] | None, typer.Option(help="Only these splits.")] = None,
    translator: Translator = None,
    translation_model: TranslationModel = None,
    translator_url: TranslatorUrl = None,
    as_json: Json = False,
) -> None:
    """Translate a corpus, for translate-train or translate-test."""
    options = given(
        splits=split, translator=translator, translation_model=translation_model, translator_url=translator_url
    )
    with progress_bar() as progress:
        report = workspace().translate(specs.TranslateSpec(corpus=corpus, name=name, target=to, **options), progress)
    show(report, as_json, report.summary)


@commands.command()
def flag(corpus: str, run: Judge = None, encoder: Encoder = None, as_json: Json = False) -> None:
    """Check a set of variants or a translation for broken labels."""
    with progress_bar() as progress:
        report = workspace().flag(specs.FlagSpec(corpus=corpus, **given(run=run, encoder=encoder)), progress)
    _show_flags(report, as_json)


@commands.command("check-pairs")
def check_pairs(
    pairs: Annotated[str, typer.Argument(help="A table with the columns original, variant and label.")],
    out: Out,
    language: Annotated[str, typer.Option(metavar="TAG")],
    hate: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="The value that means hate, if it is not a plain word for it."),
    ] = None,
    run: Judge = None,
    encoder: Encoder = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Add a risk and reasons to pairs from any augmenter."""
    spec = specs.PairsSpec(
        source=pairs, out=out, language=language, **given(hate=hate, run=run, encoder=encoder, encoding=encoding)
    )
    with progress_bar() as progress:
        report = workspace().check_pairs(spec, progress)
    _show_flags(report, as_json)


def _show_flags(report: FlagReport, as_json: bool) -> None:
    show(report, as_json, f"Flagged {report.risky:,} of {counted(report.rows, 'variant')}.", *report.notes)
