"""How the few loops that NumPy cannot vectorise are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(loop: Callable[..., Any]) -> Callable[..., Any]:
    """The loop as machine code, which numba keeps on disk for the next process if it finds a place to write."""
    try:
        return njit(loop, cache=True, nogil=True, fastmath=True)
    except RuntimeError:
        return njit(loop, nogil=True, fastmath=True)
