"""Weighted kernel ridge regression with a penalty of 1, exact for small sets and low-rank for large ones.

The kernel is exp(sharpness * (x.y - 1)) over unit vectors, plus a linear kernel over sparse features.
Both solvers also give each row's score from a fit that saw nothing of the row's group.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from .calibration import folds
from .protocol import Array

EXACT_ROWS = 10_000
LANDMARKS = 3_000
_BLOCK = 2_000
_FOLDS = 5
# Scaling by the whole diagonal would spread out the rare features' eigenvalues, which the penalty keeps near 1.
_SOFTENING = 30


@dataclass(frozen=True)
class Solution:
    landmarks: Array | slice
    """The rows whose vectors are the basis."""
    coefficients: Array
    """Weights of the kernel between a text and each basis vector."""
    linear: Array
    """Weights of the sparse features."""
    held_out: Array


def kernel(vectors: Array, basis: Array, sharpness: float) -> Array:
    return _exponential(vectors @ basis.T, sharpness)


def _exponential(products: Array, sharpness: float) -> Array:
    products -= 1
    products *= sharpness
    return np.asarray(np.exp(products, out=products))


def solve(vectors: Array, sparse: Any, targets: Array, weights: Array, groups: Array, sharpness: float) -> Solution:
    solver = exact if len(vectors) <= EXACT_ROWS else low_rank
    if targets.shape[1] != 2 or not np.array_equal(targets[:, 0], -targets[:, 1]):
        return solver(vectors, sparse, targets, weights, groups, sharpness)
    half = solver(vectors, sparse, targets[:, :1], weights, groups, sharpness)  # The other label's is its mirror.
    return Solution(
        half.landmarks, *(np.hstack([one, -one]) for one in (half.coefficients, half.linear, half.held_out))
    )


def exact(vectors: Array, sparse: Any, targets: Array, weights: Array, groups: Array, sharpness: float) -> Solution:
    # Only the lower triangle is made and read, and all by SciPy: its threads and NumPy's would wait on each other.
    system = _exponential(linalg.blas.ssyrk(1, vectors.T, trans=True, lower=True), sharpness)
    _add_gram(system, sparse)
    system[np.diag_indices_from(system)] += 1 / weights
    # With system = L L^T, the inverse is R^T R for R = L^-1, and only its blocks on the diagonal are needed.
    factor = linalg.cholesky(system, lower=True, overwrite_a=True, check_finite=False)
    root, _ = linalg.get_lapack_funcs("trtri", [factor])(factor, lower=True, overwrite_c=True)
    dual = linalg.blas.sgemm(1, root, linalg.blas.sgemm(1, root, targets), trans_a=True)

    # Leaving a group out has a closed form: its residuals are inverse[G, G]^-1 dual[G].
    residuals = dual / np.einsum("ij,ij->j", root, root)[:, None]
    order = np.argsort(groups, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        if len(members) > 1:
            residuals[members] = np.linalg.solve((columns := root[:, members]).T @ columns, dual[members])
    return Solution(slice(None), dual, sparse.T @ dual, targets - residuals)


def low_rank(vectors: Array, sparse: Any, targets: Array, weights: Array, groups: Array, sharpness: float) -> Solution:
    """Nyström features in place of the kernel, so that time and memory grow linearly with the rows.

    Solves the full fit and one fit for each fold side by side, as columns of one system.
    """
    landmarks = np.random.default_rng(0).choice(len(vectors), min(LANDMARKS, len(vectors)), replace=False)
    basis = vectors[landmarks]
    values, directions = linalg.eigh(kernel(basis, basis, sharpness), driver="evd")
    whitening = directions[:, values > 1e-4] / np.sqrt(values[values > 1e-4])
    width, classes, fold = whitening.shape[1], targets.shape[1], folds(groups, _FOLDS)
    dense = np.empty((len(vectors), width), dtype=np.float32)
    for start in range(0, len(vectors), _BLOCK):
        dense[start : start + _BLOCK] = kernel(vectors[start : start + _BLOCK], basis, sharpness) @ whitening
    seen = np.column_stack([fold != held for held in range(_FOLDS + 1)])
    row_weights = np.repeat(seen * weights[:, None], classes, axis=1).astype(np.float32)

    def by_column(matrix: Any, columns: Array) -> Array:
        """SciPy multiplies a vector faster than several, and in one thread."""
        return np.array(list(threads.map(matrix.__matmul__, columns.T))).T

    def forward(coefficients: Array) -> Array:
        return np.asarray(dense @ coefficients[:width] + by_column(sparse, coefficients[width:]))

    def backward(rows: Array) -> Array:
        return np.vstack([(rows.T @ dense).T, by_column(sparse.T, rows)])

    weights = weights.astype(np.float32)
    diagonal = np.concatenate([np.einsum("i,ij,ij->j", weights, dense, dense), sparse.power(2).T @ weights])
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        solution = _conjugate_gradients(
            lambda direction: backward(row_weights * forward(direction)) + direction,
            backward(row_weights * np.tile(targets, _FOLDS + 1)),
            (diagonal / _SOFTENING + 1)[:, None],
        )
        held_out = forward(solution).reshape(len(targets), _FOLDS + 1, classes)[np.arange(len(targets)), fold]
    full = solution[:, -classes:]
    return Solution(landmarks, whitening @ full[:width], full[width:], held_out)


def _add_gram(system: Array, sparse: Any) -> None:
    """Add sparse @ sparse.T. Common features make that product dense, so they go through a dense product."""
    common = np.bincount(sparse.indices, minlength=sparse.shape[1]) > sparse.shape[0] / 40
    dense, rare, step = sparse[:, common].toarray(), sparse[:, ~common], max(500, len(system) // 6 + 1)
    if common.any():
        linalg.blas.ssyrk(1, dense.T, 1, system, trans=True, lower=True, overwrite_c=True)
    for start in range(0, len(system), step):
        system[start:, start : start + step] += (rare[start : start + step] @ rare[start:].T).toarray().T


def _conjugate_gradients(multiply: Any, right: Array, diagonal: Array) -> Array:
    """Solve one system for each column of `right`. SciPy's solver takes one column at a time, and so would read
    the features from memory once for each."""
    solution, residual = np.zeros_like(right), right.copy()
    direction = residual / diagonal
    size = (residual * direction).sum(axis=0)
    goal = 5e-6 * size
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
