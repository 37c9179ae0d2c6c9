"""Two runs against each other, on the same test rows and the same labels."""

from dataclasses import dataclass

import pandas as pd

from ..base import HateLensError, free_name, ordered_labels, quoted
from ..specs import TrainSpec
from ..store.database import Store
from ..store.runs import Estimate, get_run, run_names, run_predictions
from .metrics import Bootstrap
from .tables import difference_text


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
    """Both are scored on the test texts and seeds that they share, against the labels that `after` saw."""
    runs = {"before": get_run(store, before), "after": get_run(store, after)}
    old, new = (run_predictions(store, run).drop_duplicates(["family", "text", "seed"]) for run in runs.values())
    both = new.merge(
        old[["family", "text", "seed", "prediction"]], on=["family", "text", "seed"], suffixes=("_after", "_before")
    )
    if both.empty:
        raise HateLensError(
            f"The runs {quoted([before, after])} share no test rows, so they cannot be compared in pairs."
        )
    labels = ordered_labels(label for run in runs.values() for label in run.labels)
    both, seeds = both.sort_values(["seed", "row"]), both["seed"].nunique()
    positions = {
        name: pd.Index(labels).get_indexer(pd.Index(both[name])).reshape(seeds, -1)
        for name in ("label", "prediction_before", "prediction_after")
    }
    bootstrap = Bootstrap(positions["label"][0], {name: positions[f"prediction_{name}"] for name in runs}, labels)
    old_score, new_score = (bootstrap.scores(name)["macro_f1"] for name in runs)
    return Comparison(len(both) // seeds, old_score, new_score, bootstrap.margin("after", "before"))


def retraining(store: Store, name: str) -> TrainSpec:
    """The spec that does a run again on today's labels."""
    return get_run(store, name).spec.changed(name=free_name(f"{name[:170]} retrained", run_names(store)))
