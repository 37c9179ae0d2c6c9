"""Weighted kernel ridge regression, exact for small sets and low-rank for large ones.

The kernel is exp(x.y - 1) over unit vectors, plus a linear kernel over sparse features if there are any.
Both solvers also give each row's score from a fit that saw nothing of the row's group.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from .calibration import folds
from .protocol import Array

PENALTY = 0.5
EXACT_ROWS = 10_000
LANDMARKS = 3_000
_BLOCK = 2_000
_FOLDS = 5


@dataclass(frozen=True)
class Solution:
    coefficients: Array
    """Weights of the kernel between a text and each basis vector."""
    sparse_coefficients: Array | None
    held_out: Array


def kernel(vectors: Array, basis: Array) -> Array:
    products = vectors @ basis.T
    products -= 1
    return np.asarray(np.exp(products, out=products))


class ExactRidge:
    def __init__(self, vectors: Array) -> None:
        self.basis = vectors
        self._kernel = kernel(vectors, vectors)

    def solve(self, targets: Array, weights: Array, groups: Array, sparse: Any = None) -> Solution:
        system = self._kernel.copy()
        if sparse is not None:
            _add_gram(system, sparse)
        system[np.diag_indices_from(system)] += PENALTY / weights
        inverse = linalg.inv(system, overwrite_a=True, check_finite=False, assume_a="pos")
        dual = inverse @ targets

        # Leaving a group out has a closed form: its residuals are inverse[G, G]^-1 dual[G].
        residuals = dual / inverse.diagonal()[:, None]
        order = np.argsort(groups, kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            if len(members) > 1:
                residuals[members] = np.linalg.solve(inverse[np.ix_(members, members)], dual[members])
        return Solution(dual, None if sparse is None else sparse.T @ dual, targets - residuals)


class LowRankRidge:
    """Nyström features in place of the kernel, so that time and memory grow linearly with the rows."""

    def __init__(self, vectors: Array) -> None:
        chosen = np.random.default_rng(0).choice(len(vectors), min(LANDMARKS, len(vectors)), replace=False)
        self.basis = vectors[chosen]
        values, directions = linalg.eigh(kernel(self.basis, self.basis), driver="evd")
        kept = values > 1e-4
        self._whitening = directions[:, kept] / np.sqrt(values[kept])
        self._features = np.empty((len(vectors), kept.sum()), dtype=np.float32)
        for start in range(0, len(vectors), _BLOCK):
            self._features[start : start + _BLOCK] = (
                kernel(vectors[start : start + _BLOCK], self.basis) @ self._whitening
            )

    def solve(self, targets: Array, weights: Array, groups: Array, sparse: Any = None) -> Solution:
        """Solves the full fit and one fit for each fold side by side, as columns of one system."""
        dense, classes = self._features, targets.shape[1]
        fold = folds(groups, _FOLDS)
        seen = np.column_stack([fold != held for held in range(_FOLDS + 1)])
        row_weights = np.repeat(seen * weights[:, None], classes, axis=1).astype(np.float32)
        width = dense.shape[1]

        def forward(coefficients: Array) -> Array:
            scores = dense @ coefficients[:width]
            return np.asarray(scores if sparse is None else scores + sparse @ coefficients[width:])

        def backward(rows: Array) -> Array:
            return np.asarray(dense.T @ rows if sparse is None else np.vstack([dense.T @ rows, sparse.T @ rows]))

        # Nyström features are nearly uncorrelated, so scaling by the diagonal is a good preconditioner.
        diagonal = np.einsum("i,ij,ij->j", weights.astype(np.float32), dense, dense)
        if sparse is not None:
            diagonal = np.concatenate([diagonal, sparse.power(2).T @ weights.astype(np.float32)])
        solution = _conjugate_gradients(
            lambda direction: backward(row_weights * forward(direction)) + PENALTY * direction,
            backward(row_weights * np.tile(targets, _FOLDS + 1)),
            (diagonal + PENALTY)[:, None],
        )
        held_out = forward(solution).reshape(len(targets), _FOLDS + 1, classes)[np.arange(len(targets)), fold]
        full = solution[:, -classes:]
        return Solution(self._whitening @ full[:width], None if sparse is None else full[width:], held_out)


def solver(vectors: Array) -> ExactRidge | LowRankRidge:
    return ExactRidge(vectors) if len(vectors) <= EXACT_ROWS else LowRankRidge(vectors)


def _add_gram(system: Array, sparse: Any) -> None:
    """Add sparse @ sparse.T. Common features make that product dense, so they go through a dense product."""
    common = np.bincount(sparse.indices, minlength=sparse.shape[1]) > sparse.shape[0] / 40
    dense, rare = sparse[:, common].toarray(), sparse[:, ~common]
    rare_transposed = rare.T.tocsr()
    for start in range(0, len(system), _BLOCK):
        block = slice(start, start + _BLOCK)
        system[block] += dense[block] @ dense.T + (rare[block] @ rare_transposed).toarray()


def _conjugate_gradients(multiply: Any, right: Array, diagonal: Array) -> Array:
    """Solve one system for each column of `right`. SciPy's solver takes one column at a time, and so would read
    the features from memory once for each."""
    solution, residual = np.zeros_like(right), right.copy()
    direction = residual / diagonal
    size = (residual * direction).sum(axis=0)
    goal = 1e-6 * size
    for _ in range(500):
        if (size <= goal).all():
            break
        product = multiply(direction)
        step = size / np.maximum((direction * product).sum(axis=0), 1e-30)
        solution += step * direction
        residual -= step * product
        scaled = residual / diagonal
        size, previous = (residual * scaled).sum(axis=0), size
        direction = scaled + size / np.maximum(previous, 1e-30) * direction
    return solution
