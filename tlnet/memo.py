"""Doing costly work once for all the splits of a network: one store for the whole process, bounded in bytes."""

import inspect
import pickle
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from numbers import Integral
from typing import Any, ParamSpec, TypeVar

import joblib

from tlnet.network import Network

P = ParamSpec("P")
T = TypeVar("T")
Entries = dict[Hashable, tuple[Any, int]]  # by key, a result and its size in bytes

MAX_BYTES = 1_000_000_000

_store: Entries = {}  # the least recently used first
_lock = threading.Lock()
_used: ContextVar[Entries | None] = ContextVar("used", default=None)


def once(function: Callable[P, T]) -> Callable[P, T]:
    """Remember the results of a function that needs no labels. Callers must not change a result in place.

    A `Network` argument counts by its edges and features alone, so a result speaks of nodes and features by
    position. It arrives without its labels, which therefore cannot leak from one split into another.
    A call is not remembered if it has a `random_state` other than a whole number, as it would never recur.
    """
    return _remembering(function, lambda network: network.fingerprint, lambda network: network.with_labels(None))


def once_per_labelling(function: Callable[P, T]) -> Callable[P, T]:
    """As `once`, but a `Network` keeps its labels and names, and counts by them too: for work on a source."""
    return _remembering(function, full_fingerprint, lambda network: network)


def full_fingerprint(network: Network) -> str:
    """A hash of the edges, features and labels, and of what the features and classes are called."""
    names = [repr(index.tolist()) for index in (network.classes, network.feature_names)]
    labels = (network.indicator, network.known.to_numpy(), network.multilabel, network.rest)
    return network.fingerprint + joblib.hash((labels, names, network.spaces), "sha1")


def _remembering(
    function: Callable[P, T], identify: Callable[[Network], str], hand_over: Callable[[Network], Network]
) -> Callable[P, T]:
    signature = inspect.signature(function)

    @wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        given = dict(call.arguments)

        def compute() -> T:
            call.arguments.update({name: hand_over(v) for name, v in given.items() if isinstance(v, Network)})
            return function(*call.args, **call.kwargs)

        if not isinstance(given.get("random_state", 0), Integral):
            return compute()
        parts = [identify(v) if isinstance(v, Network) else joblib.hash(v) for v in given.values()]
        return remember((function.__module__, function.__qualname__, *parts), compute)

    return remembering


def remember(key: Hashable, compute: Callable[[], T]) -> T:
    """The result stored under `key`, computed if it is not there."""
    if (entry := _store.get(key)) is None:
        value, buffers = compute(), list[pickle.PickleBuffer]()
        # Pickling finds every array inside a result, and hands them over without copying them.
        size = len(pickle.dumps(value, 5, buffer_callback=buffers.append))
        entry = value, size + sum(memoryview(buffer).nbytes for buffer in buffers)
    adopt({key: entry})
    return entry[0]


def adopt(entries: Mapping[Hashable, tuple[Any, int]]) -> None:
    """Store these entries, perhaps from another process, and drop the least recently used past `MAX_BYTES`."""
    entries = {key: entry for key, entry in entries.items() if entry[1] <= MAX_BYTES}
    if (used := _used.get()) is not None:
        used.update(entries)
    with _lock:
        for key, entry in entries.items():
            _store[key] = _store.pop(key, entry)
        total = sum(size for _, size in _store.values())
        while total > MAX_BYTES:
            total -= _store.pop(next(iter(_store)))[1]


@contextmanager
def recording() -> Iterator[Entries]:
    """Collects the entries that are used inside the block, for another process to `adopt`."""
    used: Entries = {}
    token = _used.set(used)
    try:
        yield used
    finally:
        _used.reset(token)


def about(network: Network) -> Entries:
    """The entries whose keys mention this network."""
    with _lock:
        return {key: entry for key, entry in _store.items() if network.fingerprint in repr(key)}


def clear(keep: Network | None = None) -> None:
    """Forget everything but what is `about` the network to `keep`: to free memory, or to time a fit from cold."""
    kept = {} if keep is None else about(keep)
    with _lock:
        _store.clear()
        _store.update(kept)
