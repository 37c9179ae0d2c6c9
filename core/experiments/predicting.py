"""Labelling new texts with a run's saved model."""

from collections.abc import Sequence

import pandas as pd

from ..base import Progress, silent
from ..corpora.columns import text_column
from ..corpora.export import Written
from ..corpora.reading import read_table
from ..corpora.table import MAX_TEXT_LENGTH
from ..corpora.writing import check_output, with_results, write_table
from ..models.encoder import Encoder
from ..models.saved import Predictor, load_predictor
from ..specs import PredictSpec
from ..store.database import Store
from ..store.runs import get_run
from ..text.languages import detect_language

_CHUNK = 2_000


def predict(store: Store, run: str, texts: str | Sequence[str], language: str | None = None) -> pd.DataFrame:
    """Each text's `language` (detected unless given), its `prediction`, and a `p_LABEL` column for each label."""
    model = load_predictor(get_run(store, run).model_folder, store.cache_folder)
    return model.predict([texts] if isinstance(texts, str) else list(texts), language)


def warm_up(store: Store, run: str) -> None:
    """Load all that a run's first prediction would wait for."""
    recipe = load_predictor(get_run(store, run).model_folder, store.cache_folder).recipe
    detect_language("warm")
    if recipe.encoder:
        Encoder(recipe.encoder, store.cache_folder, revision=recipe.encoder_revision).load()


def predict_file(store: Store, spec: PredictSpec, progress: Progress = silent) -> Written:
    """Write every row of a file, in order, with its prediction. One that cannot be read gets the reason."""
    path, folder = check_output(spec.out), get_run(store, spec.run).model_folder
    table = read_table(spec)
    texts = [
        text if len(text) <= MAX_TEXT_LENGTH else "" for text in table.cells[text_column(table, spec.text)].tolist()
    ]
    done = 0

    def report(step: str, share: float) -> None:
        if step.startswith("Encoding"):
            step, share = "Predicting", (done + share * min(_CHUNK, len(texts) - done)) / len(texts)
        progress(step, share)

    model, parts = Predictor.load(folder, store.cache_folder, report), []
    for done in range(0, len(texts), _CHUNK):
        progress("Predicting", done / len(texts))
        parts.append(model.predict(texts[done : done + _CHUNK], spec.language))
    results = with_results(table, pd.concat(parts).drop(columns="language"))
    write_table(results, path)
    return Written(str(path), len(results))
