"""The default model: kernel ridge regression over a frozen encoder, with n-grams within a language."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from .calibration import probabilities
from .kernel_fit import KernelFit, Shape, Space, ordinary_texts
from .protocol import Array, Setting, State, TrainingSet, nested, unnested

_BLOCK = 2_000


class KernelModel:
    """Keeps several fits in one space.

    `within` adds n-grams, and serves the languages of the training rows. `across` uses the encoder alone and serves
    all others. It takes the classes as equally likely, because the training rows say nothing about the share of hate
    in another language. Few-shot rows are not mixed in: for each of their languages, one more fit learns what the
    others get wrong on them. So a handful can only nudge the answer, and thousands take over.
    """

    within = Shape(2.0, 0.5, {"characters": 0.2, "word pairs": 0.2}, caution=0.9, telling=True)
    across = Shape(2.0, 1.0, {"word pairs": 1.0}, decoy=True)
    shots = Shape(2.0, 1.0, {"characters": 0.4, "word pairs": 0.2}, constant=0.2)
    ignores_language = True

    def __init__(self, setting: Setting) -> None:
        self._encoder, self._memory = setting.encoder(), setting.memory
        self._fits: dict[str, KernelFit] = {}
        self._source: TrainingSet | None = None
        self._corrections: dict[str, KernelFit] = {}

    def fit(self, rows: TrainingSet) -> Self:
        first_shot = len(rows.texts) - rows.shots
        self._source = source = rows.part(np.arange(first_shot))
        if self._memory.get("source") != (key := source.digest()):
            self._memory.update(source=key, fits={})
            self._memory["space"] = Space.of(self._encoder, source.texts, ignore_language=self.ignores_language)
        self._space, self._fits = self._memory["space"], self._memory["fits"]
        self._languages = sorted(set(source.languages))
        spoken = np.array(rows.languages[first_shot:])
        for language in np.unique(spoken).tolist():
            shots = rows.part(first_shot + np.flatnonzero(spoken == language))
            shots = replace(shots, weights=np.ones(len(shots.texts)))
            vectors = self._space.place(self._encoder.encode(shots.texts))
            so_far = self._fit_for(language).scores(vectors, shots.texts)
            self._corrections[language] = KernelFit.of(self.shots, vectors, shots, so_far)
        return self

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        self._encoder.prepare(texts)
        spoken, parts, order = np.array(languages), [], []
        own = [*self._languages, *self._corrections]
        spoken[~np.isin(spoken, own)] = ""
        for language in np.unique(spoken).tolist():
            fit, members = self._fit_for(language), np.flatnonzero(spoken == language)
            for block in np.array_split(members, len(members) // _BLOCK + 1):
                chosen = [texts[i] for i in block.tolist()]
                vectors = self._space.place(self._encoder.encode(chosen))
                scores = fit.scores(vectors, chosen)
                if language in self._corrections:
                    scores += self._corrections[language].scores(vectors, chosen)
                parts.append(probabilities(scores, fit.calibration))
                order.append(block)
        return np.asarray(np.concatenate(parts)[np.argsort(np.concatenate(order))])

    def state(self) -> State:
        parts = {name: self._fit(name).state() for name in ("within", "across")}
        del parts["across"][1]["basis"]  # The same as the other's.
        parts |= {f"shots {language}": fit.state() for language, fit in self._corrections.items()}
        return nested(parts | {"space": ({"languages": self._languages}, self._space.arrays)})

    def restore(self, state: State) -> Self:
        parts = unnested(state)
        values, arrays = parts.pop("space")
        self._languages, self._space = values["languages"], Space(arrays)
        parts["across"][1]["basis"] = parts["within"][1]["basis"]
        for name, part in parts.items():
            place = self._corrections if name.startswith("shots ") else self._fits
            place[name.removeprefix("shots ")] = KernelFit(*part)
        return self

    def _fit_for(self, language: str) -> KernelFit:
        return self._fit("within" if language in self._languages else "across")

    def _fit(self, name: str) -> KernelFit:
        """Made on first use, since many experiments ask only one of the two."""
        if name not in self._fits:
            assert self._source
            vectors = self._space.place(self._encoder.encode(self._source.texts))
            self._fits[name] = KernelFit.of(getattr(self, name), vectors, self._source, knows_shares=name == "within")
            if self.ignores_language:
                ordinary = self._space.place(self._encoder.encode(ordinary_texts()))
                self._fits[name].straighten(ordinary, ordinary_texts(), vectors, self._source.groups)
        return self._fits[name]


class SmoothModel(KernelModel):
    """For second opinions on labels, where a fit should not follow single rows."""

    within = Shape(1.0, 0.5, {"characters": 0.5})
    across = Shape(1.0, 0.5, {})
    ignores_language = False

    @property
    def held_out(self) -> Array:
        """Each training row's probabilities from a fit that saw nothing of its group."""
        fit = self._fit("within")
        return probabilities(fit.held_out, fit.calibration)
