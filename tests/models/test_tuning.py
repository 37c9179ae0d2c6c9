import json
import shutil

import numpy as np
import pytest
import torch
import transformers

from core import load_model
from core.base import silent
from core.experiments.fitting import setting_for
from core.models import learning
from core.models.tuning import Tuned
from core.registry import MORE_ENCODERS
from core.specs import ModelSpec, TrainSpec, TuningSpec
from tests.support import add, planted

BRISK = TuningSpec(rate=3e-3, epochs=5, batch=16, top=1)


@pytest.mark.parametrize("model", ["finetune", "finetune-top", "best"])
def test_it_learns_and_its_saved_model_answers_as_it_did(workspace, model):
    add(workspace, planted(200))
    run = workspace.train(TrainSpec(name="run", train="c", test=["c", "sample-es"], model=model, tuning=BRISK))
    assert next(one for one in run.evaluations if one.corpus == "c").scores[model]["accuracy"].value > 90
    assert run.curves[-1]["training_loss"] < run.curves[0]["training_loss"]
    tested = workspace.run_predictions(run).iloc[::10]
    alone = [workspace.predict("run", text, tag)["p_hate"][0] for text, tag in tested[["text", "language"]].to_numpy()]
    np.testing.assert_allclose(alone, tested["p_hate"], atol=0.01)


@pytest.mark.parametrize("member", ["large", "second"])
def test_best_keeps_a_further_encoder_and_names_it_on_the_card(workspace, tiny_model, tmp_path, monkeypatch, member):
    further = str(shutil.copytree(tiny_model, tmp_path / "further"))
    add(workspace, planted(200))
    plain = workspace.train(spec := TrainSpec(name="plain", train="c", model="best"))
    with monkeypatch.context() as patch:
        patch.setitem(MORE_ENCODERS, spec.encoder, {member: further})
        run = workspace.train(spec.changed(name="run"))
    tested = workspace.run_predictions(run)
    assert not tested["p_hate"].equals(workspace.run_predictions(plain)["p_hate"])
    np.testing.assert_allclose(workspace.predict("run", tested["text"], "en")["p_hate"], tested["p_hate"], atol=0.002)
    assert ["encoder, further" in (one.model_folder / "README.md").read_text() for one in (plain, run)] == [False, True]


def test_best_in_format_4_keeps_its_second_encoder(workspace, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setitem(MORE_ENCODERS, str(tiny_model), {"second": str(tiny_model)})
    run = workspace.train(TrainSpec(name="run", train="sample-pt", model="best"))
    file = shutil.copytree(run.model_folder, tmp_path / "old") / "model.json"
    stored = json.loads(file.read_text())
    stored["state"]["second encoder"] = stored["state"].pop("encoders")["second"]
    file.write_text(json.dumps(stored | {"format": 4}))
    old = load_model(file.parent, tmp_path / "cache").predict("bom dia", "pt")
    assert old["p_hate"][0] == pytest.approx(workspace.predict("run", "bom dia", "pt")["p_hate"][0], abs=1e-4)


@pytest.mark.parametrize("kind", ["bert", "distilbert", "mpnet", "xlm-roberta"])
def test_top_layers_over_cached_states_compute_what_the_whole_encoder_does(tiny_model, tmp_path, kind):
    sizes = {
        "vocab_size": 5000,
        "hidden_size": 16,
        "num_hidden_layers": 3,
        "num_attention_heads": 2,
        "initializer_range": 0.3,
    }
    transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes)).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny_model).save_pretrained(tmp_path)
    found = []
    for model in ("finetune", "finetune-top"):
        tuned = Tuned(
            setting_for(ModelSpec(model=model, encoder=tmp_path, tuning=BRISK), tmp_path / "cache", silent, tmp_path)
        )
        tuned._build(2)
        tuned._network["output"].weight.data = torch.eye(2, 16)
        found.append(learning.scores(tuned._network, tuned._ask, tuned._inputs(["a note", "grumble at the sunshine"])))
    np.testing.assert_allclose(*found, atol=0.08)
    assert np.abs(found[0]).max() > 0.2


def test_it_stops_early_unless_told_not_to(workspace):
    add(workspace, "text,label\n" + "\n".join(f"n {i},{'ab'[hash((i, 7)) % 3 % 2]}" for i in range(100)))
    tuning = BRISK.changed(rate=1e-2, epochs=12, patience=1)
    early, whole = (
        workspace.train(TrainSpec(name=str(one.patience), train="c", model="finetune", tuning=one))
        for one in (tuning, tuning.changed(patience=0))
    )
    assert len(early.curves) < len(whole.curves) == 12 and "held_out_loss" not in whole.curves[0]


def test_an_interrupted_run_goes_on_where_it_was_and_ends_the_same(workspace, monkeypatch):
    monkeypatch.setattr(learning, "CHECKPOINT_SECONDS", 0)
    spec, shares = TrainSpec(name="cut", train="sample-pt", model="finetune", tuning=BRISK.changed(epochs=3)), []

    def cut(step, share):
        if step.startswith("Training seed") and share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        workspace.train(spec, cut)
    assert len(workspace.curves_so_far("cut")) == 1 and not workspace.run_names()
    resumed = workspace.train(spec, lambda step, share: shares.append(share) if "seed" in step else None)
    whole = workspace.train(spec.changed(name="whole"))
    assert shares[0] > 0.5 and resumed.curves == whole.curves
    assert workspace.run_predictions(resumed).equals(workspace.run_predictions(whole))
    assert not workspace.cache_sizes()["checkpoints"]
