"""Checking and cleaning the adjacency and the features on their way into a `Network`."""

from dataclasses import dataclass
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
    if isinstance(matrix, EdgeList):
        return matrix.cleaned(directed)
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


@dataclass
class EdgeList:
    """Edges from `tails` to `heads`, as node positions. `Network` takes one in place of an adjacency.

    Rows that repeat a pair in one direction and differ in their weight or `details` are events, and add up.
    Exact copies count once, and an undirected edge has the larger weight of its two directions.
    With `repeats="sum"` every row adds to its pair, and with `repeats="max"` only the heaviest counts.
    """

    tails: np.ndarray
    heads: np.ndarray
    n_nodes: int
    weights: np.ndarray | None = None
    details: pd.DataFrame | None = None
    repeats: str | None = None

    def with_reverses(self, rows: np.ndarray) -> "EdgeList":
        """These rows once more, each in the other direction."""
        both = np.r_[np.arange(len(self.tails)), rows]
        ends = np.r_[self.tails, self.heads[rows]], np.r_[self.heads, self.tails[rows]]
        weights, details = (None if part is None else part.take(both, axis=0) for part in (self.weights, self.details))
        return EdgeList(*ends, self.n_nodes, weights, details, self.repeats)

    def cleaned(self, directed: bool) -> tuple[sparse.csr_array, list[str]]:
        """What `clean_adjacency` returns for a matrix."""
        check_size(self.n_nodes, len(self.tails))
        if not self.n_nodes:
            raise ValueError("The network has no nodes.")
        if self.repeats not in (None, "sum", "max"):
            raise ValueError(f'repeats must be "sum" or "max", not {self.repeats!r}.')
        weights = np.broadcast_to(np.asarray(1 if self.weights is None else self.weights, dtype=float), len(self.tails))
        if not (np.isfinite(weights.sum()) and (weights >= 0).all()):
            raise ValueError("Every weight must be a finite number, zero or more. Mend or drop the other edges.")
        loops, zeros, copies = self.tails == self.heads, weights == 0, self._copies(weights)
        keep = ~(loops | zeros | copies)
        ends = tuple(end.astype(np.int32, copy=False)[keep] for end in (self.tails, self.heads))
        # Counts take half the memory of weights, and moving memory is most of the work.
        data = np.ones(len(ends[0]), dtype=np.int32) if self.weights is None else weights[keep]
        W = arcs = sparse.csr_array((data, ends), shape=(self.n_nodes, self.n_nodes))
        if not directed:
            W = arcs + arcs.T if self.repeats == "sum" else arcs.maximum(arcs.T)
        W.data = W.data.astype(float, copy=False)
        merged = "added up" if self.repeats == "sum" else "merged, at the larger weight"
        counts = {
            "self-loops dropped": loops.sum(),
            "links of weight zero dropped": (zeros & ~loops).sum(),
            f"repeated links {merged if self.repeats else 'merged, as exact copies'}": (copies & ~loops & ~zeros).sum(),
            "repeated links added up": keep.sum() - arcs.nnz,
            f"reversed links {merged}": 0 if directed else arcs.nnz - W.nnz // 2,
        }
        W.sum_duplicates()
        return freeze(W), [f"{what}: {count:,}" for what, count in counts.items() if count]

    def _copies(self, weights: np.ndarray) -> np.ndarray:
        """Which rows add nothing to another row of their pair."""
        copies = np.zeros(len(weights), dtype=bool)
        if self.repeats != "sum":
            pairs = self.tails.astype(np.int64) * self.n_nodes + self.heads
            # Most pairs are listed once, and sorting finds the others far faster than hashing them all.
            ordered = np.sort(pairs)
            rows = np.flatnonzero(pd.Series(pairs, copy=False).isin(ordered[1:][ordered[1:] == ordered[:-1]]))
            rows = rows[np.argsort(-weights[rows], kind="stable")]
            compared = [pairs[rows]]
            if self.repeats is None:
                compared += [weights[rows], *(cells.array[rows] for _, cells in pd.DataFrame(self.details).items())]
            copies[rows] = pd.DataFrame(dict(enumerate(compared))).duplicated()
        return copies


def adjacency_from_edges(
    first: np.ndarray, second: np.ndarray, n_nodes: int, weights: np.ndarray | None = None
) -> tuple[sparse.csr_array, list[str]]:
    """The symmetric adjacency of an `EdgeList` in which a pair has the largest of its weights, and the notes."""
    return EdgeList(first, second, n_nodes, weights, repeats="max").cleaned(directed=False)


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
