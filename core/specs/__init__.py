"""What to do, as validated values. A page, a command and a notebook all hand the workspace the same spec."""

from .analysis import ClusterSpec, MapSpec, ShiftSpec
from .common import Language, Spec, checked_name, default_encoder, tagged_file
from .corpora import DeriveSpec, ExportSpec, FetchSpec, ImportSpec, ProfileSpec, ReadSpec
from .predictions import AnswerSpec, ExportModelSpec, HateCheckSpec, ImportModelSpec, PredictSpec, ThresholdSpec
from .runs import FirstRunSpec, GridSpec, HeadSpec, ModelSpec, ReproduceSpec, RunSpec, TrainSpec, TuningSpec
from .upkeep import BackupSpec, DownloadSpec, Settings
from .variants import (
    AuditSpec,
    AugmentSpec,
    BulkSpec,
    FlagSpec,
    MethodSpec,
    PairsSpec,
    QueueSpec,
    SweepSpec,
    TranslateSpec,
    TranslatorSpec,
)

__all__ = [
    "AnswerSpec",
    "AuditSpec",
    "AugmentSpec",
    "BackupSpec",
    "BulkSpec",
    "ClusterSpec",
    "DeriveSpec",
    "DownloadSpec",
    "ExportModelSpec",
    "ExportSpec",
    "FetchSpec",
    "FirstRunSpec",
    "FlagSpec",
    "GridSpec",
    "HateCheckSpec",
    "HeadSpec",
    "ImportModelSpec",
    "ImportSpec",
    "Language",
    "MapSpec",
    "MethodSpec",
    "ModelSpec",
    "PairsSpec",
    "PredictSpec",
    "ProfileSpec",
    "QueueSpec",
    "ReadSpec",
    "ReproduceSpec",
    "RunSpec",
    "Settings",
    "ShiftSpec",
    "Spec",
    "SweepSpec",
    "ThresholdSpec",
    "TrainSpec",
    "TranslateSpec",
    "TranslatorSpec",
    "TuningSpec",
    "checked_name",
    "default_encoder",
    "tagged_file",
]
