import json
import logging
import time
import traceback
from urllib.parse import parse_qs, urlparse

import pytest
from deep_translator import constants

from core import HateLensError
from core.augment.translators import Translator, online
from core.specs import AugmentSpec, FlagSpec, MethodSpec, TrainSpec, TranslateSpec, TranslatorSpec
from tests.support import add, dump, needs_apertium, stand_in_server


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    for name, value in {"FIRST_WAIT_SECONDS": 0, "SECONDS_BETWEEN_CALLS": 0}.items():
        monkeypatch.setattr(online, name, value)


def asked(request):
    return parse_qs(urlparse(request.path).query)["q"][0]


def libre(text):
    return 200, json.dumps({"translatedText": text}).encode()


def translate(tmp_path, texts, source="en", target="es", **settings):
    return Translator(TranslatorSpec(**settings), tmp_path).translate(texts, source, target)


def test_only_words_are_sent_and_addresses_are_put_back(tmp_path, monkeypatch):
    sent = []

    def google(request):
        sent.append(asked(request))
        return 200, f'<div class="result-container">{sent[-1].upper()}</div>'.encode()

    with stand_in_server(google) as address:
        monkeypatch.setitem(constants.BASE_URLS, "GOOGLE_TRANSLATE", address)
        results = translate(tmp_path, ["@ana good https://t.co/x day", " ", "-", "😡", "@ana"], translator="google")
    assert results == ["@ana GOOD DAY https://t.co/x", None, None, None, None] and sent == ["good day"]


def test_a_passing_fault_is_retried(tmp_path):
    answers = iter([(429, b""), libre("<html>Error 500</html>"), libre("hola")])
    with stand_in_server(lambda request: next(answers)) as address:
        assert translate(tmp_path, ["hello"], translator="libre", translator_url=address) == ["hola"]


def test_a_server_that_hangs_meets_a_deadline(tmp_path, monkeypatch):
    monkeypatch.setattr(online, "DEADLINE_SECONDS", 0.02)
    with (
        stand_in_server(lambda request: time.sleep(1) or libre("late")) as address,
        pytest.raises(HateLensError, match="no answer in time"),
    ):
        translate(tmp_path, ["hello"], translator="libre", translator_url=address)


def test_a_failure_stores_nothing_leaks_no_key_and_resumes(workspace, monkeypatch, caplog):
    add(workspace, "text,label\none,1\ntwo,0\nthree,1\nfour,0", split="train")
    monkeypatch.setenv(online.KEY_VARIABLE, "s3" + "cret")
    caplog.set_level(logging.DEBUG)
    before, sent, broken = dump(workspace), [], {"three"}

    def respond(request):
        sent.append(text := asked(request))
        return libre("Error 500 (Server Error)" if text in broken else None if text == "four" else f"{text} es")

    with stand_in_server(respond) as address:
        spec = TranslateSpec(corpus="c", name="es", target="es", translator="libre", translator_url=address)
        with pytest.raises(HateLensError, match="it sent an error page") as failure:
            workspace.translate(spec)
        assert dump(workspace) == before
        broken.clear()
        report = workspace.translate(spec)
    assert workspace.rows("es")["text"].tolist() == ["one es", "two es", "three es"]
    assert report.left_out == {"not translated": 1} and sent.count("one") == 1
    assert "s3cret" not in caplog.text + "".join([*traceback.format_exception(failure.value), *dump(workspace)])


def test_a_neural_model_translates_offline(real_workspace, tmp_path):
    results = translate(
        tmp_path, ["The house is wonderful.", "😡"], target="de", translation_model="google-t5/t5-small"
    )
    assert results == ["Das Haus ist wunderbar.", None]


@pytest.mark.parametrize("family", ["Marian", "M2M100"])
def test_opus_mt_and_m2m100_models_are_told_the_target_language(tmp_path, family):
    """Their weights are too large for a test, so a tiny model of each kind learns one word in two languages."""
    import sentencepiece
    import torch
    import transformers

    pieces, vocabulary = tmp_path / "pieces.model", tmp_path / "vocab.json"
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["dog perro chien"]),
        model_prefix=pieces.with_suffix(""),
        model_type="word",
        vocab_size=6,
        minloglevel=2,
    )
    terms = ["<s>", "<pad>", "</s>", "<unk>", "▁dog", "▁perro", "▁chien", ">>es<<", ">>fr<<"]
    vocabulary.write_text(json.dumps({term: i for i, term in enumerate(terms)}))
    if family == "Marian":
        tokenizer = transformers.MarianTokenizer(str(pieces), str(pieces), str(vocabulary))
        sources, targets = tokenizer([">>es<< dog", ">>fr<< dog"])["input_ids"], [[5, 2], [6, 2]]
    else:
        tokenizer = transformers.M2M100Tokenizer(str(vocabulary), str(pieces), src_lang="en")
        sources = tokenizer(["dog", "dog"])["input_ids"]
        targets = [[tokenizer.get_lang_id("es"), 5, 2], [tokenizer.get_lang_id("fr"), 6, 2]]
    sizes = {
        f"{side}_{part}": size
        for side in ("encoder", "decoder")
        for part, size in (("layers", 1), ("ffn_dim", 32), ("attention_heads", 2))
    }
    tokens = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2, "vocab_size": 128}
    torch.manual_seed(0)
    network = transformers.AutoModelForSeq2SeqLM.from_config(
        getattr(transformers, f"{family}Config")(d_model=32, init_std=0.3, **sizes, **tokens)
    ).eval()
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(100):
        optimiser.zero_grad()
        network(input_ids=torch.tensor(sources), labels=torch.tensor(targets)).loss.backward()
        optimiser.step()
    for part in (network, tokenizer):
        part.save_pretrained(tmp_path / "model")
    results = [
        translate(tmp_path, ["dog"], target=target, translation_model=tmp_path / "model") for target in ("es", "fr")
    ]
    assert results == [["perro"], ["chien"]]


@needs_apertium
def test_apertium_keeps_texts_apart(tmp_path):
    texts = ["The dog eats.", "a [b] ^c$ \\ /d\n\n.\n\nhouse", "The black", "cat sleeps."]
    together = translate(tmp_path / "together", texts, translator="apertium")
    assert together[0] == "El perro come."
    assert together == [translate(tmp_path / "alone", [text], translator="apertium")[0] for text in texts]


@needs_apertium
def test_back_translation_keeps_the_pivot_text(workspace):
    method = MethodSpec(method="backtranslation", translator="apertium")
    report = workspace.augment(
        AugmentSpec(corpus="sample-es", name="back", copies=1, flags=False, **method.model_dump())
    )
    rows = workspace.rows("back")
    assert rows["pivot_language"].nunique() > 1 and rows["pivot_text"].notna().all() and report.left_out["unchanged"]
    assert workspace.preview("sample-es", method, rows["parent_text"][0], None, "es").text == rows["text"][0]


@needs_apertium
def test_a_translation_stays_in_its_families(workspace):
    workspace.translate(TranslateSpec(corpus="sample-en", name="es", target="es", translator="apertium"))
    rows = workspace.rows("es").merge(workspace.rows("sample-en"), left_on="parent", right_on="row")
    assert all(rows[f"{column}_x"].equals(rows[f"{column}_y"]) for column in ("family", "split", "label"))
    assert workspace.flag(FlagSpec(corpus="es")).rows == len(rows) > 280
    run = workspace.train(TrainSpec(name="translate-train", train="es", test="sample-es", model="svm"))
    assert run.evaluations[0].setting == "same-language"
