import numpy as np

from core.models.kernel_fit import KernelFit, Shape
from core.models.protocol import TrainingSet

random = np.random.default_rng(0)
LABELS = np.arange(400) % 2
SHAPE = Shape(2.0, 1.0, {})


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def rows(texts=("",) * 400, labels=LABELS, groups=None):
    groups = np.arange(len(labels)) if groups is None else groups
    return TrainingSet(list(texts), labels, 2, groups, np.ones(len(labels)), ["en"] * len(labels))


def topical(labels):
    """Hate has one topic, and harmless texts have a few others."""
    topics = np.where(labels == 0, 0, random.integers(1, 9, len(labels)))
    return unit(np.eye(200)[topics] + random.normal(0, 0.06, (len(labels), 200)))


def test_unfamiliar_texts_lose_the_lean_and_familiar_ones_keep_their_scores():
    vectors, familiar = topical(LABELS), topical(LABELS)
    ordinary, strange = unit(random.normal(size=(600, 200))).reshape(2, 300, 200)
    fit = KernelFit.of(SHAPE, vectors, rows())
    before = fit.scores(familiar, [])
    assert fit.scores(strange, [])[:, 0].mean() < -0.2
    fit.straighten(ordinary, [], vectors, np.arange(400))
    assert abs(fit.scores(strange, [])[:, 0].mean()) < 0.03
    assert abs((fit.scores(familiar, []) - before)[:, 0].mean()) < 0.03


def test_variants_do_not_make_new_texts_of_the_same_kind_look_unfamiliar():
    groups, familiar = np.repeat(np.arange(40), 12), topical(LABELS)
    vectors = unit(topical(LABELS[:40])[groups] + random.normal(0, 0.01, (480, 200)))
    fit = KernelFit.of(SHAPE, vectors, rows([""] * 480, LABELS[groups], groups))
    before = fit.scores(familiar, [])
    fit.straighten(unit(random.normal(size=(300, 200))), [], vectors, groups)
    assert abs((fit.scores(familiar, []) - before)[:, 0].mean()) < 0.03


def test_decoys_soak_up_what_a_word_explains_and_are_not_kept():
    """The first feature follows a word, and the second is what the labels are about. They foretell them equally."""
    quirk, meaning = (np.where(random.random(400) < 0.85, LABELS, 1 - LABELS) for _ in range(2))
    vectors = unit(np.column_stack([quirk - 0.5, meaning - 0.5, random.normal(0, 0.3, (400, 30))]))
    probes, taught = np.eye(32, dtype=np.float32)[:2], rows(f"word{one}" for one in quirk)
    plain, decoyed = (KernelFit.of(one, vectors, taught) for one in (SHAPE, Shape(2, 1, {"words": 1}, decoy=True)))
    (quirk_before, meaning_before), (quirk_after, meaning_after) = (
        (fit.scores(probes, []) - fit.scores(-probes, []))[:, 1] for fit in (plain, decoyed)
    )
    assert quirk_after < 0.5 * quirk_before and meaning_after > 0.9 * meaning_before
    assert set(decoyed.state()[1]) == set(plain.state()[1])
