"""Which rows go into each kind of queue, in what order, and why."""

from collections.abc import Callable
from dataclasses import dataclass

lazy import pandas as pd

from ..base import HateLensError, Progress, quoted
from ..models.encoder import Encoder
from ..specs import AuditSpec, QueueSpec
from ..store import decisions
from ..store.corpora import Corpus, get_corpus
from ..store.database import Store
from ..store.rows import RowFilter, find_rows, load_rows, usable
from ..store.runs import get_run, run_errors
from . import active
from .audit import audit
from .flags import RISKY

_USUAL_SIZE = 100
_POOL = 5_000

type Items = pd.DataFrame
"""`row`, and perhaps `why`."""


@dataclass(frozen=True)
class QueueKind:
    title: str
    select: Callable[[Store, QueueSpec, Progress], Items]
    uses_encoder: bool = False


def _corpus(store: Store, spec: QueueSpec) -> Corpus:
    if spec.corpus is None:
        raise HateLensError(f"A queue of the kind {quoted([spec.kind])} needs a corpus.")
    return get_corpus(store, spec.corpus)


def _risky(store: Store, spec: QueueSpec, progress: Progress) -> Items:
    rows = load_rows(store, _corpus(store, spec))
    if "risk" not in rows or rows["risk"].isna().any():
        raise HateLensError(
            f"{quoted([spec.corpus])} has no flagged variants; make a set of variants and flag it first."
        )
    waiting = (rows["status"] == "recheck") | (rows["status"].isna() & ((rows["risk"] >= RISKY) | bool(spec.size)))
    return rows.loc[waiting].sort_values("risk", ascending=False, kind="stable")


def _doubtful(store: Store, spec: QueueSpec, progress: Progress) -> Items:
    corpus = _corpus(store, spec)
    ranked = audit(store, AuditSpec(corpus=corpus.name, encoder=spec.encoder), progress)
    reviewed, _ = find_rows(store, corpus, RowFilter(statuses=("reviewed",)))
    return ranked[~ranked["row"].isin(reviewed)].rename(columns={"reasons": "why"}).head(spec.size or _USUAL_SIZE)


def _errors(store: Store, spec: QueueSpec, progress: Progress) -> Items:
    if spec.run is None:
        raise HateLensError("A queue of errors needs a run.")
    return run_errors(store, get_run(store, spec.run)).assign(why="A run disagreed with this test label.")


def _disagreements(store: Store, spec: QueueSpec, progress: Progress) -> Items:
    corpus = _corpus(store, spec)
    votes = decisions.votes(store, corpus.id)
    ballots = votes["label"].fillna(votes["action"]).groupby(votes["row"])
    split = ballots.agg(lambda given: given.value_counts(normalize=True).iloc[0])[ballots.nunique() > 1].sort_values(
        kind="stable"
    )
    settled = store.frame(
        f"SELECT row_id FROM decisions d WHERE final AND action IN {decisions.VERDICTS} AND {decisions.STANDS}"
    )
    tied, _ = find_rows(store, corpus, RowFilter(statuses=("tied", "unsure")))
    return pd.DataFrame(
        {
            "row": list(dict.fromkeys([*tied, *split.index[~split.index.isin(settled["row_id"])]])),
            "why": "The votes differ or are unsure.",
        }
    )


def _unlabelled(store: Store, spec: QueueSpec, progress: Progress) -> Items:
    rows = load_rows(store, _corpus(store, spec), ["train"])
    pool = rows[rows["label"].isna() & rows["status"].isna()]
    if pool.empty:
        return pool
    pool = pool.sample(min(len(pool), _POOL), random_state=spec.seed)
    chosen = active.choose(
        Encoder(spec.encoder, store.cache_folder, progress), usable(rows), pool, spec.size or _USUAL_SIZE, spec.seed
    )
    return chosen.assign(why="A label here should teach the model most.")


def _search(store: Store, spec: QueueSpec, progress: Progress) -> Items:
    return pd.DataFrame(
        {"row": find_rows(store, _corpus(store, spec), RowFilter(search=spec.search), spec.size or -1)[0]}
    )


def _selection(store: Store, spec: QueueSpec, progress: Progress) -> Items:
    return pd.DataFrame({"row": list(dict.fromkeys(spec.rows))})


def _random(store: Store, spec: QueueSpec, progress: Progress) -> Items:
    rows = pd.DataFrame({"row": find_rows(store, _corpus(store, spec), RowFilter())[0]})
    return rows.sample(frac=1, random_state=spec.seed).head(spec.size or _USUAL_SIZE)


QUEUE_KINDS = {
    "risky": QueueKind("Risky variants", _risky),
    "doubtful": QueueKind("Doubtful labels", _doubtful, uses_encoder=True),
    "errors": QueueKind("A run's errors", _errors),
    "disagreements": QueueKind("Disagreements, to adjudicate", _disagreements),
    "unlabelled": QueueKind("Unlabelled rows worth labelling", _unlabelled, uses_encoder=True),
    "search": QueueKind("A search, or all rows", _search),
    "selection": QueueKind("A cluster or a selection", _selection),
    "random": QueueKind("A random audit sample", _random),
}
