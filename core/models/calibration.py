"""Turning held-out scores into probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from .protocol import Array


def calibrate(scores: Array, labels: Array, weights: Array, *, offsets: bool) -> Array:
    """Fit a slope and, if asked, an offset for each class, by likelihood.

    The slope stays positive, so calibration never turns a model's answers round. Targets are smoothed as
    Platt (1999) proposed, so a few separable rows do not give certainty.
    """
    classes = scores.shape[1]
    counts = np.bincount(labels, minlength=classes)
    doubt = 1 / (counts[labels] + 2)
    targets = np.repeat((doubt / (classes - 1))[:, None], classes, axis=1)
    targets[np.arange(len(labels)), labels] = 1 - doubt
    shares = (weights / weights.sum())[:, None]

    def loss(parameters: Array) -> tuple[float, Array]:
        logs = log_softmax(parameters[0] * scores + parameters[1:], axis=1)
        error = shares * (np.exp(logs) - targets)
        return -float((shares * targets * logs).sum()), np.array([(error * scores).sum(), *error.sum(axis=0)])

    bounds = [(0.05, None)] + [(None, None) if offsets else (0, 0)] * classes
    return np.asarray(minimize(loss, np.array([1.0] + [0.0] * classes), jac=True, bounds=bounds).x)


def probabilities(scores: Array, calibration: Array) -> Array:
    return np.asarray(softmax(calibration[0] * scores.astype(np.float64) + calibration[1:], axis=1))


def folds(groups: Array, count: int) -> Array:
    """A fold for each row, with each group in one fold."""
    distinct, group_of_row = np.unique(groups, return_inverse=True)
    return np.asarray((np.random.default_rng(0).permutation(len(distinct)) % count)[group_of_row])
