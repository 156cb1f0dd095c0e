"""How numeric kernels are compiled, and how many threads they may use."""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import joblib
import numba
import numpy as np
import threadpoolctl
from numpy.typing import NDArray

from worker.numeric.kernel_cache import keep_on_disk

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])

# joblib counts a container's CPU quota as well as the affinity mask; numba counts only the mask.
# A window's loops are too short to keep more than eight threads busy.
THREADS: int = min(joblib.cpu_count(), numba.config.NUMBA_NUM_THREADS, 8)

# Sums may be reordered, so that loops vectorise. Infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    """Compiled once for this processor and cached on disk. It releases the GIL.

    Array expressions, slices that are assigned, and calls with other types all take long to compile.
    """
    return _compiled(function)


def leaf(function: Function) -> Function:
    """A kernel that makes no array, and calls none that does. It counts no references, and is inlined."""
    return _compiled(function, _nrt=False, forceinline=True)


def _compiled(function: Function, **options: bool) -> Function:
    options |= {"nogil": True, "no_cfunc_wrapper": True}
    compiled = numba.njit(error_model="numpy", fastmath=_FAST_MATH, **options)(function)
    keep_on_disk(compiled, function)
    return cast(Function, compiled)


@functools.cache
def _blas() -> tuple[Any, threading.RLock]:
    return threadpoolctl.ThreadpoolController().select(user_api="blas"), threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_blas.cache_clear)


@contextlib.contextmanager
def all_cores() -> Iterator[None]:
    """Gives the cores to one caller's kernels. BLAS keeps to one thread, or the two would fight."""
    blas, lock = _blas()
    with lock, blas.limit(limits=1):
        yield
