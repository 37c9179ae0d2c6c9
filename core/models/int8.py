"""A dense layer in 8-bit integers whose result for a token does not depend on the other tokens.

Each token has a scale of its own. A few features of BERT's states are far larger than the rest and would use up
that scale, so features are first centred and evened out, and the weights take up the difference (SmoothQuant,
Xiao et al. 2023).
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

_SMOOTHING = 0.6
_kernel: Callable[[Callable[..., None]], Callable[..., None]] = numba.njit(
    fastmath=True, nogil=True, error_model="numpy"
)
_F = np.float32
_FIXED = _F(4096)


def input_bits() -> int:
    """Without VNNI, pairs of products are summed in 16 bits, which only 7-bit inputs cannot overflow."""
    cpu = torch.cpu.get_capabilities()
    return 8 if cpu.get("avx512_vnni") or cpu.get("avx_vnni") else 7


class Int8Linear:
    """The first batch that it is given fixes how features are evened out, so that must always be the same one."""

    def __init__(self, weight: Tensor, bias: Tensor, *, gelu: bool = False) -> None:
        self._weight, self._bias, self._gelu = weight, bias, gelu
        self._packed: Tensor | None = None
        self._levels = _F(2 ** input_bits() - 1)

    def __call__(self, states: Tensor) -> Tensor:
        if self._packed is None:
            self._calibrate(states)
        whole, scales = torch.empty(states.shape, dtype=torch.uint8), np.empty((len(states), 2), _F)
        _quantise(states.numpy(), self._centre, self._evening, self._levels, whole.numpy(), scales)
        result: Tensor = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 0, self._packed, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        _finish(result.numpy(), scales, self._sums, self._offsets, self._gelu)
        return result

    def _calibrate(self, states: Tensor) -> None:
        weight, centre = self._weight.float(), states.mean(0)
        reach = (states - centre).abs().amax(0)
        reach = reach.clamp(min=float(reach.median()) + 1e-6)  # A feature that is quiet here may not always be.
        spread = reach**_SMOOTHING / (weight.abs().amax(0) + 1e-6) ** (1 - _SMOOTHING)
        evened = weight * spread
        self._steps = evened.abs().amax(1) / 127 + 1e-12
        whole = evened.div_(self._steps[:, None]).round_()
        self._centre, self._evening = centre.numpy(), (1 / spread).numpy()
        self._sums, self._offsets = (whole.sum(1) * self._steps).numpy(), (self._bias + weight @ centre).numpy()
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), [512, weight.shape[1]])
        del self._weight


@_kernel
def _quantise(states: Any, centre: Any, evening: Any, levels: Any, whole: Any, scales: Any) -> None:
    """Each row as `whole * step + least`, with the step and the least value in `scales`."""
    row = np.empty(states.shape[1], _F)
    for i in range(states.shape[0]):
        low = high = np.int32(0)  # In fixed point, since only a search among integers is vectorised.
        for j in range(states.shape[1]):
            row[j] = (states[i, j] - centre[j]) * evening[j]
        for j in range(states.shape[1]):
            low, high = min(low, np.int32(row[j] * _FIXED)), max(high, np.int32(row[j] * _FIXED))
        least, step = _F(low - 1) / _FIXED, (_F(high) - _F(low) + _F(2)) / _FIXED / levels
        for j in range(states.shape[1]):
            whole[i, j] = np.int32((row[j] - least) * (_F(1) / step) + _F(0.5))
        scales[i, 0], scales[i, 1] = step, least


@_kernel
def _finish(products: Any, scales: Any, sums: Any, offsets: Any, gelu: bool) -> None:
    """Undo the rows' scales and add the bias. GELU takes erf from Abramowitz & Stegun's formula 7.1.27."""
    for i in range(products.shape[0]):
        step, least = scales[i, 0], scales[i, 1]
        for j in range(products.shape[1]):
            x = products[i, j] * step + least * sums[j] + offsets[j]
            if gelu:
                z = min(abs(x), _F(20)) * _F(0.70710678)
                base = _F(1) + z * (_F(0.278393) + z * (_F(0.230389) + z * (_F(0.000972) + z * _F(0.078108))))
                x = max(x, _F(0)) - _F(0.70710678) * z / (base * base * base * base)
            products[i, j] = x
