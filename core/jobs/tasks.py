"""What can be a job. Each task is the function that Python and the command line call, with its spec."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from .. import specs
from ..analysis import clusters, maps, shift
from ..augment import sets
from ..base import Progress, silent
from ..corpora import deriving, export, fetching, importing, profile
from ..experiments import grids, predicting, training
from ..papers import reproducing
from ..review import previews, queues, risk
from ..store.database import Store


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
    "train": Task(specs.TrainSpec, training.train, "Training {name}", heavy=True, precheck=training.check_training),
    "grid": Task(specs.GridSpec, grids.run_grid, "Running {name}", heavy=True, precheck=grids.check_grid),
    "reproduce": Task(
        specs.ReproduceSpec,
        reproducing.reproduce,
        "Reproducing the papers",
        heavy=True,
        precheck=reproducing.plan_reproduction,
    ),
    "predict": Task(specs.PredictSpec, predicting.predict_file, "Predicting with {run}", heavy=True),
    "cluster": Task(specs.ClusterSpec, clusters.cluster, "Clustering", heavy=True, precheck=clusters.check_clustering),
    "map": Task(specs.MapSpec, maps.draw_umap, "Drawing the UMAP map"),
    "shift": Task(specs.ShiftSpec, shift.compare, "Comparing corpora", precheck=shift.check_sides),
}


def task_of(spec: specs.Spec) -> tuple[str, Task]:
    return next((kind, task) for kind, task in TASKS.items() if type(spec) is task.spec)
