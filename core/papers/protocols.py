"""From a published line to our run of it, with every way in which that departs from the paper."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..base import HateLensError, Progress, counted
from ..corpora.writing import replacing
from ..experiments.rows import Shelf
from ..models import hub
from ..models.encoder import Encoder
from ..registry import MASKED_MODEL, MODELS, MULTILINGUAL_BERT, TRANSLATORS
from ..specs import ReproduceSpec, RunSpec, TranslatorSpec
from ..store.database import Store
from ..text.cleaning import clean
from ..text.tokens import words
from .published import PublishedLine, PublishedTable
from .sources import THESIS_ROWS, Sources

_XLM = "FacebookAI/xlm-mlm-tlm-xnli15-1024"
_THESIS_CORPORA = ("hateval-en-pool", "hateval-es", "lhsab-pool", "ibrohim-pool", "fortuna-pool", "waseem", "founta")
_THESIS_TEST_ROWS = 400
_OF_THE_MODEL = ("model", "encoder", "head", "tuning", "vectors")
_QUICK_TEXTS = 4_000
_QUICK_LSTM_EPOCHS = 6
_WIDTH = 300


class Protocols:
    """With `make` off, nothing is derived or downloaded, and the specs serve only to estimate."""

    def __init__(self, store: Store, spec: ReproduceSpec, progress: Progress, *, make: bool) -> None:
        self._store, self._spec, self._progress, self._make = store, spec, progress, make
        self._shelf, self._quick = Shelf(store), spec.scale == "quick"
        self.sources = Sources(store, spec.corpora)

    def name(self, role: str) -> str:
        return self.sources.corpus(role, make=self._make).name

    def run(self, table: PublishedTable, line: PublishedLine, column: str) -> tuple[RunSpec, list[str]]:
        """A line that is scored `on` a corpus shares its run with the thesis's other tests of that model."""
        given = dict(line.settings)
        present = [role for role in _THESIS_CORPORA if not self.sources.lacking(role)]
        tests = present if given.pop("on", None) else [given["test"]] if "test" in given else []
        settings = {name: value for name, value in given.items() if name not in _OF_THE_MODEL}
        settings |= {"train": self.name(given["train"]), "test": list(map(self.name, tests))}
        remarks = []
        if given.get("translate") or given.get("augment") == "backtranslation":
            settings |= self._spec.model_dump(include=set(TranslatorSpec.model_fields))
            remarks.append(f"The translator is {TRANSLATORS[self._spec.translator].title}.")
        if table.paper == "axel":
            settings["keep_overlap"] = True
        else:
            settings |= self._thesis_sample(given, tests, remarks)
        if column == "default":
            return RunSpec(**settings, encoder=self._spec.encoder, seeds=self._spec.seeds), remarks
        spec = RunSpec(**settings, cleaning=table.paper, seeds=self._spec.seeds or (1 if self._quick else 10))
        spec = self._thesis_model(spec, given) if table.paper == "thesis" else self._axel_model(spec, given)
        return spec, [*remarks, *self._departures(spec, given)]

    def _thesis_sample(self, given: dict[str, Any], tests: list[str], remarks: list[str]) -> dict[str, Any]:
        """As many rows as the thesis has or, from a smaller corpus, as many as there are."""
        source, *targets = (self._distinct(role) for role in (given["train"], *tests))
        tested = min(_THESIS_TEST_ROWS, source // 8 * 2, *(rows // 4 * 2 for rows in targets))
        held = tested * (2 if given.get("test_split") == "dev" else 1)
        size = min(wanted := given.get("size", THESIS_ROWS), int(0.98 * (source - held)) // 2 * 2)
        remarks.append(f"Each seed draws its own balanced training rows, and {tested:,} balanced rows to score.")
        if size < wanted:
            remarks.append(f"{self.name(given['train'])} has {size:,} balanced rows to train on, not {wanted:,}.")
        return {"redeal": tested, "size": size, "balanced": True}

    def _distinct(self, role: str) -> int:
        """The size of the largest balanced sample without duplicates."""
        rows = self._shelf.rows(self.sources.corpus(role, make=self._make), None)
        return 2 * int(rows.drop_duplicates("key")["label"].value_counts().min())

    def _thesis_model(self, spec: RunSpec, given: dict[str, Any]) -> RunSpec:
        quick = min(30, max(1, _QUICK_TEXTS // (spec.final_size or spec.size or 1)))
        tuning = given.get("tuning", {}) | {
            "epochs": self._spec.epochs or (quick if self._quick else 30),
            "patience": 0,
        }
        return spec.changed(model="finetune", encoder=self._spec.paper_encoder or MULTILINGUAL_BERT, tuning=tuning)

    def _axel_model(self, spec: RunSpec, given: dict[str, Any]) -> RunSpec:
        epochs = self._spec.epochs or (_QUICK_LSTM_EPOCHS if self._quick and "lstm" in given["model"] else 30)
        changes = {"model": given["model"], "head": given.get("head", {}) | {"epochs": epochs}}
        if "vectors" in given:
            changes["vectors"] = self._spec.vectors.get(given["vectors"]) or str(self._derived_vectors)
        if "encoder" in given:
            changes["encoder"] = self._spec.paper_encoder or (
                self._xlm if given["encoder"] == "xlm" else MULTILINGUAL_BERT
            )
        return spec.changed(**changes)

    def _departures(self, spec: RunSpec, given: dict[str, Any]) -> Iterator[str]:
        kind, published = MODELS[spec.model], _XLM if given.get("encoder") == "xlm" else MULTILINGUAL_BERT
        if kind.uses_encoder and spec.encoder != published:
            yield f"{spec.encoder} stands in for {published}."
        if "vectors" in given and given["vectors"] not in self._spec.vectors:
            yield "Word vectors derived from the default encoder stand in for the published ones."
        if kind.settings == "head":
            yield "Heads read standardised inputs, and stop early on a tenth of the training rows."
            if spec.head.epochs < 30:
                yield f"{kind.title} trains for at most {counted(spec.head.epochs, 'epoch')}."
        if kind.settings == "tuning":
            yield "Fine-tuning classifies the mean token state, in batches of 32, with a rate that rises and falls."
            if (spec.tuning.epochs, spec.seed_count) != (30, 10):
                rows, done = counted(spec.final_size or spec.size or 0, "row"), counted(spec.tuning.epochs, "epoch")
                yield f"Fine-tuning on {rows} has {done} and {counted(spec.seed_count, 'seed')}, not 30 and 10."

    @cached_property
    def _xlm(self) -> str:
        if self._quick or not self._make:
            return MASKED_MODEL
        try:
            hub.model_folder(_XLM, self._progress)
        except HateLensError:
            return MASKED_MODEL
        return _XLM

    @cached_property
    def _derived_vectors(self) -> Path:
        """The encoder's vector for each word of HatEval's training rows, cut to its principal components."""
        corpora = [self.sources.found[role] for role in ("hateval-en", "hateval-es") if role in self.sources.found]
        path = self._store.cache_folder / "downloads" / f"derived-{'-'.join(str(one.id) for one in corpora)}.vec"
        if self._make and not path.exists():
            from sklearn.decomposition import PCA

            frames = (self._shelf.rows(corpus, "train") for corpus in corpora)
            texts = (text for rows in frames for text in clean(rows["text"], rows["language"], "axel"))
            known = list(dict.fromkeys(word for text in texts for word in words(text)))
            vectors = Encoder(self._spec.encoder, self._store.cache_folder, self._progress).sentence_vectors(known)
            reduced = PCA(min(_WIDTH, *vectors.shape), random_state=0).fit_transform(vectors)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                np.savetxt(
                    draft,
                    np.column_stack([np.array(known, object), reduced]),
                    ["%s"] + ["%.4f"] * len(reduced.T),
                    encoding="utf-8",
                )
        return path
