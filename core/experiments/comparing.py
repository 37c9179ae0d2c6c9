"""Two runs against each other, on the same test rows and the same labels."""

from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from ..base import HateLensError, free_name, ordered_labels, quoted
from ..specs import TrainSpec
from ..store.database import Store
from ..store.runs import Estimate, get_run, run_names, run_predictions
from .metrics import Bootstrap
from .tables import difference_text

_TEXT = ["family", "text"]


@dataclass(frozen=True)
class Comparison:
    rows: int
    before: Estimate
    after: Estimate
    difference: Estimate
    """In macro-F1, after less before."""

    @property
    def summary(self) -> str:
        return (
            f"{difference_text(self.difference)}, "
            f"from {self.before.value:.1f} to {self.after.value:.1f} on {self.rows:,} shared test rows."
        )


def compare_runs(store: Store, before: str, after: str) -> Comparison:
    """Both are scored on the test texts that they share, against the labels that `after` saw.

    A run that was done once stands for every seed of the other. Otherwise the seeds that both have are paired.
    """
    runs = {"before": get_run(store, before), "after": get_run(store, after)}
    labels = ordered_labels(label for run in runs.values() for label in run.labels)
    tested = {name: run_predictions(store, run).drop_duplicates([*_TEXT, "seed"]) for name, run in runs.items()}
    answers = {name: rows.pivot(index=_TEXT, columns="seed", values="prediction") for name, rows in tested.items()}
    truth = tested["after"].drop_duplicates(_TEXT).set_index(_TEXT)["label"]
    truth = truth[truth.index.isin(answers["before"].index)]
    if truth.empty:
        raise HateLensError(
            f"The runs {quoted([before, after])} share no test rows, so they cannot be compared in pairs."
        )
    seeds = min((table.shape[1] for table in answers.values() if table.shape[1] > 1), default=1)
    positions = pd.Index(labels).get_indexer
    by_seed = {
        name: np.array([positions(given) for _, given in table.loc[truth.index].items()][:seeds])
        for name, table in answers.items()
    }
    bootstrap = Bootstrap(positions(truth), by_seed, labels)
    old_score, new_score = (bootstrap.scores(name)["macro_f1"] for name in runs)
    return Comparison(len(truth), old_score, new_score, bootstrap.margin("after", "before"))


def retraining(store: Store, name: str) -> TrainSpec:
    """The spec that does a run again on today's labels."""
    return get_run(store, name).spec.changed(name=free_name(f"{name[:170]} retrained", run_names(store)))
