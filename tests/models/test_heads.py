import gzip

import numpy as np
import pytest
import torch

from core import HateLensError
from core.models import encoder
from core.models.heads.networks import Network
from core.registry import HEAD_PRESETS, MODELS
from core.specs import HeadSpec, TrainSpec
from tests.support import add, planted

HEADS = [name for name, kind in MODELS.items() if (kind.settings, kind.reads) == ("head", "tokens")]


@pytest.mark.parametrize("name", HEADS)
def test_padding_changes_nothing(name):
    torch.manual_seed(0)
    pool, states = Network(name, 32, 2, HEAD_PRESETS["F"]).eval().pool, torch.randn(2, 9, 32) - 1
    mask = (torch.arange(9) < torch.tensor([[4], [9]]))[..., None]
    torch.testing.assert_close(pool(states * mask, mask)[:1], pool(states[:1, :4], mask[:1, :4]))


@pytest.mark.parametrize("name", HEADS)
def test_each_head_learns_a_planted_task(workspace, name, monkeypatch):
    def states(self, texts, layers):
        """Noise, with the odd or the even features raised by the label."""
        made = [np.random.default_rng(list(text.encode())).normal(0, 0.3, (len(text) % 5 + 2, 16)) for text in texts]
        for text, rows in zip(texts, made, strict=True):
            rows[:, int("grumble" in text) :: 2] += 0.5
        return made

    monkeypatch.setattr(encoder.Encoder, "token_states", states)
    add(workspace, planted(600))
    run = workspace.train(
        TrainSpec(name="run", train="c", model=name, head=HeadSpec(preset="A", epochs=4 if "lstm" in name else 30))
    )
    assert run.evaluations[0].scores[name]["accuracy"].value > 90


def test_axel_has_about_a_million_weights_at_the_papers_width():
    assert sum(map(torch.numel, Network("axel", 1024, 2, HEAD_PRESETS["F"]).parameters())) == pytest.approx(
        1.05e6, rel=0.01
    )


def test_seeds_differ_and_repeat(workspace):
    spec = TrainSpec(name="a", train="sample-pt", model="axel", seeds=2, head=HeadSpec(layers="last4", epochs=2))
    first, again = (workspace.run_predictions(workspace.train(spec.changed(name=name))) for name in "ab")
    assert first.equals(again) and first.groupby("row")["p_hate"].nunique().min() == 2
    assert workspace.run("b").texts_encoded == 0
    with pytest.raises(HateLensError, match="no layer 7: the encoder has 2"):
        workspace.train(spec.changed(name="c", head=HeadSpec(layers=7)))


def test_token_states_match_the_vectors(tiny_model, tmp_path):
    ours = encoder.Encoder(str(tiny_model), tmp_path)
    (states,), (last,) = ours.token_states(["a b c"], ours.layers), ours.token_states(["a b c"], [2])
    assert states.shape == (5, 96) and ours.encoded == 1 and (last == states[:, 48:]).all()
    np.testing.assert_allclose(states.mean(axis=0), ours.encode(["a b c"])[0], atol=0.01)


def test_the_bilstm_equals_torchs_own():
    pool, states, lengths = Network("lstm2", 8, 2, HEAD_PRESETS["F"]).eval().pool, torch.randn(3, 6, 8), [6, 2, 4]
    mask = (torch.arange(6) < torch.tensor(lengths)[:, None])[..., None]
    _, (last, _) = pool.lstm(torch.nn.utils.rnn.pack_padded_sequence(states, lengths, True, False))
    torch.testing.assert_close(pool(states * mask, mask), torch.cat([last[-2], last[-1]], dim=1))


@pytest.mark.parametrize("model", ["vectors-lstm", "vectors-lstm2", "vectors-attention"])
def test_aligned_word_vectors_carry_a_head_into_another_language(workspace, tmp_path, model):
    (english := tmp_path / "en.vec").write_text("3 2\nGrumble 1 0 \nsunshine 0 1 \nnote .5 .5 \n")
    (spanish := tmp_path / "es.txt.gz").write_bytes(gzip.compress("gruñido 1 0\n. . . 1 1\nsol 0 1\n".encode()))
    add(workspace, planted(200))
    settings = {
        "vectors": [f"en={english}", f"es={spanish}"],
        "head": HeadSpec(preset="A", epochs=12 if "lstm" in model else 80),
    }
    workspace.train(TrainSpec(name="run", train="c", model=model, **settings))
    english.unlink()
    assert workspace.predict("run", ["gruñido", "sol"], "es")["prediction"].tolist() == ["hate", "not_hate"]


@pytest.mark.parametrize("content", [None, b"\xba\x16O/\x0c\x00", b"word one two\n"])
def test_a_file_that_holds_no_vectors_is_named(workspace, tmp_path, content):
    if content:
        (tmp_path / "x.bin").write_bytes(content)
    with pytest.raises(HateLensError, match=r"x\.bin"):
        workspace.train(TrainSpec(name="run", train="sample-en", model="vectors-lstm", vectors=str(tmp_path / "x.bin")))
