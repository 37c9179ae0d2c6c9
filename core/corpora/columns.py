"""Which column of a table holds what."""

from dataclasses import dataclass

lazy import pandas as pd

from ..base import HateLensError, quoted
from ..specs import ImportSpec
from ..text.languages import main_language
from .labels import label_key
from .splits import SPLIT_NAMES
from .table import USUAL_NAMES, Table, column_key
from .writing import is_export

VOTE_PREFIX = "vote:"
_SAMPLE = 2_000


@dataclass(frozen=True)
class Columns:
    text: str
    label: str | None
    id: str | None
    split: str | None
    language: str | None
    votes: tuple[str, ...]


def text_column(table: Table, asked: str | None = None, *, guess: bool = False) -> str:
    """The column asked for, or one with a usual name, or the one that holds by far the most words."""
    if asked:
        return table.column(asked)
    sample = table.cells.head(_SAMPLE)
    named = [name for name in _named(table, "text") if not sample[name].str.fullmatch(r"[\d.eE+]+").all()]
    if named:
        return named[0]
    others = {name for role in ("label", "id", "split") for name in _named(table, role)}
    letters = sorted(((_letters(sample[name]), name) for name in sample), reverse=True)
    if not guess and (letters[0][1] in others or (len(letters) > 1 and letters[0][0] <= 2 * letters[1][0])):
        raise HateLensError(
            f"It is not clear which column holds the text; name one of {quoted(sample.columns, most=30)}."
        )
    return str(letters[0][1])


def choose_columns(table: Table, spec: ImportSpec, *, guess: bool = False) -> Columns:
    """The columns that the spec names, and for the rest those that the table suggests.

    With `guess`, a doubtful column is suggested rather than refused, for a screen where it can be corrected.
    """

    def choose(asked: str | None, suggested: list[str]) -> str | None:
        return next(iter(suggested), None) if asked is None else table.column(asked) if asked else None

    text, ours, sample = text_column(table, spec.text, guess=guess), is_export(table), table.cells.head(_SAMPLE)
    votes = tuple(map(table.column, spec.votes)) or tuple(
        name for name in sample if ours and name.startswith(VOTE_PREFIX)
    )
    few_valued = [name for name in sample if name not in (text, *votes) and _has_few_values(sample[name])]
    splits = [
        name
        for name in _named(table, "split")
        if set(sample[name].str.strip().str.lower()) - {""} <= SPLIT_NAMES.keys()
    ]
    labels = [name for name in _named(table, "label") if name not in (text, *votes)]
    if not labels and not votes and (guess or spec.hate or not table.has_header) and len(few_valued) == 1:
        labels = few_valued
    label = choose(spec.label, labels)
    if label == text:
        raise HateLensError(f"The column {quoted([text])} cannot be both the text and the label.")
    if (spec.hate or spec.drop) and not label and not votes and not guess:
        raise HateLensError(
            f"It is not clear which column holds the labels; name one of {quoted(sample.columns, most=30)}."
        )
    language = choose(spec.language_column, ["language"] if ours and "language" in sample else [])
    split = None if spec.split and not spec.split_column else choose(spec.split_column, splits)
    return Columns(text, label, choose(spec.id, _named(table, "id")), split, language, votes)


def suggest_language(table: Table, text: str) -> str:
    texts = table.cells[text]
    return main_language(texts.iloc[:: len(texts) // 60 + 1].tolist())


def _named(table: Table, role: str) -> list[str]:
    names = {column_key(name): name for name in reversed(table.cells.columns)}
    return [names[key] for key in USUAL_NAMES[role] if key in names]


def _letters(cells: pd.Series) -> int:
    return int(cells.drop_duplicates().str.count(r"[^\d[:punct:]\s]").sum())


def _has_few_values(cells: pd.Series) -> bool:
    values = set(map(label_key, cells.unique().tolist())) - {""}
    return 0 < len(values) <= max(2, min(10, len(cells) // 2))
