"""A run's weak spots, by HateCheck's functional tests (Röttger et al. 2021, 2022)."""

from dataclasses import asdict, dataclass
from typing import Any

from pydantic import TypeAdapter
lazy import pandas as pd

from ..base import HATE, HateLensError, Progress, quoted, silent
from ..corpora.catalogue import catalogue
from ..corpora.fetching import fetch
from ..corpora.splits import duplicate_keys
from ..specs import FetchSpec, HateCheckSpec
from ..store.cells import get_cell, save_cell
from ..store.corpora import Corpus, list_corpora
from ..store.database import Store
from ..store.rows import extra_columns, load_rows, usable
from ..store.runs import Estimate, Run, get_run, run_rows
from ..text.languages import base_language, language_name
from .answers import require_hate
from .metrics import Bootstrap
from .predicting import score_rows

# By the start of a functionality's name.
_KINDS = {
    "counter": "Counter-speech",
    "derog": "Derogation",
    "ident_neutral": "Neutral mentions of a group",
    "ident_pos": "Praise of a group",
    "negate_neg": "Negated hate",
    "negate_pos": "Negated praise",
    "phrase": "Hate as a question or an opinion",
    "profanity_h": "Hate with profanity",
    "profanity_nh": "Harmless profanity",
    "ref_subs": "Hate by reference",
    "slur_h_": "Slurs",
    "slur_": "Reclaimed slurs and homonyms",
    "spell": "Disguised spelling",
    "target": "Abuse of no protected group",
    "threat": "Threats",
}
_FALSE_ALARMS = ("Counter-speech", "Neutral mentions of a group")


@dataclass(frozen=True)
class HateCheck:
    language: str
    cases: int
    macro_f1: Estimate
    false_alarms: dict[str, float]
    """The percentage of harmless cases of a kind that it calls hate."""
    by_test: list[dict[str, Any]]
    by_target: list[dict[str, Any]]


def suites() -> dict[str, str]:
    """The catalogue's name for each language's test suite."""
    return {entry.language: name for name, entry in catalogue().items() if name.startswith("hatecheck")}


def is_hatecheck(corpus: Corpus) -> bool:
    return {"functionality", "templ_id", "target_ident"} <= set(corpus.extra_columns)


def check_hatecheck(store: Store, spec: HateCheckSpec) -> Run:
    """All the languages share their templates, so a case of any of them in training spoils the comparison."""
    require_hate(run := get_run(store, spec.run))
    if base_language(spec.language) not in suites():
        raise HateLensError(f"HateCheck has no {language_name(spec.language)}; it has {quoted(suites())}.")
    seen = pd.concat([run_rows(store, run, role) for role in ("train", "shot")])
    keys, cases = (
        set(duplicate_keys(seen["text"])),
        (load_rows(store, one) for one in list_corpora(store) if is_hatecheck(one)),
    )
    # A few short cases also occur in the wild.
    if run.saw_hatecheck or any(
        rows["family"].isin(seen["family"]).any()
        or duplicate_keys(rows["text"]).isin(keys).sum() > min(20, len(keys) / 10)
        for rows in cases
    ):
        raise HateLensError(f"The run {quoted([run.name])} trained on HateCheck's templates, so they cannot test it.")
    return run


def hatecheck(store: Store, spec: HateCheckSpec, progress: Progress = silent) -> HateCheck:
    """Fetches the language's suite if the workspace lacks it."""
    check_hatecheck(store, spec)
    if not _suite(store, spec):
        fetch(store, FetchSpec(name=suites()[base_language(spec.language)], mirror=spec.mirror), progress)
        store.keep()
    run, corpus = check_hatecheck(store, spec), _suite(store, spec)
    assert corpus
    rows = usable(load_rows(store, corpus))
    alarm, hateful = score_rows(store, run, rows, progress).argmax(axis=1) == 0, (rows["label"] == HATE).to_numpy()
    cases = extra_columns(rows, corpus).assign(right=100.0 * (alarm == hateful), hateful=hateful)
    cases["kind"] = [
        next((kind for start, kind in _KINDS.items() if f"{test}_".startswith(start)), "Other")
        for test in cases["functionality"]
    ]
    by_test = cases.groupby(["kind", "functionality", "hateful"])["right"].agg(["size", "mean"]).sort_values("mean")
    targeted = cases[cases["target_ident"].str.strip() != ""]
    found = HateCheck(
        base_language(spec.language),
        len(rows),
        Bootstrap(1 - hateful, {"run": (1 - alarm)[None]}, [HATE, ""]).scores("run")["macro_f1"],
        {kind: 100 - own["right"].mean() for kind, own in cases.groupby("kind") if kind in _FALSE_ALARMS},
        [
            {
                "Kind": kind,
                "Test": test,
                "Hateful": "yes" if hate else "no",
                "Cases": int(size),
                "Accuracy": round(right, 1),
            }
            for (kind, test, hate), size, right in by_test.itertuples()
        ],
        [
            {"Target": target, "Cases": len(own), "Accuracy": round(own["right"].mean(), 1)}
            | {
                "Hate found": _mean(own["right"][own["hateful"]]),
                "False alarms": _mean(100 - own["right"][~own["hateful"]]),
            }
            for target, own in targeted.groupby("target_ident")
        ],
    )
    save_cell(store, _key(run, corpus), asdict(found))
    return found


def stored_hatecheck(store: Store, spec: HateCheckSpec) -> HateCheck | None:
    corpus = _suite(store, spec)
    found = get_cell(store, _key(get_run(store, spec.run), corpus)) if corpus else None
    return TypeAdapter(HateCheck).validate_python(found) if found else None


def _suite(store: Store, spec: HateCheckSpec) -> Corpus | None:
    """The fetched one, or else the largest that was imported by hand."""
    language = base_language(spec.language)
    own = [
        one for one in list_corpora(store) if one.kind == "corpus" and one.language == language and is_hatecheck(one)
    ]
    return max(own, key=lambda one: (one.name == suites().get(language), one.size()), default=None)


def _key(run: Run, corpus: Corpus) -> str:
    return f"hatecheck {run.model_folder.name} {corpus.id} {corpus.revision}"


def _mean(values: pd.Series) -> float | None:
    return round(float(values.mean()), 1) if len(values) else None
