"""Fine-tuning an encoder: all of it, as Rodriguez & Saynova (2020) do, or its top layers over cached states."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..base import HateLensError, quoted
from . import hub
from .any_network import padded, token_limit
from .calibration import probabilities
from .encoder import MAX_TOKENS
from .learning import Plan, learn, scores
from .protocol import Array, Setting, State, TrainingSet

_TEXTS_AT_ONCE = 2_000  # A tokenizer's output is far larger than its ids.
_LAYERS = dict.fromkeys(("bert", "camembert", "mpnet", "roberta", "xlm-roberta"), "encoder.layer")
_LAYERS["distilbert"] = "transformer.layer"
_DROPOUTS = {
    "hidden_dropout": ("hidden_dropout_prob", "dropout"),
    "attention_dropout": ("attention_probs_dropout_prob", "attention_dropout"),
}


class _Vocabulary(nn.Module):
    """An embedding table of which only the rows that training meets can learn. The others would get no gradient,
    and in a multilingual model they are half of all that Adam would go through."""

    rows: Tensor

    def __init__(self, table: Tensor, rows: Tensor) -> None:
        super().__init__()
        self._table, self.learnt = table.detach(), nn.Parameter(table[rows].detach().float())
        self.register_buffer("rows", rows)

    def forward(self, ids: Tensor) -> Tensor:
        place = torch.searchsorted(self.rows, ids).clamp(max=len(self.rows) - 1)
        found = nn.functional.embedding(place, self.learnt)
        return torch.where((self.rows[place] == ids)[..., None], found, self._table[ids])


class _Dropout(nn.Module):
    """Draws four values from each random number. On a CPU, torch's own takes a fifth of the training time."""

    def __init__(self, chance: float) -> None:
        super().__init__()
        self.p = chance

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.p):
            return states
        drawn = torch.empty(states.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
        kept = drawn[: states.numel()].view(states.shape) >= round(self.p * 2**16) - 2**15
        return states * kept.to(states.dtype).div_(1 - self.p)


class _Given(nn.Module):
    """Stands in for the layers below, whose states are cached."""

    def forward(self, input_ids: None, inputs_embeds: Tensor, *more: Any, **others: Any) -> Tensor:
        return inputs_embeds


class Tuned:
    """A dense layer over the mean of the last layer's token states."""

    def __init__(self, setting: Setting) -> None:
        self._setting, self._encoder, self._spec = setting, setting.encoder(), setting.spec.tuning
        self._device, self._precision = hub.hardware()
        self._frozen = max(0, self._encoder.depth - self._spec.top) if setting.spec.model == "finetune-top" else None

    def fit(self, rows: TrainingSet) -> Self:
        self._build(rows.classes)
        inputs, spec = self._inputs(rows.texts), self._spec
        if self._frozen is None:
            self._narrow(torch.unique(torch.cat(inputs)))
        plan = Plan(spec.rate, spec.batch, spec.epochs, spec.patience, gentle=True)
        self._calibration = learn(self._network, self._ask, inputs, rows, plan, self._setting)
        return self

    def predict_proba(self, texts: Sequence[str], languages: Sequence[str]) -> Array:
        return probabilities(scores(self._network, self._ask, self._inputs(texts)), self._calibration)

    def state(self) -> State:
        weights = {name: tensor.cpu().numpy() for name, tensor in self._network.state_dict().items()}
        return {}, weights | {"calibration": self._calibration}

    def restore(self, state: State) -> Self:
        arrays = dict(state[1])
        self._calibration = arrays.pop("calibration")
        self._build(len(arrays["output.bias"]))
        if self._frozen is None:
            self._narrow(torch.tensor(next(array for name, array in arrays.items() if name.endswith(".rows"))))
        self._network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return self

    def _build(self, classes: int) -> None:
        dropouts = {name: getattr(self._spec, own) for own, names in _DROPOUTS.items() for name in names}
        self._tokenizer, body = hub.load(self._encoder.folder, "AutoModel", to_train=dropouts)
        body.pooler = None  # type: ignore[assignment]
        if self._frozen is not None:
            self._keep_top(body)
        for name, part in list(body.named_modules()):
            if type(part) is nn.Dropout and self._device == "cpu":
                body.set_submodule(name, _Dropout(part.p))
        output = nn.Linear(body.config.hidden_size, classes)
        for weight in output.parameters():
            nn.init.zeros_(weight)
        self._network = nn.ModuleDict({"body": body, "output": output}).to(self._device)
        self._body: Any = body

    def _keep_top(self, body: Any) -> None:
        if not (stack := _LAYERS.get(body.config.model_type)):
            raise HateLensError(f"The layers of {quoted([self._encoder.name])} cannot be trained apart; use finetune.")
        body.set_submodule(stack, body.get_submodule(stack)[self._frozen :])
        body.embeddings = _Given()

    def _narrow(self, rows: Tensor) -> None:
        self._body.set_input_embeddings(_Vocabulary(self._body.get_input_embeddings().weight, rows.to(self._device)))

    def _inputs(self, texts: Sequence[str]) -> list[Tensor]:
        if self._frozen is not None:
            return [torch.from_numpy(text) for text in self._encoder.token_states(texts, [self._frozen])]
        limit = token_limit(self._body.config, MAX_TOKENS)
        inputs = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            with hub.TOKENIZING:
                tokens = self._tokenizer(list(texts[start : start + _TEXTS_AT_ONCE]), truncation=True, max_length=limit)
            inputs += [torch.from_numpy(np.array(ids, np.int64)) for ids in tokens["input_ids"]]
        return inputs

    def _ask(self, inputs: list[Tensor]) -> Tensor:
        whole = self._frozen is None
        joined, mask = padded(inputs, self._device, (self._tokenizer.pad_token_id or 0) * whole)
        given = {"input_ids": joined} if whole else {"inputs_embeds": joined.float()}
        with torch.autocast(self._device, torch.bfloat16, enabled=self._precision == "bfloat16"):
            states = self._body(**given, attention_mask=mask).last_hidden_state
        found: Tensor = self._network["output"]((states * mask[..., None]).sum(1).float() / mask.sum(1, keepdim=True))
        return found
