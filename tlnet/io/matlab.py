"""MATLAB files as network-embedding papers share them."""

from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any

from scipy import sparse

from tlnet.io.files import InputError, check_limit, read_bytes, reading
from tlnet.network import Network

VARIABLES = {
    "adjacency": ("network", "graph", "adjacency", "adj", "a", "w"),
    "labels": ("group", "label", "labels", "gnd", "y"),
    "features": ("attrb", "attributes", "features", "x"),
}


def read_mat(path: Path, *, weighted: bool = True, **options: Any) -> Network:
    """A network from the variables `network`, `group` and `attrb`, or their other names in `VARIABLES`."""
    from scipy.io import loadmat, whosmat

    with reading(path):
        data = read_bytes(path)
        listed = whosmat(BytesIO(data))
        check_limit(
            path.name,
            n_cells=sum(prod(shape) for _, shape, kind in listed if kind not in ("sparse", "logical")),
        )
        stored = {name.lower(): value for name, value in loadmat(BytesIO(data), spmatrix=False).items()}
    adjacency, labels, features = (
        next((stored[name] for name in names if name in stored), None) for names in VARIABLES.values()
    )
    if adjacency is None:
        raise InputError(f"{path.name} holds {[name for name, *_ in listed]}. Call the adjacency 'network'.")
    if labels is not None and 1 in labels.shape:  # MATLAB stores a vector as a matrix
        labels = (labels.toarray() if sparse.issparse(labels) else labels).ravel()
    try:
        return Network(adjacency if weighted else adjacency != 0, labels, features, **options)
    except ValueError as error:
        raise InputError(f"{path.name}: {error}") from None
