"""Finished cells of a sweep on disk, keyed by data, parameters, seed and code."""

import hashlib
import inspect
import json
import pickle
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import tlnet
from tlnet import paths
from tlnet.memo import full_fingerprint
from tlnet.network import Network

LIBRARIES = ("numpy", "scipy", "pandas", "sklearn", "numba")


class CellCache:
    """One small JSON file a cell, holding its metrics and a checksum. Several runs may share the folder."""

    def __init__(self, folder: Path, version: str) -> None:
        self.folder = folder.expanduser() / version[:16]
        self.folder.mkdir(parents=True, exist_ok=True)

    def read(self, key: str) -> dict[str, float] | None:
        """The stored row; None if it is missing or damaged, so that it is computed again."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            entry = json.loads((self.folder / f"{key}.json").read_bytes())
            if entry["checksum"] == _checksum(key, entry["row"]):
                return entry["row"]
        return None

    def write(self, key: str, row: dict[str, float]) -> None:
        # Renaming is atomic: another run sees the whole entry or none.
        with tempfile.NamedTemporaryFile("w", dir=self.folder, suffix=".part", delete=False) as file:
            json.dump({"row": row, "checksum": _checksum(key, row)}, file)
        Path(file.name).chmod(0o644)
        Path(file.name).replace(self.folder / f"{key}.json")


def _checksum(key: str, row: Any) -> str:
    return hashlib.sha256(json.dumps([key, row]).encode()).hexdigest()


def code_version() -> str | None:
    """A hash of tlnet's source and its libraries' versions. None if the source has changed since it was imported."""
    sources = sorted(paths.PACKAGE.rglob("*.py"))
    if any(path.stat().st_mtime > tlnet._IMPORTED_AT for path in sources):
        return None
    return describe([[path.read_bytes() for path in sources], [import_module(name).__version__ for name in LIBRARIES]])


def describe(value: Any) -> str | None:
    """A hash of everything about a network, model or setting that a result could depend on, or None.

    It is None if the value holds any code from outside tlnet, `LIBRARIES` and Python itself. No key could tell what
    such code imports or reads, or whether its file is still what was loaded.
    """
    pickler = _TrustedCodeOnly(stream := BytesIO())
    pickler.fast = True  # or equal values would differ by which of their parts are the same object
    try:
        pickler.dump(value)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return None
    return hashlib.sha256(stream.getvalue()).hexdigest()


class _TrustedCodeOnly(pickle.Pickler):
    """Pickling visits every object inside a value, and names the code of each."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) is Network:
            return str, (full_fingerprint(value) + repr(value.nodes.tolist()),)
        code = value if inspect.isclass(value) or inspect.isfunction(value) else type(value)
        if str(code.__module__).split(".")[0] not in ("tlnet", *LIBRARIES, *sys.stdlib_module_names):
            raise pickle.PicklingError(f"{code} is the user's code.")
        return NotImplemented
