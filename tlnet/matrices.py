"""Checking and cleaning the adjacency and the features on their way into a `Network`."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

MAX_NODES = 20_000_000
MAX_EDGES = 100_000_000


def check_size(n_nodes: int, n_links: int) -> None:
    """Refuse a network past the stated limit; `n_links` may count each edge in both directions."""
    if n_nodes > MAX_NODES or n_links > 2 * MAX_EDGES:
        raise ValueError(
            f"The network has {n_nodes:,} nodes and {n_links:,} links; tlnet's limit is {MAX_NODES:,} nodes "
            f"and {MAX_EDGES:,} edges. Work on a sample of it."
        )


def as_csr(matrix: Any, what: str) -> sparse.csr_array:
    """A canonical float64 CSR copy of a dense or sparse table of finite numbers."""
    try:
        if not sparse.issparse(matrix):
            matrix = np.asarray(matrix, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The {what} must be a matrix of numbers ({error}).") from None
    if matrix.ndim != 2:
        raise ValueError(f"The {what} must have two dimensions, not shape {matrix.shape}.")
    check_size(matrix.shape[0], 0)
    out = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    out.sum_duplicates()
    _refuse(out, ~np.isfinite(out.data), f"A value of the {what} is missing or infinite", "Fill it in")
    out.eliminate_zeros()
    return out


def _refuse(matrix: sparse.csr_array, bad: np.ndarray, problem: str, mend: str) -> None:
    if bad.any():
        first = int(bad.argmax())
        row = np.searchsorted(matrix.indptr, first, side="right") - 1
        raise ValueError(f"{problem}: {matrix.data[first]} at row {row}, column {matrix.indices[first]}. {mend}.")


def freeze(matrix: sparse.csr_array) -> sparse.csr_array:
    """Make a canonical CSR matrix read-only, with the 32-bit indices that the compiled loops expect."""
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix, np.int32)
    for part in (matrix.data, matrix.indices, matrix.indptr):
        part.flags.writeable = False
    return matrix


def view(matrix: sparse.csr_array) -> sparse.csr_array:
    """A new wrapper around frozen arrays: whatever is done to it leaves the original whole."""
    out = sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), shape=matrix.shape)
    out.has_canonical_format = True
    return out


def clean_adjacency(matrix: Any, directed: bool = False) -> tuple[sparse.csr_array, list[str]]:
    """An adjacency without self-loops, symmetric unless `directed`, and a note for each thing changed to get there."""
    W = as_csr(matrix, "adjacency")
    if W.shape[0] != W.shape[1] or W.shape[0] == 0:
        raise ValueError(f"The adjacency must be square with at least one node, not {W.shape[0]} × {W.shape[1]}.")
    check_size(W.shape[0], W.nnz)
    _refuse(W, W.data < 0, "A weight is negative", "Weights are strengths: drop or rescale such edges")
    notes = []
    if loops := np.count_nonzero(diagonal := W.diagonal()):
        W = W - sparse.diags_array(diagonal)
        notes.append(f"self-loops dropped: {loops:,}")
    if not directed and (uneven := ((transposed := W.T.tocsr()) != W).nnz // 2):
        W = W.maximum(transposed)
        notes.append(f"edges made undirected, at the larger weight of the two directions: {uneven:,}")
    W.sum_duplicates()
    return freeze(W), notes


def adjacency_from_edges(
    first: np.ndarray, second: np.ndarray, n_nodes: int, weights: np.ndarray | None = None
) -> tuple[sparse.csr_array, list[str]]:
    """The adjacency of an edge list given as node positions, and notes on what was cleaned.

    A pair listed several times, in either direction, is one edge with the largest of its weights.
    """
    check_size(n_nodes, len(first))
    low, high = np.minimum(first, second).astype(np.int64), np.maximum(first, second)
    pairs = (low * n_nodes + high)[keep := low != high]
    if weights is not None:
        weights = np.asarray(weights, dtype=float)[keep]
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError("Every weight must be a number, zero or more. Mend or drop the other edges.")
        order = np.argsort(pairs)
        pairs, weights = pairs[order], weights[order]
    else:
        pairs.sort()
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    data = np.ones(len(starts)) if weights is None else np.maximum.reduceat(weights, starts)
    rows, columns = (part.astype(np.int32) for part in np.divmod(pairs[starts], max(n_nodes, 1)))
    upper = sparse.csr_array((data, (rows, columns)), shape=(n_nodes, n_nodes))
    counts = {
        "self-loops dropped": len(keep) - len(pairs),
        "repeated or reversed links merged, at the largest weight": len(pairs) - len(starts),
        "edges of weight zero dropped": np.count_nonzero(data == 0),
    }
    return upper + upper.T, [f"{what}: {count:,}" for what, count in counts.items() if count]


def by_node(table: pd.Series | pd.DataFrame, nodes: pd.Index, what: str) -> pd.Series | pd.DataFrame:
    """Put a pandas object in the order of `nodes`: by id, or by position if its index is only a row count."""
    if table.index.equals(nodes):
        return table
    strangers = table.index[~table.index.isin(nodes)]
    if len(strangers) and table.index.equals(pd.RangeIndex(len(nodes))):
        return table
    if len(strangers):
        raise ValueError(f"The {what} name ids that are not nodes, such as {strangers[:3].tolist()}.")
    if table.index.has_duplicates:
        raise ValueError(f"The {what} list node {table.index[table.index.duplicated()][0]!r} more than once.")
    return (table.astype(object) if table.ndim == 1 else table).reindex(nodes)
