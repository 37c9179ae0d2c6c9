"""Growing a corpus's training rows into a set of variants, and translating a corpus."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

lazy import pandas as pd

from ..base import Frame, HateLensError, Progress, counted, listed_counts, quoted, silent
from ..corpora.table import MAX_ROWS
from ..specs import AugmentSpec, MethodSpec, TranslateSpec, TranslatorSpec
from ..store.corpora import Corpus, Kind, create_corpus, get_corpus, require_free_name
from ..store.database import Store
from ..store.rows import add_rows, load_rows, records, usable
from ..text.languages import base_language, language_name
from ..text.tokens import ADDRESS, fold
from .base import Augmenter, Context, Request, Variant, create_augmenter
from .translators import Translator

_BARREN_ROUNDS = 12
_COLUMNS = ["parent", "text", "pivot_language", "pivot_text"]


@dataclass(frozen=True)
class SetReport:
    name: str
    originals: int
    rows: int
    left_out: dict[str, int]
    """Results that were not kept, by reason: unchanged, empty, duplicate, not translated, lost a protected word."""
    notes: list[str]

    @property
    def summary(self) -> str:
        left_out = f" Left out: {listed_counts(self.left_out)}." if self.left_out else ""
        return f"{self.name}: {counted(self.rows, 'new row')} from {counted(self.originals, 'original')}.{left_out}"


@dataclass(frozen=True)
class Draft:
    """A set that has been made and not yet stored."""

    spec: AugmentSpec | TranslateSpec
    corpus: Corpus
    parents: Frame
    made: Frame
    """Lines up with `parents`."""
    report: SetReport

    @property
    def pairs(self) -> pd.DataFrame:
        return self.parents[["label", "language", "family"]].assign(
            original=self.parents["text"], variant=self.made["text"]
        )


def augmenter_for(
    store: Store, corpus: Corpus, spec: MethodSpec, language: str, progress: Progress = silent
) -> Augmenter:
    return _augmenter(store, lambda: originals(store, corpus), spec, language, progress)


def _augmenter(
    store: Store, training: Callable[[], pd.DataFrame], spec: MethodSpec, language: str, progress: Progress
) -> Augmenter:
    def training_rows() -> list[tuple[str, str]]:
        rows = training()
        return list(records(rows.loc[rows["language"] == language, ["text", "label"]]))

    return create_augmenter(Context(spec, language, store.folder, training_rows, progress))


def passing_variants(store: Store, rows: pd.DataFrame, spec: MethodSpec, size: int, progress: Progress) -> pd.DataFrame:
    """Variants that are not stored, to grow these rows to a final size. Each is its parent's row with a new text."""
    rows = rows.reset_index(drop=True)
    augmenters = {tag: _augmenter(store, lambda: rows, spec, tag, progress) for tag in rows["language"].unique()}
    made = _Grower(augmenters, rows["text"]).fill(rows, size, spec.seed)
    return rows.loc[[variant[0] for variant in made]].assign(text=[variant[1] for variant in made])


def originals(store: Store, corpus: Corpus) -> pd.DataFrame:
    """The rows that get variants: only those that can train, since a variant is never tested on."""
    if corpus.kind == "variants":
        raise HateLensError(f"{quoted([corpus.name])} holds variants already; augment their originals.")
    rows = usable(load_rows(store, corpus, ["train"])).reset_index(drop=True)
    if rows.empty:
        raise HateLensError(f"{quoted([corpus.name])} has no labelled training rows to augment.")
    return rows


def check_augmenting(store: Store, spec: AugmentSpec) -> tuple[Corpus, pd.DataFrame]:
    require_free_name(store, spec.name)
    corpus = get_corpus(store, spec.corpus)
    rows = originals(store, corpus)
    if spec.size is not None and spec.size <= len(rows):
        raise HateLensError(
            f"The final size must be above the {len(rows):,} training rows that {quoted([corpus.name])} has."
        )
    if (spec.size or len(rows) * (spec.copies or 0)) > min(MAX_ROWS, 101 * len(rows)):
        raise HateLensError(f"A set holds at most 100 variants of each row, and {MAX_ROWS:,} in all.")
    return corpus, rows


def make_variants(store: Store, spec: AugmentSpec, progress: Progress = silent) -> Draft:
    corpus, rows = check_augmenting(store, spec)
    grower = _Grower(
        {tag: augmenter_for(store, corpus, spec, tag, progress) for tag in rows["language"].unique()},
        load_rows(store, corpus)["text"],
    )
    notes = []
    if spec.size is None:
        made = [variant for copy in range(spec.copies or 0) for variant in grower.grow(rows, copy)]
    else:
        made = grower.fill(rows, spec.size, spec.seed)
        if len(rows) + len(made) < spec.size:
            notes.append(
                f"The method ran out of new variants at {len(rows) + len(made):,} rows of the {spec.size:,} asked for."
            )
    if not made:
        counts = listed_counts(grower.left_out)
        raise HateLensError(
            f"No variant differs from the texts already there ({counts}); raise the rate or try another method."
        )
    variants = pd.DataFrame(made, columns=_COLUMNS).sort_values("parent", kind="stable", ignore_index=True)
    report = SetReport(spec.name, len(rows), len(made), dict(grower.left_out), notes)
    return Draft(spec, corpus, rows.loc[variants["parent"]].reset_index(drop=True), variants, report)


def translate(store: Store, spec: TranslateSpec, progress: Progress = silent) -> SetReport:
    """A linked corpus in another language. Each row keeps its original's family, split and label."""
    require_free_name(store, spec.name)
    corpus = get_corpus(store, spec.corpus)
    rows = load_rows(store, corpus, spec.splits)
    if corpus.kind != "corpus" or base_language(spec.target) in set(map(base_language, rows["language"].unique())):
        raise HateLensError(
            f"Only an original corpus that is not in {language_name(spec.target)} can be translated into it."
        )
    translator, texts = Translator(spec, store.cache_folder, progress), pd.Series(None, index=rows.index, dtype=object)
    for language, part in rows[rows["status"] != "discarded"].groupby("language"):
        texts[part.index] = translator.translate(part["text"].tolist(), str(language), spec.target)
    unchanged = texts.fillna("").map(fold) == rows["text"].map(fold)
    done = texts[texts.notna() & ~unchanged]
    if done.empty:
        raise HateLensError(f"No row of {quoted([corpus.name])} could be translated.")
    left_out = {"not translated": int(texts.isna().sum()), "unchanged": int(unchanged.sum())}
    report = SetReport(
        spec.name, len(rows), len(done), {reason: count for reason, count in left_out.items() if count}, []
    )
    made = pd.DataFrame({"parent": done.index, "text": done.tolist()}).reindex(columns=_COLUMNS)
    return save_set(store, Draft(spec, corpus, rows.loc[done.index].reset_index(drop=True), made, report))


def translate_text(store: Store, text: str, source: str, target: str, spec: TranslatorSpec) -> str:
    if (result := Translator(spec, store.cache_folder).translate([text], source, target)[0]) is None:
        raise HateLensError("This text could not be translated.")
    return result


def save_set(store: Store, draft: Draft, flags: pd.DataFrame | None = None) -> SetReport:
    """`flags` has each variant's `risk` and `reasons`."""
    spec, corpus, made = draft.spec, draft.corpus, draft.made
    rows = draft.parents.assign(text=made["text"], votes=None)
    kind: Kind
    if isinstance(spec, TranslateSpec):
        kind, method, language, columns = "translation", "translation", spec.target, corpus.extra_columns
        rows = rows.assign(source_id=rows["id"], language=spec.target)
    else:
        kind, method, language, columns = "variants", spec.method, corpus.language, []
        rows = rows.assign(
            source_id=rows["id"] + "~" + (made.groupby("parent").cumcount() + 1).astype("str"), extra=None
        )
    with store.write():
        # A parent may have been relabelled while its variants were being made.
        rows["label"] = rows["original_label"] = rows["row"].map(load_rows(store, corpus).set_index("row")["label"])
        corpus_id = create_corpus(
            store,
            spec.name,
            language,
            {method: spec.model_dump()},
            extra_columns=columns,
            kind=kind,
            parent=corpus,
            synthetic=corpus.synthetic,
            guideline=corpus.guideline,
        )
        lineage = pd.concat([made, flags], axis=1).assign(
            row=add_rows(store, corpus_id, rows), parent=rows["row"], method=method
        )
        lineage = lineage.reindex(
            columns=["row", "parent", "method", "pivot_language", "pivot_text", "risk", "reasons"]
        )
        store.connection.executemany("INSERT INTO variants VALUES (?, ?, ?, ?, ?, ?, ?)", records(lineage))
    return draft.report


def outcome(original: str, variant: Variant) -> str | None:
    """Why a result is no use as a variant, if it is not."""
    if variant.failure:
        return variant.failure
    if fold(variant.text) == fold(original):
        return "unchanged"
    return None if any(map(str.isalnum, ADDRESS.sub("", variant.text))) else "empty"


Made = tuple[int, str, str | None, str | None]


class _Grower:
    """Makes variants, and keeps those that are new."""

    def __init__(self, augmenters: dict[str, Augmenter], known: pd.Series) -> None:
        self._augmenters = augmenters
        self._seen = set(map(fold, known.tolist()))
        self.left_out: Counter[str] = Counter()

    def grow(self, rows: pd.DataFrame, copy: int) -> Iterator[Made]:
        for language, part in rows.groupby("language"):
            requests = [Request(text, label, copy) for text, label in records(part[["text", "label"]])]
            for parent, request, variant in zip(
                part.index, requests, self._augmenters[str(language)].augment(requests), strict=True
            ):
                if reason := outcome(request.text, variant) or (
                    "duplicate" if fold(variant.text) in self._seen else None
                ):
                    self.left_out[reason] += 1
                else:
                    self._seen.add(fold(variant.text))
                    yield parent, *variant[:3]

    def fill(self, rows: pd.DataFrame, size: int, seed: int) -> list[Made]:
        """Grow every label by the same factor. If one runs out, the others are cut back to keep the balance."""
        counts = rows["label"].value_counts()
        bounds = (counts.cumsum() * (size - len(rows)) / len(rows)).round().astype(int)
        quotas = bounds.diff().fillna(bounds).astype(int).to_dict()
        shuffled = rows.sample(frac=1, random_state=seed)
        made = [self._until(shuffled[shuffled["label"] == label], quota) for label, quota in quotas.items()]
        reached = min(len(part) / quota for part, quota in zip(made, quotas.values(), strict=True) if quota)
        return [
            variant
            for part, quota in zip(made, quotas.values(), strict=True)
            for variant in part[: round(quota * reached)]
        ]

    def _until(self, rows: pd.DataFrame, quota: int) -> list[Made]:
        made: list[Made] = []
        copy = barren = 0
        while len(made) < quota and barren < _BARREN_ROUNDS and copy < 1000:
            before, start = len(made), 0
            while start < len(rows) and (lacking := quota - len(made)):
                made += self.grow(rows.iloc[start : start + lacking], copy)
                start += lacking
            copy, barren = copy + 1, 0 if len(made) > before else barren + 1
        return made
