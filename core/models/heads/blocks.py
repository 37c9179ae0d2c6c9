"""AXEL, and the four attention blocks from computer vision that it was derived from (section 2.2 of its paper).

Each turns token states into one vector as wide as they are. The paper does not say how the four end, so here they
take the mean over the tokens.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from .parts import AlongTokens, Attention, ChannelScores, Pool, average, bottleneck, maximum, variance


class Axel(nn.Module):
    """Attention beside pooled states that share a dense layer, fused by a 1x1 convolution. Options give table 11."""

    def __init__(
        self,
        width: int,
        pools: Sequence[Pool] = (maximum, average),
        activation: Callable[[Tensor], Tensor] = torch.relu,
        *,
        shared: bool = True,
        summed: bool = False,
    ) -> None:
        super().__init__()
        self.pools, self.activation, self.attention = pools, activation, Attention(width)
        self.dense = nn.ModuleList(nn.Linear(width, width) for _ in range(1 if shared else len(pools)))
        self.fuse = None if summed else nn.Linear(len(pools) + 1, 1)  # What a 1x1 convolution over channels is.

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        pooled = (self.dense[at % len(self.dense)](pool(states, mask)) for at, pool in enumerate(self.pools))
        channels = torch.stack([self.attention(states, mask), *map(self.activation, pooled)], dim=-1)
        fused: Tensor = channels.sum(-1) if self.fuse is None else self.fuse(channels).squeeze(-1)
        return fused


class Rcab(nn.Module):
    """Zhang et al. (2018): residual channel attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.channels = ChannelScores(width, average)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return average(states + states * self.channels(states, mask).sigmoid(), mask)


class Cbam(nn.Module):
    """Woo et al. (2018): channel attention, then spatial attention from each token's mean and maximum."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.channels, self.tokens = ChannelScores(width, average, maximum), AlongTokens(2, 1, 7)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        scaled = states * self.channels(states, mask).sigmoid()
        summary = torch.stack([scaled.mean(-1), scaled.amax(-1)], dim=-1)
        return average(states + scaled * self.tokens(summary).sigmoid(), mask)


class Csar(nn.Module):
    """Hu et al. (2019): channel and spatial attention side by side, then fused."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.channels, self.tokens = ChannelScores(width, average), bottleneck(width, 1)
        self.fuse = nn.Linear(2 * width, width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        # The fusion is linear, so it gives the same after the mean as before it, for far less work.
        both = [
            average(states * scores.sigmoid(), mask) for scores in (self.channels(states, mask), self.tokens(states))
        ]
        fused: Tensor = self.fuse(torch.cat(both, dim=1))
        return average(states, mask) + fused


class Ram(nn.Module):
    """Kim et al. (2018): channel scores from the variance, added to those of a depthwise convolution."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.channels, self.tokens = ChannelScores(width, variance), AlongTokens(width, width, 3, groups=width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return average(states + states * (self.channels(states, mask) + self.tokens(states)).sigmoid(), mask)
