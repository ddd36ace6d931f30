"""A store for work that does not depend on labels, shared by all the splits of one network."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

MAX_ENTRIES = 256


class Memo:
    """Results by key; past `MAX_ENTRIES` the oldest is dropped.

    Every copy of a network with other labels shares its memo, so nothing computed from labels may go in.
    A key holds every setting that the result depends on, and callers never change a result in place.
    """

    def __init__(self) -> None:
        self.entries: dict[Hashable, Any] = {}
        self.used: set[Hashable] = set()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The result stored under `key`, computed the first time it is asked for."""
        value = self.entries[key] if key in self.entries else compute()
        self.put(key, value)
        return value

    def put(self, key: Hashable, value: Any) -> None:
        self.entries[key] = value
        self.used.add(key)
        if len(self.entries) > MAX_ENTRIES:
            self.entries.pop(next(iter(self.entries)), None)

    def recently_used(self) -> dict[Hashable, Any]:
        """The entries asked for since `used` was last cleared."""
        return {key: value for key, value in list(self.entries.items()) if key in self.used}
