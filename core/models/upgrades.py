"""Reading models that earlier releases saved. Each step turns one format into the next, in memory."""

from typing import Any

import numpy as np

from .protocol import Array, State, nested


def upgraded(description: dict[str, Any], arrays: dict[str, Array]) -> State:
    state = description["state"], arrays
    if description["format"] == 1:
        state = _from_first(description["recipe"]["model"], *state)
    if description["format"] <= 4 and description["recipe"]["model"] == "best":
        second = state[0].pop("second encoder", None)  # Only format 4 has one.
        state[0]["encoders"] = {"second": second} if second else {}
    return state


def _from_first(model: str, values: dict[str, Any], arrays: dict[str, Array]) -> State:
    """Format 1 lists n-grams as strings, and has the default model's two fits in one set of arrays."""
    from .ngrams import character_hashes, word_hashes

    if model == "svm":
        order = np.argsort(terms := word_hashes(values["terms"]))
        return {}, arrays | {"terms": terms[order], **{name: arrays[name][order] for name in ("idf", "coefficients")}}
    if model != "default":
        return values, arrays
    terms, lengths = np.empty(len(values["terms"]), np.uint64), np.array([len(term) for term in values["terms"]])
    for size in range(2, 6):
        chosen = [term for term in values["terms"] if len(term) == size]
        terms[lengths == size] = character_hashes(chosen, range(size, size + 1))[1]
    order, fits = np.argsort(terms), dict[str, State]()
    for name in ("within", "across"):
        own = {"basis": arrays["basis"], "coefficients": arrays[name], "calibration": arrays[f"{name}_calibration"]}
        fits[name] = {"sharpness": 1.0, "ngrams": []}, own | {"constant": np.zeros(1, np.float32)}
    fits["within"][0]["ngrams"] = ["characters"]
    ngrams = {"characters terms": terms, "characters idf": arrays["idf"], "characters": arrays["within_ngrams"]}
    fits["within"][1].update({name: array[order] for name, array in ngrams.items()})
    space = {"mean": arrays["mean"], "scale": arrays["scale"], "directions": np.empty((len(arrays["mean"]), 0))}
    return nested(fits | {"space": ({"languages": values["languages"]}, space)})
