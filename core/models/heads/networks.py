"""Each head by its name: a block that pools the tokens, then a dense layer."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from ...registry import Preset
from .blocks import Axel, Cbam, Csar, Ram, Rcab
from .parts import Attention, BiLstm, Pool, average, first, maximum, variance

_DEPTHS = {"lstm": 1, "lstm2": 2}
_POOLS: dict[str, Pool] = {"dense": first, "maxpool": maximum, "avgpool": average}
_BLOCKS: dict[str, Callable[[int], Pool]] = {
    "attention": Attention,
    "rcab": Rcab,
    "cbam": Cbam,
    "csar": Csar,
    "ram": Ram,
    "axel": Axel,
    "axel-no-max": lambda width: Axel(width, [average]),
    "axel-no-avg": lambda width: Axel(width, [maximum]),
    "axel-unshared": lambda width: Axel(width, shared=False),
    "axel-sum": lambda width: Axel(width, summed=True),
    "axel-tanh": lambda width: Axel(width, activation=torch.tanh),
    "axel-variance": lambda width: Axel(width, [maximum, average, variance]),
}


class Network(nn.Module):
    def __init__(self, name: str, width: int, classes: int, preset: Preset) -> None:
        super().__init__()
        self.pool: Pool
        if name in _DEPTHS:
            self.pool, width = BiLstm(width, preset.rnn_size, _DEPTHS[name], preset.rnn_dropout), 2 * preset.rnn_size
        else:
            self.pool = _POOLS.get(name) or _BLOCKS[name](width)
        self.output = nn.Linear(width, classes)
        nn.init.zeros_(self.output.weight)  # At the paper's low rates, a random start takes many epochs to undo.

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        scores: Tensor = self.output(self.pool(states, mask))
        return scores
