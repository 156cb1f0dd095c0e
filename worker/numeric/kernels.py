"""How numeric kernels are compiled, and how many threads they may use."""

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator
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

# An OpenMP thread spins between parallel loops. A short spin bridges the gap between two t-SNE
# iterations, and still frees the core for Redis or another feed.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

# Rows are dealt in turn to this many lanes, so that threads get equal work though long rows come first.
LANES = 16

prange = cast(Callable[[int], Iterable[int]], numba.prange)

# Sums may be reordered, so that loops vectorise. Infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": _FAST_MATH}


def _compiled(function: Function, parallel: bool) -> Function:
    compiled = numba.njit(parallel=parallel, **_OPTIONS)(function)
    keep_on_disk(compiled, function)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compiled once for this processor and cached on disk. It releases the GIL."""
    return _compiled(function, parallel=False)


def threaded_kernel(function: Function) -> Function:
    """A kernel with `prange` loops. Each thread writes only its own rows, so the result is repeatable."""
    return _compiled(function, parallel=True)


@functools.cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401 (numba's `dot` calls SciPy's BLAS, which must be loaded to be limited)

    return threadpoolctl.ThreadpoolController().select(user_api="blas")


_CORES = threading.RLock()


@contextlib.contextmanager
def threads_if(worthwhile: bool) -> Iterator[None]:
    """Very short parallel loops gain little, and each can wait milliseconds for a core that is in use."""
    threads = numba.get_num_threads()
    numba.set_num_threads(threads if worthwhile else 1)
    try:
        yield
    finally:
        numba.set_num_threads(threads)


@contextlib.contextmanager
def all_cores() -> Iterator[None]:
    """Gives the cores to one caller's threaded kernels. BLAS keeps to one thread, or the two would fight."""
    with _CORES, _blas().limit(limits=1):
        numba.set_num_threads(THREADS)
        yield
