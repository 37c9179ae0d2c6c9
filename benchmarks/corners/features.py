"""The features as commands and as Python calls, in an order in which each finds what it needs.

Run as a module with a feature's name, it times that call in the workspace of the current folder.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.common import seconds
from core import Workspace
from core import specs as s


@dataclass(frozen=True)
class Feature:
    command: str
    call: Callable[[Workspace], object]


TEXT = "They should all be sent back where they came from"
FEATURES = {
    "list": Feature("list", lambda w: (w.corpora(), w.run_names(), w.queue_names())),
    "jobs": Feature("jobs", lambda w: w.jobs()),
    "cache": Feature("cache", lambda w: w.cache_sizes()),
    "import": Feature(
        "import rows.csv --name again --language en",
        lambda w: w.import_corpus(s.ImportSpec(source="rows.csv", name="again", language="en")),
    ),
    "rename": Feature("rename again other", lambda w: w.rename_corpus("again", "other")),
    "delete": Feature("delete other --yes", lambda w: w.delete_corpus("other")),
    "profile": Feature("profile rows", lambda w: w.profile(s.ProfileSpec(corpus="rows"))),
    "derive": Feature(
        "derive rows --name dealt --resplit 8/1/1",
        lambda w: w.derive(s.DeriveSpec(name="dealt", sources="rows", resplit=(8, 1, 1))),
    ),
    "export": Feature("export rows out.csv", lambda w: w.export(s.ExportSpec(corpus="rows", out="out.csv"))),
    "export a workbook": Feature(
        "export rows out.xlsx", lambda w: w.export(s.ExportSpec(corpus="rows", out="out.xlsx"))
    ),
    "augment": Feature(
        "augment rows --method dropout --copies 1 --name more --no-flags",
        lambda w: w.augment(s.AugmentSpec(corpus="rows", name="more", copies=1, flags=False)),
    ),
    "flag": Feature("flag variants", lambda w: w.flag(s.FlagSpec(corpus="variants"))),
    "queue": Feature(
        "queue search --corpus variants --name all",
        lambda w: w.create_queue(s.QueueSpec(name="all", kind="search", corpus="variants")),
    ),
    "audit": Feature("audit rows out.csv", lambda w: w.audit(s.AuditSpec(corpus="rows", out="out.csv"))),
    "agreement": Feature("agreement rows", lambda w: w.agreement("rows")),
    "train": Feature("train --name run --train rows", lambda w: w.train(s.TrainSpec(name="run", train="rows"))),
    "train an SVM": Feature(
        "train --name svm --train rows --model svm",
        lambda w: w.train(s.TrainSpec(name="svm", train="rows", model="svm")),
    ),
    "results": Feature("results run", lambda w: w.run("run")),
    "report": Feature("results run --out out.html", lambda w: w.write_report(w.run("run"), "out.html")),
    "compare": Feature("compare svm run", lambda w: w.compare_runs("svm", "run")),
    "grid": Feature(
        "grid --name sizes --train rows --seeds 2 --vary size=50,100",
        lambda w: w.run_grid(s.GridSpec(name="sizes", base=s.RunSpec(train="rows", seeds=2), vary={"size": [50, 100]})),
    ),
    "predict": Feature(
        "predict run rows.csv out.csv",
        lambda w: w.predict_file(s.PredictSpec(run="run", source="rows.csv", out="out.csv")),
    ),
    "explain": Feature(
        f"explain run '{TEXT}'",
        lambda w: (w.explain("run", TEXT, "en", w.read("run", TEXT).prediction), w.likeness("run", TEXT, "en")),
    ),
    "threshold": Feature(
        "threshold run --recall 0.8", lambda w: w.choose_threshold(s.ThresholdSpec(run="run", recall=0.8))
    ),
    "export a model": Feature(
        "export-model run out.zip", lambda w: w.export_model(s.ExportModelSpec(run="run", out="out.zip"))
    ),
    "cluster words": Feature("cluster rows -k 8", lambda w: w.cluster(s.ClusterSpec(corpora="rows", k=8))),
    "cluster embeddings": Feature(
        "cluster rows -k 8 --features embedding",
        lambda w: w.cluster(s.ClusterSpec(corpora="rows", k=8, features="embedding")),
    ),
    "shift": Feature(
        "shift rows:train rows:test", lambda w: w.compare_corpora(s.ShiftSpec(sides=["rows:train", "rows:test"]))
    ),
    "backup": Feature("backup backup.zip", lambda w: w.backup(s.BackupSpec(out="backup.zip"))),
}

if __name__ == "__main__":
    print(seconds(FEATURES[sys.argv[1]].call, Workspace("."))[0])
