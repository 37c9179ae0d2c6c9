import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import HateLensError
from core.augment.base import Context, Request, create_augmenter
from core.augment.synonyms import label_scores, replacement_chances
from core.augment.wordnet import thesaurus
from core.base import ROOT, silent
from core.specs import MethodSpec
from core.text.tokens import pieces, words
from tests.support import needs_data, nltk_wordnet

TWEET = "@maria don't go #NoAlOdio https://t.co/Ab1"
WORDS = ["not", "women", "car", "big", "house", "नफ़रत", "مرحبا", "我们喜欢", "👩🏽‍💻", ",", "\n", *TWEET.split()]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)
EDITORS = ["dropout", "swap", "spelling", "contextual", pytest.param("synonym", marks=needs_data)]


@pytest.fixture
def augment(tiny_model, tmp_path):
    def run(texts, language="en", rows=(), **settings):
        context = Context(MethodSpec(masked_model=tiny_model, **settings), language, tmp_path, lambda: list(rows))
        return [variant.text for variant in create_augmenter(context).augment([Request(text, "x") for text in texts])]

    return run


def test_table_2_3_of_the_thesis():
    scores = label_scores([("This is a great car.", "pos"), ("Just great. My car just broke down.", "neg")])
    assert {label: {word: round(score, 2) for word, score in row.items()} for label, row in scores.items()} == {
        "pos": {"this": 0.06, "is": 0.06, "a": 0.06, "great": 0, "car": 0},
        "neg": {"just": 0.09, "my": 0.04, "broke": 0.04, "down": 0.04, "great": 0, "car": 0},
    }


def test_equation_3_1_of_the_thesis():
    assert replacement_chances([0.0, 0.1, 0.5], 0.45) == pytest.approx([1.0, 0.9, 0.0])


@pytest.mark.parametrize("method", EDITORS)
@given(text=st.one_of(TEXTS, st.text()))
def test_rate_0_is_the_identity(augment, method, text):
    assert augment([text], method=method, rate=0) == [text]


@pytest.mark.parametrize("method", EDITORS)
@given(texts=st.lists(TEXTS, min_size=2, max_size=4), seed=st.integers(0, 99))
def test_a_variant_does_not_depend_on_its_batch(augment, method, texts, seed):
    settings = {"method": method, "rate": 0.4, "seed": seed}
    assert augment(texts[::-1], **settings)[-1:] == augment(texts[:1], **settings)


@pytest.mark.parametrize("method", EDITORS)
@given(text=TEXTS, seed=st.integers(0, 99))
def test_protected_words_survive(augment, method, text, seed):
    (variant,) = augment([text], method=method, rate=1, seed=seed, protected_words="big house")
    for kept in ("not", "don't", "women", "@maria", "https://t.co/Ab1", "big house"):
        assert variant.count(kept) >= text.count(kept)


@given(text=TEXTS, seed=st.integers(0, 99))
def test_dropout_only_takes_away(augment, text, seed):
    (variant,) = augment([text], rate=0.3, seed=seed, protect=False)
    letters = iter(text)
    assert all(letter in letters for letter in variant)
    assert variant.count("👩🏽‍💻") == text.count("👩🏽‍💻")


def test_as_published_protects_nothing(augment):
    assert augment(["I do not hate them"], rate=1) == ["not"]
    assert augment(["I do not hate them"], rate=1, protect=False) == [""]


@pytest.mark.parametrize(
    ("language", "word"),
    [("es", "nunca"), ("pt", "não"), ("ar", "ليس"), ("id", "tidak"), ("hi", "नहीं"), ("de", "nicht")],
)
def test_negations_are_known_in_other_languages(augment, language, word):
    assert augment([f"xx {word} yy"], language, rate=1) == [word]


@pytest.mark.parametrize("method", EDITORS)
def test_each_method_edits_words_and_nothing_between_them(augment, method):
    (variant,) = augment(["  Big cars... 😡 happy house!"], method=method, rate=1)
    assert variant != "  Big cars... 😡 happy house!" and "..." in variant and "😡" in variant and variant[-1] == "!"


def test_a_new_process_makes_the_same_variant(augment):
    code = (
        "import json, pathlib; from core.augment.base import *; from core.specs import MethodSpec;"
        "context = Context(MethodSpec(rate=0.5), 'en', pathlib.Path('none'), list);"
        "print(json.dumps(create_augmenter(context).augment([Request('a b c d e f g h i j', None)])[0].text))"
    )
    assert [json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT))] == augment(
        ["a b c d e f g h i j"], rate=0.5
    )


@needs_data
def test_synonyms_spare_the_word_that_tells_the_label(augment):
    rows = [("coche coche coche casa", "x"), ("casa grande", "y")]
    variants = {augment(["coche casa"], "es", rows, method="synonym", rate=1, seed=seed)[0] for seed in range(20)}
    assert {pieces(variant)[1] for variant in variants} == {"coche"} and "coche hogar" in variants


@needs_data
@pytest.mark.filterwarnings("ignore")
def test_the_synonyms_are_those_of_nltks_reader(workspace):
    reference = nltk_wordnet()
    for language, code in {"en": "eng", "es": "spa", "pt": "por"}.items():
        synonyms = thesaurus(language, workspace.folder, silent)
        for word in set(words(" ".join(workspace.rows(f"sample-{language}")["text"]))):
            names = {name for sense in reference.synsets(word, lang=code) for name in sense.lemma_names(code)}
            assert set(synonyms(word)) == {name.replace("_", " ") for name in names if name.lower() != word}
    assert "حنطور" in thesaurus("ar", workspace.folder, silent)("عربة")


def test_a_language_without_a_wordnet_is_offered_the_next_method():
    with pytest.raises(HateLensError, match="no wordnet for Hindi; use the method 'contextual'"):
        create_augmenter(Context(MethodSpec(method="synonym"), "hi", Path("none"), list))
