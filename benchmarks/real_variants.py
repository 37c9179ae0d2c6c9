"""How many of the broken labels among real variants the riskiest fifth holds.

The variants are those of the thesis's three methods, as published, on 800 balanced Spanish HatEval rows.
real_variants.json names, by their originals' ids, the ones read and those whose label broke. They are model-labelled,
and were read before their flags. The flags were tuned on `develop`; the figures are for `report`.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.common import open_workspace, report
from core import Workspace
from core.specs import AugmentSpec, DeriveSpec, FlagSpec

METHODS = {"dropout": 0.3, "synonym": 0.3, "backtranslation": None}


def variants(workspace: Workspace, method: str) -> pd.DataFrame:
    names, name = [corpus.name for corpus in workspace.corpora()], f"es-800 {method}"
    if "es-800" not in names:
        workspace.derive(DeriveSpec(name="es-800", sources="hateval-es", splits=["train"], size=800, balanced=True))
    if name not in names:
        settings = {"method": method, "rate": METHODS[method], "protect": False, "translator": "apertium"}
        workspace.augment(AugmentSpec(corpus="es-800", name=name, copies=1, flags=False, **settings))
    workspace.flag(FlagSpec(corpus=name))
    return workspace.rows(name).set_index("parent_id")


def main() -> None:
    labels = json.loads(Path(__file__).with_suffix(".json").read_text())[
        "develop" if "--develop" in sys.argv else "report"
    ]
    workspace, parts = open_workspace(), {}
    for method, broken in labels["broken"].items():
        rows = variants(workspace, method).loc[labels["read"].split()]
        parts[method] = rows.assign(broken=rows.index.isin(broken.split()))
    report(
        [
            {
                "method": method,
                "read": len(rows),
                "broken": rows["broken"].sum(),
                "in the riskiest fifth": rows.nlargest(len(rows) // 5, "risk")["broken"].sum(),
                "AUROC": roc_auc_score(rows["broken"], rows["risk"]) if rows["broken"].any() else None,
            }
            for method, rows in (parts | {"together": pd.concat(parts.values())}).items()
        ]
    )


if __name__ == "__main__":
    main()
