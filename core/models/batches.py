"""Batches of texts of like length, so that little of the work goes into padding."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def batches_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Positions, longest first, in batches of at most `budget` tokens, of which under a tenth is padding."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        width = lengths[batch[0]] if batch else 0
        if batch and ((len(batch) + 1) * width > budget or lengths[position] < 0.9 * width - 2):
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def shuffled_batches(lengths: NDArray[Any], size: int, random: np.random.Generator) -> list[NDArray[Any]]:
    """Positions for one epoch: batches in random order, each of roughly one length."""
    ordered = np.argsort(lengths * random.uniform(0.9, 1.1, len(lengths)))
    return [ordered[start : start + size] for start in random.permutation(range(0, len(lengths), size))]
