"""Tables 4.10 to 4.14 of Rodriguez & Saynova (2020), beside the published values.

As in the thesis, each corpus gives a balanced sample of 3,600 training rows or as many as it can. Founta's abusive
and spam rows are left out.
"""

from benchmarks.common import DATA, open_workspace, report
from core.specs import ClusterSpec, DeriveSpec, ImportSpec, ShiftSpec

ENGLISH = ["hateval-en balanced", "waseem balanced", "founta balanced"]
PUBLISHED = [  # Purity and inverse purity with TF-IDF, then with WordPiece counts.
    ("4.10", ENGLISH[:1], "label", 2, (0.52, 0.83), (0.55, 0.90)),
    ("4.10", ENGLISH[:1], "label", 4, (0.68, 0.61), (0.55, 0.68)),
    ("4.11", ["hateval-es balanced"], "label", 2, (0.58, 0.87), (0.50, 0.81)),
    ("4.11", ["hateval-es balanced"], "label", 4, (0.58, 0.34), (0.51, 0.71)),
    ("4.12", ENGLISH, "corpus", 3, (0.53, 0.72), (0.41, 0.68)),
    ("4.13", ENGLISH, "label", 2, (0.53, 0.87), (0.50, 0.72)),
]


def main() -> None:
    workspace, lines = open_workspace(), []
    if "founta balanced" not in [corpus.name for corpus in workspace.corpora()]:
        source = DATA / "waseem" / "twitter_parsed_dataset.csv"
        workspace.import_corpus(ImportSpec(source=source, name="waseem", language="en", preset="waseem", split="train"))
        for file, split in (("test.csv", "train"), ("validate.csv", "dev")):
            settings = {"preset": "founta", "drop": ["abusive", "spam"], "split": split}
            workspace.import_corpus(ImportSpec(source=DATA / "founta" / file, name="founta", language="en", **settings))
        for name in ("hateval-en", "hateval-es", "waseem", "founta"):
            splits = ["train", "dev"] if name == "founta" else ["train"]
            size = min(3600, 2 * sum(workspace.corpus(name).counts[split]["hate"] for split in splits))
            spec = DeriveSpec(name=f"{name} balanced", sources=name, splits=splits, resplit=(1, 0, 0))
            workspace.derive(spec.changed(size=size, balanced=True))
    for table, corpora, against, k, *published in PUBLISHED:
        for features, (purity, inverse) in zip(("tfidf", "wordpiece"), published, strict=True):
            found = workspace.cluster(ClusterSpec(corpora=corpora, k=k, features=features, against=against))
            lines.append(
                {
                    "table": table,
                    "features": features,
                    "rows": found.rows,
                    **dict(list(found.line.items())[:3]),
                    "published": f"{purity:.2f}, {inverse:.2f}",
                    "largest cluster": f"{found.clusters[0].size / found.rows:.0%}",
                }
            )
    report(lines)
    shift = workspace.compare_corpora(ShiftSpec(sides=ENGLISH))
    print(f"Table 4.14. {shift.summary} Published, with mBERT fine-tuned: 89.8% ± 0.7%.")
    report(shift.confusion_lines)


if __name__ == "__main__":
    main()
