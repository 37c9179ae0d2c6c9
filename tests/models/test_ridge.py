import numpy as np
import pytest
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge

from core.models import ridge
from core.models.calibration import calibrate, folds, probabilities

random = np.random.default_rng(0)
VECTORS = random.normal(size=(120, 40)).astype(np.float32)
VECTORS /= np.linalg.norm(VECTORS, axis=1, keepdims=True)
NGRAMS = sparse.random(120, 200, 0.03, "csr", np.float32, random_state=0)
TARGETS = np.sign(VECTORS[:, :1]) * np.array([1, -1], dtype=np.float32)
WEIGHTS, GROUPS = random.uniform(0.5, 2, 120), np.arange(120) // 3
KERNEL = np.exp(2 * (VECTORS @ VECTORS.T - 1)) + (NGRAMS @ NGRAMS.T).toarray()


def reference(seen):
    model = KernelRidge(alpha=0.5, kernel="precomputed").fit(KERNEL[seen][:, seen], TARGETS[seen], WEIGHTS[seen])
    return model.predict(KERNEL[:, seen])


@pytest.mark.parametrize(("solver", "left_out"), [(ridge.exact, GROUPS), (ridge.low_rank, folds(GROUPS, 5))])
def test_fits_and_held_out_scores_equal_scikit_learns(solver, left_out):
    solution = solver(VECTORS, NGRAMS, TARGETS, WEIGHTS / 0.5, GROUPS, 2)
    scores = ridge.kernel(VECTORS, VECTORS[solution.landmarks], 2) @ solution.coefficients + NGRAMS @ solution.linear
    np.testing.assert_allclose(scores, reference(GROUPS >= 0), atol=0.02)
    held = left_out == 1
    np.testing.assert_allclose(solution.held_out[held], reference(~held)[held], atol=0.02)


def test_calibration_recovers_true_probabilities():
    margins = np.random.default_rng(1).normal(size=20_000)
    truth = 1 / (1 + np.exp(-3 * margins - 1))
    labels = (np.random.default_rng(2).random(20_000) > truth).astype(int)
    scores = np.column_stack([margins, -margins])
    fitted = probabilities(scores, calibrate(scores, labels, np.ones(20_000), offsets=True))
    assert np.abs(fitted[:, 0] - truth).max() < 0.03


def test_calibration_follows_a_model_that_is_surer_of_one_label():
    margins = np.random.default_rng(1).normal(size=20_000)
    truth = 1 / (1 + np.exp(-np.where(margins > 0, 1, 4) * margins))
    labels = (np.random.default_rng(2).random(20_000) > truth).astype(int)
    scores = np.column_stack([margins, -margins])
    fitted = probabilities(scores, calibrate(scores, labels, np.ones(20_000), offsets=True))
    assert np.abs(fitted[:, 0] - truth).max() < 0.03


def test_solving_one_of_two_labels_gives_both():
    half, whole = (solver(VECTORS, NGRAMS, TARGETS, WEIGHTS, GROUPS, 2) for solver in (ridge.solve, ridge.exact))
    for part in ("coefficients", "linear", "held_out"):
        np.testing.assert_allclose(getattr(half, part), getattr(whole, part), atol=1e-4)
