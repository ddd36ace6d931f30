"""MATLAB files as network-embedding papers share them."""

from pathlib import Path
from typing import Any

from scipy.io import loadmat

from tlnet.network import Network


def read_mat(path: Path, *, weighted: bool = True, **options: Any) -> Network:
    """A network from the variables `network` or `graph`, `group` or `label`, and `attrb`."""
    stored = loadmat(path)
    adjacency = stored.get("network", stored.get("graph"))
    labels = stored.get("group", stored.get("label"))
    return Network(adjacency if weighted else adjacency != 0, labels, stored.get("attrb"), **options)
