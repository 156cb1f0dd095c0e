"""A logarithm for kernels' loops. The library's is a call, which keeps a loop from vectorising."""

import numpy as np

from worker.numeric.kernels import leaf

_ROOT_HALF = np.float32(0.5**0.5).view(np.int32)
_FRACTION_BITS = 23
_ONE, _LOG_TWO = np.float32(1), np.float32(np.log(2))
_SERIES = tuple(np.float32(2 / power) for power in (1, 3, 5, 7))


@leaf
def logarithm(number: np.float32) -> np.float32:
    """Of a positive number, to six digits: its power of two, and a series for the rest."""
    bits = np.float32(number).view(np.int32)
    power = np.int32(np.int32(bits - _ROOT_HALF) >> _FRACTION_BITS)
    rest = np.int32(bits - (power << _FRACTION_BITS)).view(np.float32)
    part = (rest - _ONE) / (rest + _ONE)
    square = part * part
    series = _SERIES[0] + square * (_SERIES[1] + square * (_SERIES[2] + square * _SERIES[3]))
    return np.float32(np.float32(power) * _LOG_TWO + part * series)
