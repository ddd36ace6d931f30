"""Asking for memory ahead of its use.

A network's edges point all over every array, and on a large one waiting for those rows takes longer than the
arithmetic. The compiled loops know which rows they will need a little later, and say so.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

# How many entries ahead to ask, and the bytes that one request brings.
LOOK_AHEAD, CACHE_LINE = 24, 64


@njit(cache=True, inline="always")
def prefetch(X: np.ndarray, i: int) -> None:
    """Start loading X[i], or the beginning of it if it is a long row."""
    first, length = np.intp(X.ctypes.data) + i * X.strides[0], min(X.strides[0], 4 * CACHE_LINE)
    for offset in range(0, length, CACHE_LINE):
        _request(first + offset)
    _request(first + length - 1)


@njit(cache=True, inline="always")
def ahead(values: np.ndarray, position: int, steps: int) -> int:
    """The value that a loop over `values` will meet after some more steps, or the last one."""
    return values[min(position + steps, len(values) - 1)]


def _hint(typing_context: Any, address: Any) -> Any:
    """Ask the processor to start loading an address. It is only a hint, so no address can do harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, int32 = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # For reading, kept in every level of the cache, and data rather than code.
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), int32(0), int32(3), int32(1)])

    return types.void(types.intp), emit


_request: Any = intrinsic(_hint)
