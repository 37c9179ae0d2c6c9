"""From a table to a corpus. An import is all or nothing, and accounts for every row that it read."""

import json
import uuid
from typing import Any

lazy import pandas as pd

from ..base import NOT_HATE, HateLensError, Progress, quoted, silent
from ..specs import ImportSpec
from ..store import decisions
from ..store.corpora import Corpus, create_corpus, extend_corpus, find_corpus, get_corpus
from ..store.database import Store
from ..store.decisions import Decision
from ..store.rows import add_rows, pack_extra, records
from ..text.languages import language_tag
from .catalogue import with_preset
from .columns import VOTE_PREFIX, Columns, choose_columns
from .labels import label_key, label_mapping, label_values
from .reading import read_table, source_name
from .report import ImportReport, remarks
from .splits import SPLIT_NAMES, deal, duplicate_keys, related
from .table import MAX_TEXT_LENGTH, SetAside, Table, check_rows, distinct_names
from .writing import EXPORT_COLUMNS, is_export

_STATE_COLUMNS = ("original_label", "review_status", "original_text")
_RESERVED = {*EXPORT_COLUMNS, *_STATE_COLUMNS, "language"}
_EXCERPT = 2_000


def import_corpus(store: Store, spec: ImportSpec, progress: Progress = silent) -> ImportReport:
    spec = with_preset(spec)
    progress("Reading the file", 0)
    table = read_table(spec, [name for name in (spec.label, spec.id, *spec.votes) if name])
    return import_table(store, table, spec, progress)


def import_table(
    store: Store,
    table: Table,
    spec: ImportSpec,
    progress: Progress = silent,
    *,
    synthetic: bool = False,
    guideline: str = "",
) -> ImportReport:
    """Make a corpus of a table or, if the name is taken, add the table's splits to that corpus."""
    progress("Checking the rows", 0.4)
    columns, existing = choose_columns(table, spec), find_corpus(store, spec.name)
    cells = table.cells.reset_index(drop=True)
    label_columns = [name for name in (columns.label, *columns.votes, is_export(table) and "original_label") if name]
    values = label_values(cells[list(dict.fromkeys(label_columns))], existing.labels if existing else ())
    mapping = label_mapping(
        values, spec, (value for origin in (existing.origins if existing else ()) for value in origin.get("values", ()))
    )

    rows, reasons = _rows(cells, columns, spec, mapping, restore=is_export(table))
    if not columns.id:
        rows["source_id"] = (rows.index + 1 + (existing.size() if existing else 0)).astype("str")
    faulty = reasons.dropna()
    set_aside = table.set_aside + [
        SetAside(int(line), reason, " | ".join(row))
        for line, reason, row in zip(
            table.cells.index[faulty.index], faulty, records(cells.loc[faulty.index]), strict=True
        )
    ]
    set_aside = sorted(row._replace(content=row.content[:_EXCERPT]) for row in set_aside)
    rows, cells = rows[reasons.isna()], cells[reasons.isna()]
    if rows.empty:
        raise HateLensError(
            f"No row of {source_name(spec.source)} can be kept: line {set_aside[0].line} {set_aside[0].reason}."
        )

    extras = _extras(cells, columns, existing, keep_label=bool(spec.hate or spec.not_hate), restore=is_export(table))
    rows["extra"] = pack_extra(extras)
    progress("Dealing the splits", 0.5)
    rows["split"] = _splits(rows, cells[table.column(spec.group)] if spec.group else None, existing, spec)

    progress("Saving", 0.6)
    origin = {
        "import": spec.model_dump(exclude_defaults=True) | {"source": source_name(spec.source)},
        "values": list(values),
    }
    languages = {*rows["language"].unique(), *([existing.language] if existing else [])}
    language = languages.pop() if len(languages) == 1 else "mul"
    with store.write():
        if existing:
            _check_addition(get_corpus(store, spec.name), existing, rows)
            extend_corpus(store, existing, language, origin, list(extras))
            corpus_id = existing.id
        else:
            details: dict[str, Any] = {"extra_columns": list(extras), "synthetic": synthetic, "guideline": guideline}
            corpus_id = create_corpus(store, spec.name, language, origin, **details)
        ids = add_rows(store, corpus_id, rows)
        if is_export(table):
            _restore_state(store, rows.assign(row=ids))
        aside = ((corpus_id, source_name(spec.source), *row) for row in set_aside)
        store.connection.executemany("INSERT INTO set_aside VALUES (?, ?, ?, ?, ?)", aside)

    labels = _counts(rows["final" if is_export(table) else "label"])
    notes = [*table.notes, *remarks(rows, labels, columns)]
    if spec.hate and (rest := [value for value in values if mapping[label_key(value)] == NOT_HATE]):
        notes.append(f"Read as not hate: {quoted(rest)}.")
    return ImportReport(
        spec.name, len(rows) + len(set_aside), len(rows), set_aside, columns, labels, _counts(rows["split"]), notes
    )


def set_aside_rows(store: Store, corpus: str) -> pd.DataFrame:
    return store.frame(
        "SELECT file, line, reason, content FROM set_aside WHERE corpus_id = ?", [get_corpus(store, corpus).id]
    )


def _rows(
    cells: pd.DataFrame, columns: Columns, spec: ImportSpec, mapping: dict[str, str | None], *, restore: bool
) -> tuple[pd.DataFrame, pd.Series]:
    """The rows as they would be stored, and for those that cannot be, why."""
    blank = pd.Series("", index=cells.index, dtype="str")

    def column(name: str | None) -> pd.Series:
        return cells.get(name, blank) if name else blank

    def mapped(name: str | None) -> pd.Series:
        return column(name).map({value: mapping.get(label_key(value)) for value in column(name).unique()}).astype("str")

    text = cells[columns.text].str.replace("\r\n", "\n")
    named_split, tags = column(columns.split).str.strip().str.lower(), column(columns.language)
    rows = pd.DataFrame(
        {"text": text, "source_id": column(columns.id).str.strip(), "original_label": mapped(columns.label)}
    )
    rows["split"] = spec.split or named_split.map(SPLIT_NAMES).astype("str")
    rows["language"] = tags.map({tag: language_tag(tag) if tag.strip() else spec.language for tag in tags.unique()})
    if restore:
        original = column("original_text").str.replace("\r\n", "\n")
        rows = rows.assign(
            final=rows["original_label"], original_label=mapped("original_label"), status=column("review_status")
        )
        rows = rows.assign(text=original.where(original != "", text), final_text=text)
    rows["label"] = rows["original_label"]
    if columns.votes:
        names = [name.removeprefix(VOTE_PREFIX) for name in columns.votes]
        given = pd.concat(map(mapped, columns.votes), axis=1)
        ballots = [{name: vote for name, vote in zip(names, row, strict=True) if vote} for row in records(given)]
        rows["votes"] = [json.dumps(votes) if votes else None for votes in ballots]
        rows["label"] = rows["label"].fillna(
            pd.Series([decisions.majority(votes.values())[0] for votes in ballots], dtype="str")
        )

    dropped = [value for value in column(columns.label).unique() if mapping.get(label_key(value), "") is None]
    reasons = pd.Series(None, index=cells.index, dtype="str")
    reasons[text.str.strip() == ""] = "has no text"
    reasons[text.str.len() > MAX_TEXT_LENGTH] = f"has a text of over {MAX_TEXT_LENGTH:,} characters"
    reasons[rows["split"].isna() & (named_split != "")] = "has a split that is not train, dev or test"
    reasons[column(columns.label).isin(dropped)] = "has a label that is left out"
    return rows, reasons


def _extras(
    cells: pd.DataFrame, columns: Columns, existing: Corpus | None, *, keep_label: bool, restore: bool
) -> pd.DataFrame:
    """The other columns, and the label as the file spelt it. Names that an export uses get `source_` in front."""
    used = {columns.text, columns.label, columns.id, columns.split, columns.language, *columns.votes}
    extras = cells.drop(columns=[name for name in cells if name in used or (restore and name in _STATE_COLUMNS)])
    if keep_label and columns.label and not restore:
        extras.insert(0, "source_label", cells[columns.label].str.strip(), allow_duplicates=True)
    names = distinct_names(
        f"source_{name}" if name in _RESERVED or name.startswith(VOTE_PREFIX) else name for name in extras.columns
    )
    before = existing.extra_columns if existing else []
    return extras.set_axis(names, axis=1).reindex(columns=list(dict.fromkeys([*before, *names])), fill_value="")


def _splits(rows: pd.DataFrame, group: pd.Series | None, existing: Corpus | None, spec: ImportSpec) -> pd.Series:
    """Keep the splits that rows came with. A row without one joins its relatives, or else is dealt."""
    if rows["split"].notna().all():
        return rows["split"]
    if existing:
        raise HateLensError(
            f"A corpus named {quoted([spec.name])} exists already; choose another name, or name a split to add."
        )
    groups = related(duplicate_keys(rows["text"]), *([] if group is None else [group.str.strip().replace("", None)]))
    splits = rows["split"].fillna(rows["split"].groupby(groups).transform("first"))
    free = splits.isna().to_numpy()
    splits[free] = deal(groups[free], rows["label"][free], spec.seed)
    return splits


def _check_addition(corpus: Corpus, before: Corpus, rows: pd.DataFrame) -> None:
    name, labels = quoted([corpus.name]), set(rows["label"].dropna().unique())
    if corpus.kind != "corpus" or (corpus.id, corpus.origins) != (before.id, before.origins):
        raise HateLensError(f"The name {name} is taken; choose another.")
    if taken := [split for split in rows["split"].unique() if corpus.size(split)]:
        raise HateLensError(f"The corpus {name} already has a {taken[0]} split; choose another name or another split.")
    if len(corpus.labels) > 1 and labels and labels.isdisjoint(corpus.labels):
        raise HateLensError(
            f"The corpus {name} is labelled {quoted(corpus.labels)} and this file {quoted(sorted(labels))}; "
            "map them alike."
        )
    check_rows(corpus.size() + len(rows))


def _restore_state(store: Store, rows: pd.DataFrame) -> None:
    """Bring back the review that an export recorded, as decisions."""
    restored = []
    changed = (
        (rows["final"].fillna("") != rows["label"].fillna(""))
        | (rows["status"] != "")
        | (rows["final_text"] != rows["text"])
    )
    for row, label, final, status, text, final_text in records(
        rows.loc[changed, ["row", "label", "final", "status", "text", "final_text"]]
    ):
        if final_text != text:
            restored.append(Decision(row, "edit", text=final_text))
        if status in ("discarded", "unsure"):
            restored.append(Decision(row, "discard" if status == "discarded" else "unsure"))
        elif final != label or status in ("reviewed", "tied"):
            restored.append(Decision(row, "relabel", final))
    decisions.append(store, restored, decisions.IMPORTED, uuid.uuid4().hex, final=True)


def _counts(values: pd.Series) -> dict[str, int]:
    return {str(value): int(count) for value, count in values.value_counts().items()}
