"""The public door. One folder holds one SQLite file, the caches and the saved models."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate

lazy import pandas as pd

from .analysis import clusters, maps, shift
from .augment import sets
from .corpora import deriving, fetching, importing
from .corpora.export import corpus_table, export
from .corpora.profile import profile
from .corpora.sample import add_samples
from .experiments import answers, comparing, explaining, grids, portable, predicting, scoring_files, training
from .experiments.hatecheck import hatecheck, stored_hatecheck
from .jobs import queue as job_queue
from .jobs.tasks import augment_and_flag
from .models.saved import Predictor
from .papers import reproducing
from .review import cards, decisions, previews, queues, risk
from .review.agreement import agreement, method_report
from .review.audit import audit
from .review.reported import report_texts
from .specs import Settings, Spec
from .store import backups, cache, cells
from .store import corpora as stored_corpora
from .store import decisions as log
from .store import rows as stored_rows
from .store import runs as stored_runs
from .store.database import Store, workspace_folder
from .store.decisions import Decision
from .store.rows import RowFilter
from .store.settings import change_settings, load_settings
from .text.lexicon import load_lexicon, save_lexicon
lazy from .charts.report_files import Result, write_report

__all__ = ["Decision", "RowFilter", "Workspace", "load_model"]

load_model = Predictor.load
"""An exported model, for use outside any workspace."""


def _method[**P, R](function: Callable[Concatenate[Store, P], R]) -> Callable[Concatenate[Workspace, P], R]:
    """A function of the store, as a method of the workspace."""

    @wraps(function)
    def method(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> R:
        for argument in (*args, *kwargs.values()):
            if isinstance(argument, Spec):
                workspace.guard(argument)
        return function(workspace.store, *args, **kwargs)

    return method


class Workspace:
    """Opens a workspace, making it if need be. A new one starts with the bundled sample.

    Methods that take a spec do the work before they return; `submit` does the same work as a background job.
    """

    def __init__(self, folder: str | Path | None = None, guard: Callable[[Spec], None] = lambda spec: None) -> None:
        """`guard` sees every spec first, and may refuse it."""
        self.folder, self.guard = workspace_folder(folder), guard
        self.store = Store(self.folder, on_create=add_samples)

    import_corpus = _method(importing.import_corpus)
    fetch = _method(fetching.fetch)
    derive = _method(deriving.derive)
    profile = _method(profile)
    export = _method(export)
    table = _method(corpus_table)
    corpora = _method(stored_corpora.list_corpora)
    corpus = _method(stored_corpora.get_corpus)
    dependants = _method(stored_corpora.dependants)
    rename_corpus = _method(stored_corpora.rename_corpus)
    delete_corpus = _method(stored_corpora.delete_corpus)
    set_guideline = _method(stored_corpora.set_guideline)
    set_aside = _method(importing.set_aside_rows)
    browse = _method(stored_rows.browse)
    rows_by_id = _method(stored_rows.rows_by_id)

    augment = _method(augment_and_flag)
    translate = _method(sets.translate)
    translate_text = _method(sets.translate_text)
    preview = _method(previews.preview)
    sweep = _method(previews.sweep)
    flag = _method(risk.flag_set)
    check_pairs = _method(risk.check_pairs)
    assess = _method(previews.assess)
    encoder_is_ready = _method(previews.encoder_is_ready)
    riskiest = _method(risk.riskiest)
    discard_risky = _method(risk.discard_risky)

    decide = _method(decisions.decide)
    undo = _method(log.undo)
    history = _method(log.history)
    recent_decisions = _method(log.recent)
    last_decision = _method(log.last_decision)
    audit = _method(audit)
    agreement = _method(agreement)
    method_report = _method(method_report)
    create_queue = _method(queues.create_queue)
    queue_names = _method(queues.queue_names)
    queue = _method(queues.get_queue)
    delete_queue = _method(queues.delete_queue)
    answer = _method(queues.answer)
    tally = _method(queues.tally)
    answer_rest = _method(queues.answer_rest)
    queue_corpus = _method(queues.queue_corpus)
    bring_back_skipped = _method(queues.bring_back_skipped)
    next_cards = _method(cards.next_cards)
    cards = _method(cards.cards)

    train = _method(training.train)
    curves_so_far = _method(training.curves_so_far)
    run = _method(stored_runs.get_run)
    run_names = _method(stored_runs.run_names)
    run_rows = _method(stored_runs.run_rows)
    run_predictions = _method(stored_runs.run_predictions)
    run_errors = _method(stored_runs.run_errors)
    delete_run = _method(stored_runs.delete_run)
    retraining = _method(comparing.retraining)
    compare_runs = _method(comparing.compare_runs)
    predict = _method(predicting.predict)
    warm_up = _method(explaining.warm_up)
    read = _method(explaining.read)
    explain = _method(explaining.explain)
    likeness = _method(explaining.likeness)
    predict_file = _method(scoring_files.predict_file)
    choose_threshold = _method(predicting.choose_threshold)
    told_the_share = _method(answers.told_the_share)
    report_texts = _method(report_texts)
    hatecheck = _method(hatecheck)
    stored_hatecheck = _method(stored_hatecheck)
    export_model = _method(portable.export_model)
    import_model = _method(portable.import_model)

    plan_grid = _method(grids.plan_grid)
    run_grid = _method(grids.run_grid)
    grid = _method(grids.get_grid)
    grid_names = _method(cells.grid_names)
    delete_grid = _method(cells.delete_grid)
    plan_reproduction = _method(reproducing.plan_reproduction)
    reproduce = _method(reproducing.reproduce)
    reproductions = _method(reproducing.reproductions)

    backup = _method(backups.backup)
    cache_sizes = _method(cache.cache_sizes)
    clear_cache = _method(cache.clear_cache)

    cluster = _method(clusters.cluster)
    stored_clustering = _method(clusters.stored_clustering)
    name_cluster = _method(clusters.name_cluster)
    assignments = _method(clusters.assignments)
    draw_umap = _method(maps.draw_umap)
    map_points = _method(clusters.map_points)
    run_sides = _method(shift.run_sides)
    compare_corpora = _method(shift.compare)

    check = _method(job_queue.check)
    submit = _method(job_queue.submit)
    job = _method(job_queue.get_job)
    jobs = _method(job_queue.list_jobs)
    wait = _method(job_queue.wait)
    cancel = _method(job_queue.cancel)
    resume = _method(job_queue.resume)
    dismiss = _method(job_queue.dismiss)

    def rows(self, corpus: str, splits: Sequence[str] = ()) -> pd.DataFrame:
        """A corpus's rows. `row` is the number by which a decision names one."""
        return stored_rows.load_rows(self.store, self.corpus(corpus), splits)

    def word_lists(self, language: str) -> dict[str, Any]:
        return load_lexicon(language, self.folder).as_lists()

    def set_word_lists(self, language: str, lists: dict[str, Any]) -> None:
        save_lexicon(language, self.folder, lists)

    def settings(self) -> Settings:
        return load_settings(self.folder)

    def change_settings(self, **changes: Any) -> None:
        self.guard(Settings(**changes))
        change_settings(self.folder, changes)

    def write_report(self, result: Result, out: str | Path) -> None:
        """A run, a grid or reproductions as a table, as LaTeX or as one HTML page, by the ending of `out`."""
        write_report(self.store, result, out)

    @classmethod
    def restore(cls, backup: str | Path, folder: str | Path | None = None) -> Workspace:
        """A backup as a new workspace."""
        backups.restore(Path(backup).expanduser(), workspace_folder(folder))
        return cls(folder)
