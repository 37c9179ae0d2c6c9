import numpy as np
import pytest
import torch

from core import HateLensError
from core.models import encoder
from core.models.heads.networks import Network
from core.registry import HEAD_PRESETS, MODELS
from core.specs import HeadSpec, TrainSpec
from tests.support import add, planted

HEADS = [name for name, kind in MODELS.items() if kind.is_head]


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


def test_token_states_match_the_vectors_and_the_oldest_leave_a_full_cache(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "STATES_CACHE_BYTES", 1500)
    ours, counts = encoder.Encoder(str(tiny_model), tmp_path), []
    for text in ("a b c", "d e f", "d e f", "a b c"):
        (states,) = ours.token_states([text], ours.layers)
        counts.append(ours.encoded)
    assert counts == [1, 2, 2, 3] and states.shape == (5, 96)
    np.testing.assert_allclose(states.mean(axis=0), ours.encode(["a b c"])[0], atol=0.01)
