"""How many runs there are to do, and roughly how long they take on two cores."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..base import counted, duration
from ..models import hub
from ..models.encoder import Encoder
from ..registry import INSTRUCTED_ENCODER, MODELS
from ..specs import RunSpec
from ..store.cells import get_cell
from ..store.corpora import Corpus, get_corpus
from ..store.database import Store
from ..store.rows import RowFilter, find_rows, rows_by_id
from ..text.cleaning import clean

_TEXTS_A_SECOND = {"means": 180, "tokens": 90}
_TRANSLATED_A_SECOND = 200
_SECONDS_A_SEED = 0.3
_USUAL_EPOCHS = 10
_PROBED_ROWS = 20


@dataclass(frozen=True)
class Plan:
    runs: int
    finished: int
    fits: int
    """The runs that are left, times their seeds."""
    seconds: float

    @property
    def summary(self) -> str:
        if not self.runs:
            return "There is no run to do."
        if self.finished == self.runs:
            return f"{counted(self.runs, 'run')}, all finished already."
        finished = f", {self.finished:,} of them finished already" if self.finished else ""
        return (
            f"{counted(self.runs, 'run')}{finished}: {counted(self.fits, 'fit')} with the seeds, "
            f"in very roughly {duration(self.seconds)} on two cores."
        )


def plan_cells(store: Store, cells: Mapping[str, RunSpec]) -> Plan:
    left = [spec for key, spec in cells.items() if not get_cell(store, key)]
    seconds, to_encode, uncached = 0.0, dict[tuple[str, ...], float](), dict[tuple[str, ...], float]()
    for spec in left:
        sources = [get_corpus(store, name) for name in spec.train]
        targets = [get_corpus(store, name) for name in spec.test] or sources
        seconds += _own_seconds(spec, sources, targets)
        reads = MODELS[spec.model].reads
        for corpus, side, rows in _rows_read(spec, sources, targets) if _encodes(spec) else ():
            if (place := (corpus.name, side, spec.encoder_name, spec.cleaning, reads)) not in uncached:
                uncached[place] = _uncached_share(store, corpus, spec)
            to_encode[place] = max(to_encode.get(place, 0), uncached[place] * rows / _texts_a_second(spec))
    fits = sum(spec.seed_count for spec in left)
    return Plan(len(cells), len(cells) - len(left), fits, seconds + sum(to_encode.values()))


def _own_seconds(spec: RunSpec, sources: list[Corpus], targets: list[Corpus]) -> float:
    """For all but encoding the corpora, which runs share."""
    kind, seeds = MODELS[spec.model], spec.seed_count
    originals = 0 if spec.shots_only else spec.size or sum(corpus.size("train") for corpus in sources)
    variants = max(0, (spec.final_size or 2 * originals) - originals) if spec.augment else 0
    shots = sum(spec.shots or corpus.size("train") * spec.shot_percent / 100 for corpus in targets)
    source_fits = seeds if kind.random or spec.size or spec.redeal or spec.augment else 1
    fitting = kind.cost * _epochs(spec) * (seeds * shots + source_fits * (originals + variants))
    translated = originals * bool(spec.translate) + variants * (spec.augment == "backtranslation")
    new_texts = variants * seeds / 2 + originals * bool(spec.translate)
    encoding = new_texts / _texts_a_second(spec) if _encodes(spec) else 0
    return _SECONDS_A_SEED * seeds + fitting + translated / _TRANSLATED_A_SECOND + encoding


def _epochs(spec: RunSpec) -> int:
    match MODELS[spec.model].settings:
        case "head":
            return min(spec.head.epochs, _USUAL_EPOCHS)
        case "tuning":
            return min(spec.tuning.epochs, _USUAL_EPOCHS) if spec.tuning.patience else spec.tuning.epochs
    return 1


def _texts_a_second(spec: RunSpec) -> float:
    return _TEXTS_A_SECOND[MODELS[spec.model].reads] / (4 if spec.encoder_name == INSTRUCTED_ENCODER else 1)


def _encodes(spec: RunSpec) -> bool:
    return MODELS[spec.model].uses_encoder and spec.model != "finetune"


def _rows_read(spec: RunSpec, sources: list[Corpus], targets: list[Corpus]) -> Iterator[tuple[Corpus, str, int]]:
    for corpus in sources:
        there = corpus.size(None if spec.redeal else "train")
        yield corpus, "train", min(there, (spec.size or there) * spec.seed_count)
    for corpus in targets:
        yield corpus, "test", spec.redeal * spec.seed_count if spec.redeal else corpus.size(spec.test_split)


def _uncached_share(store: Store, corpus: Corpus, spec: RunSpec) -> float:
    """Judged by a corpus's first rows."""
    if MODELS[spec.model].reads != "means" or not hub.local_folder(spec.encoder_name):
        return 1.0
    rows = rows_by_id(store, find_rows(store, corpus, RowFilter(), _PROBED_ROWS)[0])
    texts = clean(rows["text"], rows["language"], spec.cleaning, spec.abbreviations)
    encoder = Encoder(spec.encoder_name, store.cache_folder, instruction=MODELS[spec.model].instruction)
    return len(encoder.missing(texts)) / max(1, len(texts))
