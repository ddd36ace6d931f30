"""Graphs and matrices, in memory or in the files that networkx, SciPy and NumPy write."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.io.edges import Links
from tlnet.io.files import InputError, check_limit, kind_of, read_bytes, read_text, reading
from tlnet.io.sources import as_text, from_frame
from tlnet.io.table import key
from tlnet.labels import as_index
from tlnet.matrices import check_size, clean_adjacency
from tlnet.network import Network

GRAPH_FILES = (".graphml", ".gml", ".gexf", ".net", ".adjlist", ".json")
MATRIX_FILES = (".mtx", ".npz", ".npy")


def read_graph(path: Path, encoding: str | None, label: Any) -> Any:
    """The networkx graph in a file."""
    import networkx as nx

    kind = kind_of(path)
    with reading(path):
        if kind == ".graphml":
            graph = nx.read_graphml(BytesIO(read_bytes(path)))
            return _with_defaults(graph, graph.graph["node_default"], graph.graph["edge_default"])
        if kind == ".gexf":  # an edge without a weight has weight 1, and Gephi leaves that out
            graph = nx.read_gexf(BytesIO(read_bytes(path)))
            return _with_defaults(graph, graph.graph.get("node_default", {}), {"weight": 1})
        text = read_text(path, encoding)[0]
        if kind == ".net":
            return nx.parse_pajek(text)
        if kind == ".adjlist":
            return nx.parse_adjlist(filter(str.strip, text.replace(",", " ").splitlines()))
        if kind == ".json":
            data = json.loads(text)
            return nx.node_link_graph(data, edges="links" if "links" in data else "edges")
        # Real GML files repeat edges without declaring it, which networkx refuses.
        graph = nx.parse_gml(text.replace("[", "[ multigraph 1 ", "multigraph" not in text), label=None)
    names = nx.get_node_attributes(graph, "label")
    if key(label) == "label" or len(set(names.values())) < len(graph):
        return graph
    return nx.relabel_nodes(graph, names)


def _with_defaults(graph: Any, of_nodes: dict[str, Any], of_edges: dict[str, Any]) -> Any:
    for items, defaults in ((graph.nodes(data=True), of_nodes), (graph.edges(data=True), of_edges)):
        for *_, data in items:
            data.update(defaults | data)
    return graph


def from_graph(graph: Any, name: str, weight: Any, keep_ids: bool) -> Links:
    """A networkx graph's edges, with its node attributes as a table."""
    present = {attribute for *_, data in graph.edges(data=True) for attribute in data}
    wanted = ["weight", "value"] if weight in (None, True) else [] if weight is False else [key(weight)]
    found = next((attribute for name in wanted for attribute in present if key(attribute) == name), None)
    if weight and found is None:
        raise InputError(f"{name}: no edge has the attribute {weight!r}. Give weight one of {sorted(present)}.")
    try:
        network = Network.from_networkx(graph, weight=found)
    except ValueError as error:
        raise InputError(f"{name}: {error}".replace("weight=None", "weight=False")) from None
    ids = pd.Index([as_text(node).strip() for node in graph], dtype="str")
    if ids.has_duplicates:
        raise InputError(f"{name}: two nodes are both written {ids[ids.duplicated()][0]!r}. Rename one.")
    frame = pd.DataFrame([data for _, data in graph.nodes(data=True)], dtype=object)
    frame = frame.rename(columns=str).set_axis(ids.rename("node id"))
    values = dict(zip(ids, as_index(graph), strict=True)) if keep_ids else {}
    return Links(name, ids, network.adjacency, list(network.cleaned), values, from_frame(frame, name))


def read_matrix(path: Path) -> Any:
    """The array in a Matrix Market, SciPy or NumPy file. Neither library is allowed to unpickle."""
    from scipy.io import mminfo, mmread

    with reading(path):
        data = read_bytes(path)
        if kind_of(path) == ".npy":
            return np.load(BytesIO(data), allow_pickle=False)
        if kind_of(path) == ".npz":
            return sparse.load_npz(BytesIO(data))
        n_rows, _, n_entries, *_ = mminfo(BytesIO(data))
        check_limit(path.name, n_cells=max(n_rows, n_entries))
        return mmread(BytesIO(data), spmatrix=False)


def from_matrix(matrix: Any, name: str, weight: Any, first_id: int = 0, keep_ids: bool = True) -> Links:
    """An adjacency matrix, whose nodes are its row numbers."""
    try:
        check_size(matrix.shape[0], 0)
        adjacency, notes = clean_adjacency(matrix != 0 if weight is False else matrix)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    numbers = pd.RangeIndex(first_id, first_id + adjacency.shape[0])
    ids = numbers.astype("str")
    return Links(name, ids, adjacency, notes, dict(zip(ids.tolist(), numbers, strict=True)) if keep_ids else {})
