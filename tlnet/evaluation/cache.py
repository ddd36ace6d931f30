"""Finished cells of a sweep on disk, keyed by data, parameters, seed and code."""

import hashlib
import inspect
import json
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
import numpy as np
from scipy import sparse

from tlnet import paths
from tlnet.network import Network

LIBRARIES = ("numpy", "scipy", "pandas", "sklearn", "numba")


class CellCache:
    """One small JSON file a cell, holding its metrics and a checksum. Several runs may share the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser() / code_version()[:16]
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


@cache
def code_version() -> str:
    """A hash of tlnet's source and of the versions of the libraries that do its arithmetic."""
    sources = [path.read_bytes() for path in sorted(paths.PACKAGE.rglob("*.py"))]
    return joblib.hash([sources, [version(name.replace("sklearn", "scikit-learn")) for name in LIBRARIES]], "sha1")


def describe(value: Any) -> str:
    """A hash of everything about a network, model or setting that a result could depend on."""
    if isinstance(value, Network):
        names = [repr(index.tolist()) for index in (value.nodes, value.classes, value.feature_names)]
        labels = (value.indicator, value.known.to_numpy(), value.multilabel)
        return describe((value.fingerprint, *labels, *names, *value.spaces))
    if isinstance(value, list | tuple):
        parts: Any = [describe(part) for part in value]
    elif isinstance(value, dict):
        parts = describe(list(value.items()))
    elif sparse.issparse(value):
        parts = describe((value.shape, *sparse.find(value)))
    elif inspect.isclass(value) or inspect.isroutine(value):
        parts = _code(value)
    elif hasattr(value, "get_params"):
        parts = describe((type(value), value.get_params(deep=False)))
    elif isinstance(value, np.ndarray) or type(value).__module__.split(".")[0] in ("builtins", *LIBRARIES):
        parts = value
    else:
        parts = [_code(type(value)), cloudpickle.dumps(value)]
    return joblib.hash(parts, "sha1")


def _code(definition: Any) -> list[Any]:
    """The code behind a class or function: by name for ours and the libraries', in full for the user's."""
    parts: list[Any] = []
    for part in getattr(definition, "__mro__", [definition]):
        module = part.__module__ or "builtins"
        parts.append(f"{module}.{part.__qualname__}")
        if (package := module.split(".")[0]) in ("tlnet", *LIBRARIES, *sys.stdlib_module_names):
            continue
        # A notebook's definitions are pickled by value; an imported one is read from its files.
        parts.append(cloudpickle.dumps(part))
        if package != "__main__":
            loaded = [m for name, m in sorted(sys.modules.items()) if name.split(".")[0] == package]
            files = [Path(file) for m in loaded if (file := getattr(m, "__file__", None))]
            parts += [file.read_bytes() for file in files if file.is_file()]
    return parts
