"""The settings that a fit changes for the whole process, and their return when the last thread is done."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

import scipy.linalg  # noqa: F401  Loads SciPy's own BLAS, so that `thread_pools` sees it.
from threadpoolctl import ThreadpoolController

thread_pools = cache(ThreadpoolController)

_lock, _changes, _n_inside = threading.Lock(), ExitStack(), 0
_caught: ContextVar[list[Warning] | None] = ContextVar("caught", default=None)


@contextmanager
def one_thread() -> Iterator[None]:
    """Give BLAS one thread.

    Our dense products are small. NumPy's and SciPy's idle BLAS threads spin between them and crowd each other out,
    which can make a fit several times slower on two cores than on one.

    That limit and the warning filters belong to the whole process. Threads that each saved and restored them would
    restore one another's changes, so the first thread in saves them and the last one out restores them.
    """
    global _n_inside
    with _lock:
        if not _n_inside:
            _changes.enter_context(thread_pools().limit(limits=1, user_api="blas"))
            _changes.enter_context(warnings.catch_warnings())
            warnings.showwarning = partial(_show_or_catch, warnings.showwarning)
        _n_inside += 1
    try:
        yield
    finally:
        with _lock:
            _n_inside -= 1
            if not _n_inside:
                _changes.close()


@contextmanager
def caught_warnings() -> Iterator[list[Warning]]:
    """`one_thread`, with this thread's warnings collected in a list. Other threads' are shown as usual."""
    caught: list[Warning] = []
    token = _caught.set(caught)
    try:
        with one_thread():
            warnings.simplefilter("always", UserWarning)
            yield caught
    finally:
        _caught.reset(token)


def _show_or_catch(show: Any, message: Warning, *place: Any, **options: Any) -> None:
    if (caught := _caught.get()) is None:
        show(message, *place, **options)
    else:
        caught.append(message)
