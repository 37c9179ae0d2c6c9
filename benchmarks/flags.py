"""How well the risk finds the edits in HateCheck that change the label, against cosine distance alone.

The flags' weights were chosen on the templates with even numbers (`--develop`). The figures are for the odd ones.
"""

import sys

import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.common import DATA, open_workspace, report
from core.base import silent
from core.models.encoder import Encoder
from core.review.flags import assess
from core.review.risk import build_pairs
from core.specs import default_encoder

FILES = {
    "en": "test_suite_cases.csv",
    "es": "hatecheck_cases_final_spanish.csv",
    "pt": "hatecheck_cases_final_portuguese.csv",
    "ar": "hatecheck_cases_final_arabic.csv",
    "hi": "hatecheck_cases_final_hindi.csv",
    "zh": "hatecheck_cases_final_mandarin.csv",
}


def edits(language: str, develop: bool) -> pd.DataFrame:
    cases = pd.read_csv(DATA / "hatecheck" / FILES[language])
    cases["number"] = (
        cases["case_id"] if language == "en" else cases["mhc_case_id"].str.extract(r"(\d+)")[0].astype(int)
    )
    pairs = cases.merge(cases, left_on="ref_case_id", right_on="number", suffixes=("", "_of"))
    pairs = pairs[(pairs["templ_id_of"] % 2 == 0) == develop]
    columns = {"test_case_of": "original", "test_case": "variant", "label_gold_of": "label"}
    return pairs.rename(columns=columns).assign(language=language, broken=pairs["label_gold"] != pairs["label_gold_of"])


def main() -> None:
    store, lines = open_workspace().store, []
    encoder = Encoder(default_encoder(), store.cache_folder)
    for language in FILES:
        pairs = edits(language, "--develop" in sys.argv)
        risk = [assess(pair).risk for pair in build_pairs(store, pairs, encoder, None, silent)]
        before, after = (encoder.sentence_vectors(pairs[side].str.strip().tolist()) for side in ("original", "variant"))
        cosine = roc_auc_score(pairs["broken"], -(before * after).sum(axis=1))
        lines.append(
            {
                "language": language,
                "pairs": len(pairs),
                "AUROC of the risk": roc_auc_score(pairs["broken"], risk),
                "of cosine distance": cosine,
            }
        )
    report(lines)


if __name__ == "__main__":
    main()
