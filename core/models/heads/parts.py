"""What the heads are built from.

States are batch by token by feature, and zero at padding. A mask is batch by token by 1, and true at real tokens.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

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
        self.lstm = nn.LSTM(width, size, depth, batch_first=True, bidirectional=True, dropout=dropout * (depth > 1))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        packed = nn.utils.rnn.pack_padded_sequence(
            states, mask.sum((1, 2)).cpu(), batch_first=True, enforce_sorted=False
        )
        _, (last, _) = self.lstm(packed)
        both: Tensor = self.dropout(torch.cat([last[-2], last[-1]], dim=1))
        return both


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
