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
    "restore": Feature("restore backup.zip restored", lambda w: Workspace.restore("backup.zip", "restored")),
    "import a model": Feature(
        "import-model out.zip --name guest",
        lambda w: w.import_model(s.ImportModelSpec(model_folder="out.zip", name="guest")),
    ),
    "retrain an SVM": Feature("retrain svm", lambda w: w.compare_runs("svm", w.train(w.retraining("svm")).name)),
    "fetch": Feature("fetch hatecheck_es", lambda w: w.fetch(s.FetchSpec(name="hatecheck_es"))),
    "hatecheck": Feature(
        "hatecheck run --language es", lambda w: w.hatecheck(s.HateCheckSpec(run="run", language="es"))
    ),
    "synonyms": Feature(
        "augment rows --method synonym --copies 1 --name synonyms --no-flags",
        lambda w: w.augment(s.AugmentSpec(corpus="rows", name="synonyms", method="synonym", copies=1, flags=False)),
    ),
    "translate a split": Feature(
        "translate rows --name spanish --to es --split test --translator apertium",
        lambda w: w.translate(
            s.TranslateSpec(corpus="rows", name="spanish", target="es", splits=["test"], translator="apertium")
        ),
    ),
    "check pairs": Feature(
        "check-pairs pairs.csv out.csv --language en",
        lambda w: w.check_pairs(s.PairsSpec(source="pairs.csv", out="out.csv", language="en")),
    ),
    "cluster with UMAP": Feature(
        "cluster rows -k 9 --umap",
        lambda w: w.draw_umap(s.MapSpec(map=w.cluster(s.ClusterSpec(corpora="rows", k=9)).map)),
    ),
    "reproduce a line": Feature(
        "reproduce axel-2 --line 'Base_SVM, EN' --column paper --corpus hateval-en=rows",
        lambda w: w.reproduce(
            s.ReproduceSpec(tables="axel-2", lines="Base_SVM, EN", columns=["paper"], corpora={"hateval-en": "rows"})
        ),
    ),
    "train a head": Feature(
        "train --name head --train rows --model axel --encoder tiny --epochs 1",
        lambda w: w.train(s.TrainSpec(name="head", train="rows", model="axel", encoder="tiny", head={"epochs": 1})),
    ),
    "fine-tune": Feature(
        "train --name tuned --train rows --model finetune --encoder tiny --epochs 1",
        lambda w: w.train(
            s.TrainSpec(name="tuned", train="rows", model="finetune", encoder="tiny", tuning={"epochs": 1})
        ),
    ),
    "clear caches": Feature(
        "cache --clear states --clear translations", lambda w: (w.clear_cache("states"), w.clear_cache("translations"))
    ),
}

if __name__ == "__main__":
    print(seconds(FEATURES[sys.argv[1]].call, Workspace("."))[0])
