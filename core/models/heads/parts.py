"""What the heads are built from.

States are batch by token by feature, and zero at padding. A mask is batch by token by 1, and true at real tokens.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from .. import hub

Pool = Callable[[Tensor, Tensor], Tensor]
"""From states and a mask to one vector for each text."""

_REDUCTION = 16


def first(states: Tensor, mask: Tensor) -> Tensor:
    return states[:, 0]


def maximum(states: Tensor, mask: Tensor) -> Tensor:
    return states.masked_fill(~mask, -torch.inf).amax(1)


def average(states: Tensor, mask: Tensor) -> Tensor:
    return states.sum(1) / mask.sum(1)


def variance(states: Tensor, mask: Tensor) -> Tensor:
    return average(((states - average(states, mask)[:, None]) * mask) ** 2, mask)


class Attention(nn.Module):
    """A mean of the tokens, weighted by their likeness to a learnt context vector."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.context = nn.Linear(width, 1, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        weights: Tensor = self.context(states).masked_fill(~mask, -torch.inf).softmax(1)
        return (weights.transpose(1, 2) @ states).squeeze(1)


class BiLstm(nn.Module):
    """The top layer's last state in each direction."""

    def __init__(self, width: int, size: int, depth: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.lstm = nn.LSTM(width, size, depth, batch_first=True, bidirectional=True)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        # A direction at a time, with the padding last in both: packed sequences would miss the CPU's fast kernel.
        texts, steps = torch.arange(len(states), device=states.device), torch.arange(states.shape[1]).to(states.device)
        last = mask.sum((1, 2)) - 1
        turned = texts[:, None], (last[:, None] - steps).clamp(min=0)
        for layer in range(self.lstm.num_layers):
            ahead, back = self._run(states, 2 * layer), self._run(states[turned], 2 * layer + 1)
            if layer + 1 < self.lstm.num_layers:
                states = self.dropout(torch.cat([ahead, back[turned]], dim=2))
        both: Tensor = self.dropout(torch.cat([ahead[texts, last], back[texts, last]], dim=1)).float()
        return both

    def _run(self, states: Tensor, direction: int) -> Tensor:
        kind = torch.bfloat16 if self.training and hub.hardware() == ("cpu", "bfloat16") else torch.float32
        weights = [weight.to(kind) for weight in self.lstm.all_weights[direction]]
        start = states.new_zeros(1, len(states), self.lstm.hidden_size, dtype=kind)
        return torch.lstm(states.to(kind), (start, start), weights, True, 1, 0.0, self.training, False, True)[0]


class ChannelScores(nn.Module):
    """Squeeze and excite: a score for each feature, from its statistics over the tokens."""

    def __init__(self, width: int, *pools: Pool) -> None:
        super().__init__()
        self.pools, self.excite = pools, bottleneck(width, width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return torch.stack([self.excite(pool(states, mask)) for pool in self.pools]).sum(0)[:, None]


class AlongTokens(nn.Conv1d):
    """A convolution over the sequence. The batch's padding is zero, as is the convolution's own."""

    def __init__(self, inputs: int, outputs: int, size: int, groups: int = 1) -> None:
        super().__init__(inputs, outputs, size, padding="same", groups=groups)

    def forward(self, states: Tensor) -> Tensor:
        return super().forward(states.transpose(1, 2)).transpose(1, 2)


def bottleneck(width: int, outputs: int) -> nn.Module:
    narrow = max(4, width // _REDUCTION)
    return nn.Sequential(nn.Linear(width, narrow), nn.ReLU(), nn.Linear(narrow, outputs))
