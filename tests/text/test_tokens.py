import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import HateLensError
from core.text.diff import changed_spans, segments
from core.text.languages import detect_language, language_tag
from core.text.lexicon import WordList
from core.text.scripts import Devanagari
from core.text.tokens import pieces, tokenize, words


@given(st.text())
def test_pieces_join_to_the_text_and_tokens_know_their_place(text):
    assert "".join(pieces(text)) == text
    assert all(text[token.start : token.end] == token.text for token in tokenize(text))


def test_words_are_whole_in_every_script():
    assert words("niño año #NoAlOdio नफ़रत 😡 @ana https://t.co/x") == ["niño", "año", "#noalodio", "नफ़रत", "😡"]
    assert words("我们喜欢北京") == ["我们", "喜欢", "北京"]


def test_a_mark_is_exact_and_leaves_an_emoji_whole():
    text = "👩🏽‍💻 hola mundo"
    removed, added = changed_spans(text, "👩🏽‍💻 hola")
    assert segments(text, {"gone": removed}) == [("👩🏽‍💻 hola ", ""), ("mundo", "gone")]
    assert added == []


@given(st.text(), st.text())
def test_marked_segments_join_to_the_text(before, after):
    for text, spans in zip((before, after), changed_spans(before, after), strict=True):
        assert "".join(part for part, _ in segments(text, {"mark": spans})) == text


@pytest.mark.parametrize("given_as", ["es", "ES", "spa", "Spanish"])
def test_a_language_has_one_tag(given_as):
    assert language_tag(given_as) == "es"


def test_an_unknown_language_is_refused():
    with pytest.raises(HateLensError, match="'q1!' is not a language"):
        language_tag("q1!")


def test_detection_ignores_mentions_and_gives_up_without_letters():
    assert detect_language("@the_old_english_handle mañana vamos a la playa con los niños") == "es"
    assert detect_language("😡 123") == "und"


def test_romanised_hindi_takes_known_words_and_spells_the_rest():
    assert Devanagari(["बहुत", "ज़िंदगी", "है", "cat"])("Zindagi bohut, bahut nahi hai @ana tumse") == (
        "ज़िंदगी बोहुत, बहुत नहीं है @ana तुमसे"
    )


def test_word_lists_match_phrases_stems_accents_and_hashtags():
    listed = WordList(["not at all", "migra*", "jamás"])
    text = ["Not", "at", "all", "at", "JAMAS", "#StopMigrants", "all"]
    assert listed.positions(text) == [0, 1, 2, 4, 5]
