import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from core.models.ngrams import Tfidf

TEXTS = st.lists(st.text("abñ😡 É", max_size=14).filter(str.strip), min_size=1, max_size=6)


@given(TEXTS, TEXTS)
def test_hashed_characters_give_scikit_learns_kernel(known, new):
    ours, theirs = Tfidf("characters"), TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    own, reference = ((tool.fit_transform(known) @ tool.transform(new).T).toarray() for tool in (ours, theirs))
    np.testing.assert_allclose(own, reference, atol=1e-5)


def test_a_term_that_tells_the_labels_apart_weighs_more():
    ngrams = Tfidf("words")
    ngrams.fit_transform(["bad x", "bad y", "good x", "good y"], np.array([0, 0, 1, 1]))
    both, telling, idle = ngrams.transform(["bad x", "bad", "x"]).toarray()
    assert both @ telling > 10 * both @ idle
