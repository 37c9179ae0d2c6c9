"""What can be a job. Each task is the function that Python and the command line call, with its spec."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from .. import specs
from ..analysis import clusters, maps, shift
from ..augment import sets
from ..base import Progress, free_name, silent
from ..corpora import deriving, export, fetching, importing, profile
from ..experiments import grids, hatecheck, portable, predicting, scoring_files, training
from ..papers import reproducing
from ..review import previews, queues, risk
from ..store import backups, decisions
from ..store.corpora import find_corpus
from ..store.database import Store
from ..store.runs import Run, run_names


@dataclass(frozen=True)
class Task:
    spec: type[specs.Spec]
    function: Callable[[Store, Any, Progress], object]
    title: str
    """Filled in with the spec's fields."""
    heavy: bool = False
    precheck: Callable[[Store, Any], object] | None = None
    """Refuses bad input before a job is made of it."""

    def check(self, store: Store, spec: specs.Spec) -> None:
        if self.precheck:
            self.precheck(store, spec)

    def run(self, store: Store, spec: specs.Spec, progress: Progress) -> str:
        """The result, as JSON."""
        return to_json(self.function(store, spec, progress), inf_nan_mode="null").decode()


def augment_and_flag(store: Store, spec: specs.AugmentSpec, progress: Progress = silent) -> sets.SetReport:
    made = sets.make_variants(store, spec, progress)
    return sets.save_set(
        store, made, risk.stored_flags(store, made.pairs, spec.encoder, None, progress) if spec.flags else None
    )


def fetch_and_train(store: Store, spec: specs.FirstRunSpec, progress: Progress = silent) -> Run:
    if not find_corpus(store, spec.name):
        fetching.fetch(store, spec, progress)
        store.keep()
    return training.train(
        store, specs.TrainSpec(name=free_name(spec.name, run_names(store)), train=spec.name), progress
    )


def decide_in_bulk(store: Store, spec: specs.BulkSpec, progress: Progress = silent) -> None:
    progress("Saving", 0)
    if spec.action == "undo":
        decisions.undo(store, spec.target, spec.annotator)
    elif spec.action == "discard flagged":
        risk.discard_risky(store, spec.target, spec.annotator)
    else:
        queues.answer_rest(store, queues.get_queue(store, spec.target), spec.action, spec.annotator)


TASKS = {
    "import": Task(specs.ImportSpec, importing.import_corpus, "Importing {name}"),
    "fetch": Task(specs.FetchSpec, fetching.fetch, "Fetching {name}"),
    "derive": Task(specs.DeriveSpec, deriving.derive, "Making {name}"),
    "profile": Task(specs.ProfileSpec, profile.profile, "Profiling {corpus}"),
    "export": Task(specs.ExportSpec, export.export, "Exporting {corpus}"),
    "download": Task(specs.DownloadSpec, previews.prepare_encoder, "Getting the encoder ready", heavy=True),
    "augment": Task(specs.AugmentSpec, augment_and_flag, "Making {name}", heavy=True, precheck=sets.check_augmenting),
    "translate": Task(specs.TranslateSpec, sets.translate, "Translating {corpus}", heavy=True),
    "flag": Task(specs.FlagSpec, risk.flag_set, "Flagging {corpus}", heavy=True, precheck=risk.check_flagging),
    "sweep": Task(specs.SweepSpec, previews.sweep, "Trying strengths on {corpus}", heavy=True),
    "queue": Task(
        specs.QueueSpec, queues.create_queue, "Filling the queue {name}", heavy=True, precheck=queues.check_queue
    ),
    "bulk": Task(specs.BulkSpec, decide_in_bulk, "Deciding on many rows"),
    "train": Task(specs.TrainSpec, training.train, "Training {name}", heavy=True, precheck=training.check_training),
    "first run": Task(specs.FirstRunSpec, fetch_and_train, "Training on {name}", heavy=True),
    "grid": Task(specs.GridSpec, grids.run_grid, "Running {name}", heavy=True, precheck=grids.check_grid),
    "reproduce": Task(
        specs.ReproduceSpec,
        reproducing.reproduce,
        "Reproducing the papers",
        heavy=True,
        precheck=reproducing.plan_reproduction,
    ),
    "predict": Task(specs.PredictSpec, scoring_files.predict_file, "Predicting with {run}", heavy=True),
    "threshold": Task(specs.ThresholdSpec, predicting.choose_threshold, "Choosing a threshold for {run}", heavy=True),
    "hatecheck": Task(
        specs.HateCheckSpec, hatecheck.hatecheck, "HateCheck for {run}", heavy=True, precheck=hatecheck.check_hatecheck
    ),
    "export model": Task(specs.ExportModelSpec, portable.export_model, "Packing {run}"),
    "import model": Task(specs.ImportModelSpec, portable.import_model, "Importing {name}"),
    "backup": Task(specs.BackupSpec, backups.backup, "Backing up"),
    "cluster": Task(specs.ClusterSpec, clusters.cluster, "Clustering", heavy=True, precheck=clusters.check_clustering),
    "map": Task(specs.MapSpec, maps.draw_umap, "Drawing the UMAP map"),
    "shift": Task(specs.ShiftSpec, shift.compare, "Comparing corpora", precheck=shift.check_sides),
}


def task_of(spec: specs.Spec) -> tuple[str, Task]:
    return next((kind, task) for kind, task in TASKS.items() if type(spec) is task.spec)
