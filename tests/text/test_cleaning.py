import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.cleaning import PRESETS, clean, duplicate_key


@pytest.mark.parametrize(
    ("preset", "language", "text", "cleaned"),
    [
        ("none", "en", " @a  #B ", " @a  #B "),
        ("default", "es", "@ana niÃ±o &amp;amp; sol #NoAlOdio https://t.co/x", "niño & sol No Al Odio"),
        ("thesis", "en", "@ana soooo good #NoHate https://t.co/x", "so good NoHate"),
        ("axel", "en", "@ana I can't see Tom's 2 cats — #GoodNews", "I cannot see Tom two cats - Good News"),
        ("axel", "es", "tengo 3 🐶", "tengo tres cara de perro"),
    ],
)
def test_presets(preset, language, text, cleaned):
    assert clean([text], [language], preset) == [cleaned]


def test_the_abbreviations_can_be_replaced():
    assert clean(["zzq now"], ["en"], "axel", {"ZZQ": "sleep"}) == ["sleep now"]


@given(st.text(), st.sampled_from(list(PRESETS)), st.sampled_from(["en", "es", "ar", "id", "zh", "und"]))
def test_a_text_is_cleaned_the_same_in_any_company(text, preset, language):
    assert clean(["otro 2", text], ["es", language], preset)[1:] == clean([text], [language], preset)


def test_duplicates_differ_only_in_what_a_retweet_changes():
    assert duplicate_key("RT @ana: Good  #news https://t.co/1") == duplicate_key("good news @bo")
    assert duplicate_key("@ana") != duplicate_key("@bo")
