"""Turning held-out scores into probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from .protocol import Array

_BEND_PENALTY = 0.5  # So that a few hundred rows bend little.


def calibrate(scores: Array, labels: Array, weights: Array, *, offsets: bool) -> Array:
    """Fit a slope by likelihood and, if asked, for each class an offset and a further slope for scores above zero,
    since a model is often surer of one label than of another.

    Slopes stay positive, so calibration never turns a model's answers round. Targets are smoothed as
    Platt (1999) proposed, so a few separable rows do not give certainty.
    """
    classes = scores.shape[1]
    counts = np.bincount(labels, minlength=classes)
    doubt = 1 / (counts[labels] + 2)
    targets = np.repeat((doubt / (classes - 1))[:, None], classes, axis=1)
    targets[np.arange(len(labels)), labels] = 1 - doubt
    shares, penalty = (weights / weights.sum())[:, None], _BEND_PENALTY / len(labels)

    def loss(parameters: Array) -> tuple[float, Array]:
        logs, bends = log_softmax(_logits(scores, parameters), axis=1), parameters[1 + classes :]
        error = shares * (np.exp(logs) - targets)
        by_bends = (error * scores.clip(min=0)).sum(axis=0)[: len(bends)] + penalty * bends
        gradient = np.array([(error * scores).sum(), *error.sum(axis=0), *by_bends])
        return float(penalty * bends @ bends / 2 - (shares * targets * logs).sum()), gradient

    bounds = [(0.05, None), *([(None, None)] * classes + [(0, None)] * classes if offsets else [(0, 0)] * classes)]
    return np.asarray(minimize(loss, np.eye(len(bounds))[0], jac=True, bounds=bounds).x)


def probabilities(scores: Array, calibration: Array) -> Array:
    return np.asarray(softmax(_logits(scores.astype(np.float64), calibration), axis=1))


def _logits(scores: Array, calibration: Array) -> Array:
    slope, offsets, bends = np.split(calibration, [1, 1 + scores.shape[1]])
    return np.asarray(slope * scores + offsets + (bends * scores.clip(min=0) if len(bends) else 0))


def folds(groups: Array, count: int) -> Array:
    """A fold for each row, with each group in one fold."""
    distinct, group_of_row = np.unique(groups, return_inverse=True)
    return np.asarray((np.random.default_rng(0).permutation(len(distinct)) % count)[group_of_row])
