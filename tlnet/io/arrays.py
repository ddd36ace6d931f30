"""Networks stored as arrays: adjacency matrices, NumPy and MATLAB bundles, PyTorch Geometric's `Data`, LINQS."""

from collections.abc import Mapping
from io import BytesIO, StringIO
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.io.edges import UNDIRECTED, Links, read_weights
from tlnet.io.files import File, InputError, check_limit, reading
from tlnet.io.ids import originals
from tlnet.io.numbers import mostly_numbers
from tlnet.io.options import Options
from tlnet.io.sources import texts
from tlnet.io.table import Table, all_match
from tlnet.matrices import EdgeList, clean_adjacency
from tlnet.network import Network

# What each part of a bundle may be called. A sparse one may be stored as adj_data, adj_indices and so on.
VARIABLES = {
    "adjacency": "network graph adjacency adj adj_matrix a w",
    "edges": "edge_index edges edge_list edgelist",
    "weights": "edge_weight edge_weights weights weight",
    "labels": "group label labels node_labels node_label gnd y target",
    "features": "attrb attributes features node_features node_feat attr attr_matrix feat x",
    "classes": "class_names",
    "size": "num_nodes",
}
CSR_PARTS = ("data", "indices", "indptr", "shape")


def from_matrix(matrix: Any, name: str, options: Options, ids: pd.Index | None = None, first: int = 0) -> Links:
    """An adjacency matrix, whose nodes are its row numbers unless it has `ids`."""
    with reading(name):
        W, notes = clean_adjacency(matrix != 0 if options.weight is False else matrix, bool(options.directed))
    numbers, arcs = pd.RangeIndex(first, first + W.shape[0]), (W if options.directed else sparse.triu(W)).tocoo()
    edges = EdgeList(arcs.row, arcs.col, len(numbers), arcs.data)
    if ids is not None:
        return Links(name, ids, edges, notes)
    return Links(name, ids := pd.Index(texts(numbers)), edges, notes, dict(zip(ids.tolist(), numbers, strict=True)))


def from_square(table: Table, options: Options) -> Links | None:
    """The adjacency matrix that a table spells out, with or without ids along its sides, if it is one."""
    cells, columns, size = table.cells, table.columns, len(table.columns)
    if size < 3 or len(cells) not in (size - 1, size, size + 1):
        return None
    top = [table.heading(column) for column in columns] if table.has_header else cells.iloc[0].tolist()
    body, ids = cells if table.has_header else cells.iloc[1:], None
    is_bare = len(cells) == size and not table.has_header and mostly_numbers(cells.iloc[:1, 0])
    if is_bare:
        body = cells
    elif sorted(top[1:]) == sorted(set(body.iloc[:, 0])) and len(body) == size - 1:
        ids, place = pd.Index(body.iloc[:, 0]), dict(zip(top, columns, strict=True))
        columns = [place[name] for name in ids]
    elif len(body) == size == len(set(top) - {""}) and np.isin(body.to_numpy().diagonal(), ["0", "0.0"]).all():
        ids = pd.Index(texts(pd.Index(top)))
    else:
        return None
    grid = body[columns].to_numpy()
    # A few edges with a weight and a time are a square of numbers too, but not a symmetric one.
    doubt = len(columns) == size < 6 and (grid != grid.T).any() and not np.isin(grid, ["0", "1"]).all()
    if doubt or not all(mostly_numbers(body[column].replace("", "0")) for column in columns):
        return None
    table.cells = body.replace("", "0")
    matrix = np.column_stack([read_weights(table, column, options.decimal) for column in columns])
    links = from_matrix(matrix, table.name, options, ids)
    links.notes[:0] = [*table.notes, f"{table.name}: read as an adjacency matrix"]
    links.values = {} if table.values is None else originals(table, [0]) if len(columns) < size else links.values
    return links


def turn_edge_index(table: Table) -> None:
    """Two long rows of whole numbers are the tails and the heads of edges. Make them two columns."""
    if len(table.cells) == 2 and len(table.columns) > 4 and not table.has_header:  # more than a weight and a time
        turned = table.cells.T.set_axis([0, 1], axis=1).set_axis(range(1, len(table.columns) + 1))
        if all(all_match(cells, r"\d+") for _, cells in turned.items()):
            table.note("read as a 2 × edges array")
            table.cells, table.names, table.values = turned, {}, None


def load_arrays(file: File) -> Any:
    """The matrix, or the bundle of named arrays, in a Matrix Market, NumPy or MATLAB file. Nothing is unpickled."""
    from scipy import io

    with reading(file.name):
        if file.kind == ".mtx":
            n_rows, _, n_entries, *_ = io.mminfo(BytesIO(file.data))
            check_limit(file.name, n_cells=max(n_rows, n_entries))
            return io.mmread(BytesIO(file.data), spmatrix=False)
        if file.kind == ".mat":
            listed = io.whosmat(BytesIO(file.data))
            check_limit(
                file.name, n_cells=sum(prod(shape) for _, shape, kind in listed if kind not in ("sparse", "logical"))
            )
            stored = io.loadmat(BytesIO(file.data), spmatrix=False)
            return {name: stored[name] for name, *_ in listed}
        stored = np.load(BytesIO(file.data), allow_pickle=False)
        if file.kind == ".npz" and {"format", "data", "shape"} <= set(stored):
            return sparse.load_npz(BytesIO(file.data))
        return stored["arr_0"] if file.kind == ".npz" and stored.files == ["arr_0"] else stored


def from_bundle(stored: Mapping[str, Any], name: str, options: Options) -> Network:
    """A network from arrays that `VARIABLES` knows by their names."""
    unused = {given.lower().replace(".", "_"): given for given in stored}

    def take(role: str) -> Any:
        for called in (
            [options.weight] if role == "weights" and isinstance(options.weight, str) else VARIABLES[role].split()
        ):
            if all(f"{called}_{part}" in unused for part in CSR_PARTS):
                *parts, shape = (stored[unused.pop(f"{called}_{part}")] for part in CSR_PARTS)
                (matrix := sparse.csr_array(tuple(parts), tuple(shape))).check_format(full_check=True)
                return matrix
            if called in unused:
                return as_array(stored[unused.pop(called)])
        return None

    with reading(name):
        adjacency, edges, weights, labels, features, classes, size = map(take, VARIABLES)
        if adjacency is None and edges is None:
            raise InputError(f"{name} holds {list(stored)}. Call the adjacency 'network', or the edges 'edge_index'.")
        if isinstance(options.weight, str) and weights is None:
            raise InputError(f"{name} holds no {options.weight!r}. Give weight one of {list(stored)}.")
        labels = _one_a_node(labels)
        if adjacency is None:
            by_rows = edges.shape[0] == 2 and (edges.shape[1] != 2 or "edge_index" in stored)
            if edges.ndim != 2 or 2 not in edges.shape or (edges % 1).any() or edges.min(initial=0) < 0:
                raise InputError(f"{name}: the edges must be node numbers from 0, in a 2 × edges or edges × 2 array.")
            tails, heads = (edges if by_rows else edges.T).astype(np.int64)
            sizes = [np.shape(part)[0] for part in (labels, features) if part is not None]
            n_nodes = int(max(sizes or np.ravel(edges.max(initial=0) + 1 if size is None else size)))
            if edges.max(initial=0) >= n_nodes:
                raise InputError(f"{name}: an edge names node {edges.max()}, but the {n_nodes:,} nodes count from 0.")
            weights = None if weights is None or options.weight is False else np.ravel(weights)
            adjacency = EdgeList(tails, heads, n_nodes, weights, repeats=options.repeats)
        elif options.weight is False:
            adjacency = adjacency != 0
        if classes is not None and labels is not None and labels.ndim == 1 and labels.dtype.kind in "iu":
            labels, classes = [int(at) if at < 0 else str(_one_a_node(classes)[at]) for at in labels], None
        notes = [f"{name}: arrays not used: {list(unused.values())}"] if unused else []
        notes += [f"{name}: {UNDIRECTED}"] * (edges is not None and options.directed is None)
        return Network(
            adjacency, labels, features, classes=_one_a_node(classes), cleaned=notes, **_for_network(options)
        )


def as_array(value: Any) -> Any:
    """A tensor, on whatever device, as a NumPy array."""
    for step in ("detach", "cpu", "numpy"):
        value = getattr(value, step)() if hasattr(value, step) else value
    return value if sparse.issparse(value) else np.asarray(value)


def _one_a_node(labels: Any) -> Any:
    """MATLAB stores a vector as a matrix, a string in a cell as an array, and pads the rows of a character matrix."""
    if labels is not None and 1 in labels.shape:
        labels = (labels.toarray() if sparse.issparse(labels) else labels).ravel()
    if labels is None or labels.dtype.kind not in "OUS":
        return labels
    cells = [np.ravel(cell.decode() if isinstance(cell, bytes) else cell).tolist() for cell in labels]
    cells = [[item for item in (i.strip() if isinstance(i, str) else i for i in cell) if item != ""] for cell in cells]
    return pd.Series(cells if max(map(len, cells)) > 1 else [cell[0] if cell else None for cell in cells], dtype=object)


def from_linqs(content: File, cites: File, options: Options) -> Network:
    """`content` has an id, the features and the class a row, and `cites` two ids. Links to other ids are dropped."""
    rows, links = (
        [line for line in file.text(options.encoding).split("\n") if line.strip() and not line.startswith("# ")]
        for file in (content, cites)
    )
    for line in (line for line in links if len(line.split()) != 2):
        raise InputError(f"{cites.name} has the row {line[:40]!r}. Write two ids a row.")
    with reading(f"{content.name}, where each row needs an id, as many numbers as the others and a class,"):
        nodes, rest = zip(*(line.split(maxsplit=1) for line in rows), strict=True)
        # The leading zero lets a file without features through.
        values, labels = zip(*(f"0 {line}".rsplit(maxsplit=1) for line in rest), strict=True)
        features = sparse.csr_array(np.loadtxt(StringIO("\n".join(values)), ndmin=2)[:, 1:])
    if (ids := pd.Index(nodes)).has_duplicates:
        raise InputError(f"{content.name} lists {ids[ids.duplicated()][0]!r} more than once. Keep one row.")
    ends = ids.get_indexer(" ".join(links).split()).reshape(-1, 2)
    if not (found := (ends >= 0).all(axis=1)).any():
        raise InputError(f"No link of {cites.name} joins two ids of {content.name}. Check that they belong together.")
    notes = [f"links to ids with no content row dropped: {(~found).sum():,}"] * (not found.all())
    notes += [f"{cites.name}: {UNDIRECTED}"] * (options.directed is None)
    with reading(content.name):
        # A row names the cited paper first.
        edges = EdgeList(ends[found, 1], ends[found, 0], len(ids), repeats=options.repeats)
        return Network(edges, labels, features, ids, cleaned=content.notes + notes, **_for_network(options))


def _for_network(options: Options) -> dict[str, Any]:
    return {"directed": bool(options.directed), "minus_one": options.minus_one, "name": options.name}
