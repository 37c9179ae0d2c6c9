"""Finding the papers' corpora in a workspace, and making the samples and splits that their protocols use."""

from collections.abc import Mapping
from typing import Any

from ..base import HATE, HateLensError, quoted
from ..corpora.catalogue import catalogue
from ..corpora.deriving import derive
from ..corpora.phrases import AXEL_PHRASES
from ..specs import DeriveSpec
from ..store.corpora import Corpus, find_corpus, get_corpus, list_corpora
from ..store.database import Store

THESIS_ROWS = 3_600

# The catalogue's entry, the language, and the label values whose rows the protocol leaves out.
SOURCES: dict[str, tuple[str, str, set[str]]] = {
    "hateval-en": ("hateval", "en", set()),
    "hateval-es": ("hateval", "es", set()),
    "waseem": ("waseem", "en", set()),
    "founta": ("founta", "en", {"abusive", "spam"}),
    "lhsab": ("lhsab_ar", "ar", {"abusive"}),
    "fortuna": ("fortuna_pt", "pt", set()),
    "ibrohim": ("ibrohim_id", "id", set()),
}


class Sources:
    """A role is one of `SOURCES`, perhaps with an ending: `-s` for EN-S, `-pool`, or `-3600` for a balanced sample."""

    def __init__(self, store: Store, named: Mapping[str, str]) -> None:
        if unknown := set(named) - set(SOURCES):
            raise HateLensError(f"The papers use no corpus {quoted(unknown)}; they use {quoted(SOURCES)}.")
        self._store, corpora = store, list_corpora(store)
        self.found = {
            role: corpus
            for role in SOURCES
            if (corpus := get_corpus(store, named[role]) if role in named else _recognised(role, corpora))
        }

    def lacking(self, role: str) -> str | None:
        if (source := source_of(role)) in self.found:
            return None
        name, language, left_out = SOURCES[source]
        entry, dropping = catalogue()[name], "".join(f" --drop {value}" for value in sorted(left_out))
        if entry.file:
            return f"{entry.title} is lacking: run `hatelens fetch {name}{dropping}`."
        importing = f"hatelens import FILE --name {source} --language {language} --preset {name}{dropping}"
        importing += " --split SPLIT" * (name == "hateval")
        return f"{entry.title} ({language}) is lacking: {entry.ask}, then run `{importing}` for each file."

    def corpus(self, role: str, *, make: bool = True) -> Corpus:
        """Unless told to `make` a sample or split that is not there yet, its source stands for it."""
        source = self.found[source_of(role)]
        if not (ending := role.removeprefix(source_of(role))):
            return source
        name = source.name[:190] + ending
        if make and not find_corpus(self._store, name):
            derive(self._store, _derived(source, name, role))
            self._store.keep()
        return find_corpus(self._store, name) or source

    def remarks(self, role: str) -> list[str]:
        corpus, left_out = self.found[source_of(role)], SOURCES[source_of(role)][2]
        remarks = ["EN-S is our own deal by the paper's rules; its authors' is not public."] * role.endswith("-s")
        if left_out:
            kept = any(
                left_out & (set(one.get("values", ())) - set(_import(one).get("drop", ()))) for one in corpus.origins
            )
            fate = "count as not hate, since they were imported" if kept else "are left out"
            remarks.append(f"The {' and '.join(sorted(left_out))} rows of {corpus.name} {fate}.")
        if corpus.synthetic:
            remarks.append(f"The synthetic {corpus.name} stands in for {source_of(role)}.")
        return remarks


def source_of(role: str) -> str:
    return next(source for source in SOURCES if role.startswith(source))


def _derived(source: Corpus, name: str, role: str) -> DeriveSpec:
    spec = DeriveSpec(name=name, sources=source.name)
    if role.endswith("-s"):
        return spec.changed(resplit=(9, 1, 3), phrases=AXEL_PHRASES)
    # The thesis's English precision rules out HatEval's test split. Elsewhere, dev rows served to choose our models.
    splits: tuple[str, ...] = ("train", "dev") if source.language == "en" else ("train", "test")
    if role.endswith("-pool"):
        return spec.changed(splits=splits)
    splits = ("train",) if role.startswith("hateval") else ("train", "dev", "test")
    hate = sum(source.counts.get(split, {}).get(HATE, 0) for split in splits)
    least = min(hate, sum(map(source.size, splits)) - hate)
    return spec.changed(splits=splits, resplit=(1, 0, 0), balanced=True, size=min(THESIS_ROWS, max(2, 2 * least)))


def _recognised(role: str, corpora: list[Corpus]) -> Corpus | None:
    entry, language, _ = SOURCES[role]
    for corpus in corpora:
        names = {corpus.name.lower().replace("_", "-"), *(_import(one).get("preset") for one in corpus.origins)}
        if corpus.language == language and names & {role, entry, entry.replace("_", "-")}:
            return corpus
    return None


def _import(origin: dict[str, Any]) -> dict[str, Any]:
    return dict(origin.get("import", {}))
