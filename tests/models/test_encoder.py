import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import HateLensError
from core.models import hub
from core.models.batches import batches_by_length
from core.models.encoder import Encoder
from core.registry import DEFAULT_ENCODER
from tests.support import stand_in_server

TEXTS = [
    "A short one.",
    "Un texto bastante más largo, que habla del tiempo y de la playa.",
    "هذا اختبار",
    "",
    "word " * 900,
]


@given(st.lists(st.integers(1, 512)), st.integers(512, 2000))
def test_batches_hold_each_text_once_and_keep_to_the_budget(lengths, budget):
    batches = list(batches_by_length(lengths, budget))
    assert sorted(i for batch in batches for i in batch) == list(range(len(lengths)))
    assert all(len(batch) * max(lengths[i] for i in batch) <= budget for batch in batches)


def test_the_cache_goes_by_content_and_lasts(tiny_model, tmp_path):
    first, second = (Encoder(str(tiny_model), tmp_path) for _ in range(2))
    vectors = first.encode(TEXTS * 2)
    np.testing.assert_array_equal(second.encode(TEXTS[::-1]), vectors[:5][::-1])
    assert (first.encoded, second.encoded) == (5, 0)


def test_an_instruction_is_read_before_each_text_and_has_its_own_cache(tiny_model, tmp_path):
    plain = Encoder(str(tiny_model), tmp_path)
    plain.prepare(TEXTS)
    for instruction in ("grumble: ", "sunshine: "):
        asked = Encoder(str(tiny_model), tmp_path, instruction=instruction).encode(TEXTS)
        np.testing.assert_allclose(asked, plain.encode([instruction + text for text in TEXTS])[:, 48:], atol=0.01)


def test_the_tuned_path_agrees_with_plain_fp32_alone_and_in_a_batch(real_workspace, tmp_path):
    import torch
    from transformers import AutoModel, AutoTokenizer

    from core.models.int8 import input_bits

    least = {8: 0.999, 7: 0.998}[input_bits()]  # A bit fewer doubles the inputs' rounding.
    folder, texts = hub.model_folder(DEFAULT_ENCODER), [*TEXTS[:3], "A short one too."]
    tokenizer, network = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder, dtype="float32")
    together = Encoder(DEFAULT_ENCODER, tmp_path / "together").encode(texts)
    for text, vector in zip(texts, together, strict=True):
        with torch.no_grad():
            states = network(**tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states
        exact = torch.cat([states[layer][0].mean(0) for layer in (6, 8, 10, 12)]).numpy()
        alone = Encoder(DEFAULT_ENCODER, tmp_path / "alone").encode([text])[0]
        np.testing.assert_allclose(alone, vector, atol=0.03)
        for ours in (vector, alone):
            assert ours @ exact / np.linalg.norm(ours) / np.linalg.norm(exact) > least


def test_a_failed_download_says_what_to_do(monkeypatch):
    with stand_in_server(lambda request: (404, b"")) as address:
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        with pytest.raises(HateLensError, match=r"'lab/none' could not be downloaded .* give its folder instead"):
            hub.model_folder("lab/none")


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(HateLensError, match="holds no transformers model"):
        Encoder(str(tmp_path), tmp_path)
