"""`read_network`: one call from the files people have to a `Network`."""

import json
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.io import arrays, graphs
from tlnet.io.edges import Links, read_edges
from tlnet.io.files import File, InputError, open_file, reading
from tlnet.io.header import settle_edge_header
from tlnet.io.names import is_edge_header
from tlnet.io.nodes import join, listed_ids, open_nodes
from tlnet.io.options import Options
from tlnet.io.sources import WORKBOOKS, read_table, texts
from tlnet.io.table import Table
from tlnet.network import Network

LINQS = (".content", ".cites")


def read_network(
    edges: Any,
    nodes: Any = None,
    *,
    node_id: Any = None,
    label: Any = None,
    features: Any = None,
    feature_table: Any = None,
    ends: Any = None,
    weight: Any = None,
    directed: bool | None = None,
    repeats: str | None = None,
    bipartite: bool | None = None,
    header: bool | None = None,
    comments: bool | None = None,
    multilabel: bool | None = None,
    label_separator: str | None = None,
    unknown: Any = None,
    minus_one: str | None = None,
    match_case: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    name: str | None = None,
) -> Network:
    """A network from a table of edges and a table of nodes. Its `cleaned` says what was done to them.

    A column is given by its name, in any letter case, or by its number from 1. Several are a list, or "a,b",
    or a pattern such as "tag_*". The options from `ends` on are needed only where a message asks for them.

    Parameters
    ----------
    edges : a table, a networkx graph, an adjacency matrix, a PyTorch Geometric `Data`, or a file of such things
        A table is delimited text, a workbook ("book.xlsx#Sheet" picks a sheet), Parquet or a DataFrame.
    nodes : a table with a row for each node; a graph's own node attributes by default
    node_id : the column of ids, by default the first
    label : the column of labels, or several indicator columns; False for none
        By default a column called label or class, or the only other column.
    features : the columns to use as features; "zip:categorical" states a kind (or numeric, text, vector, set)
    feature_table : a further table, by node id, to take the features from; all its columns by default
    ends : the two columns of ids in the edge table
    weight : the column of weights; False to ignore weights
    directed : whether to keep the arcs; by default, if the graph or the file declares a direction
    repeats : "sum" adds up all the rows of a pair, and "max" keeps the heaviest
        By default, rows in one direction add up if they differ in any column; copies and mirrored rows count once.
    bipartite : whether the two ends are two kinds of node, so that user 1 is not item 1
    header : whether the edge table starts with column names
    comments : whether lines that start with # or %, but split like rows, are comments
    multilabel : whether a node may have several labels
    label_separator : what stands between the labels of one cell
    unknown : the words that stand for an unknown label, beside the empty cell
    minus_one : "unknown" or "class", the meaning of the label −1
    match_case : whether labels, or ids in two files, that differ only in letter case are different
    decimal : "." or ","
    encoding : Python's name for that of the text files which are not Unicode

    Raises
    ------
    InputError, a ValueError that names the file, the row or column, and the mend.

    Examples
    --------
    >>> from tlnet.paths import EXAMPLES
    >>> read_network(EXAMPLES / "edges.csv", EXAMPLES / "nodes.csv", label="topic", features="pages,venue")
    <Network: 240 nodes, 600 edges, 4 classes, 72 labelled, 4 features>
    """
    options = Options(**{option: value for option, value in locals().items() if option not in ("edges", "nodes")})
    file = open_file(edges) if isinstance(edges, str | Path) else File("the network", "", b"")
    if file.kind in LINQS and (nodes is None or re.search(r"\.(content|cites)(\.\w+)?$", str(nodes))):
        source, nodes = arrays.from_linqs(*_linqs_files(file, edges, nodes), options), None
    else:
        with reading(file.name):
            source = _parse(file, options) if isinstance(edges, str | Path) else edges
            source = _recognise(source, file.name, options)
    if isinstance(source, Network) and nodes is None:
        if options.names("nodes") or options.feature_table is not None:
            raise InputError(f"{file.name} brings its own labels and features. Leave out label, features and node_id.")
        return source.with_labels(None) if label is False else source
    table = open_nodes(edges if nodes is None and label and file.kind in WORKBOOKS else nodes, options)
    links = _links(source, file, table, options)
    links.notes[:0] = file.notes
    if isinstance(edges, str | Path):
        links.values = {}  # ids from files are text
    return join(links, table, options)


def _linqs_files(file: File, path: Any, other_path: Any) -> tuple[File, File]:
    """The content and the links. Unless both are given, the second lies beside the first."""
    stem, _, compression = str(path).rpartition(file.kind)
    if file.kind == ".content":
        return file, open_file(other_path or f"{stem}.cites{compression}")
    return open_file(other_path or f"{stem}.content{compression}"), file


def _parse(file: File, options: Options) -> Any:
    """What a file holds, as it would be in memory. A file of a table stays as it is."""
    if file.kind in graphs.GRAPH_READERS:
        return graphs.GRAPH_READERS[file.kind](file, options)
    if file.kind in (".mtx", ".npz", ".npy", ".mat"):
        return arrays.load_arrays(file)
    return json.loads(file.text(options.encoding)) if file.kind in (".json", ".cyjs") else file


def _recognise(source: Any, name: str, options: Options) -> Any:
    """Any graph as a `Graph`, and any bundle of arrays as a `Network`."""
    if hasattr(source, "is_multigraph"):
        return graphs.from_networkx(source, options.directed)
    if hasattr(source, "edge_types"):
        raise InputError(f"{name} has several kinds of node or edge. Pass its to_homogeneous().")
    if hasattr(source, "edge_index") and not isinstance(source, pd.DataFrame):  # PyTorch Geometric's Data
        stored = source.keys() if callable(getattr(source, "keys", None)) else vars(source)
        parts = {part: getattr(source, part, None) for part in [*stored, "edge_index", "x", "y"]}
        return arrays.from_bundle({part: value for part, value in parts.items() if value is not None}, name, options)
    if isinstance(source, dict) and not any(hasattr(part, "shape") for part in source.values()):
        return graphs.from_node_link(source)
    if isinstance(source, Mapping):
        return arrays.from_bundle(source, name, options)
    return arrays.as_array(source) if hasattr(source, "detach") else source


def _links(source: Any, file: File, nodes: Table | None, options: Options) -> Links:
    if isinstance(source, graphs.Graph):
        return graphs.from_graph(source, file.name, options)
    if isinstance(source, Network):
        links = arrays.from_matrix(source.arcs, file.name, options, pd.Index(texts(source.nodes)))
        links.notes += [*source.cleaned, f"{file.name}: only the edges used, beside the tables given"]
        links.values = dict(zip(links.ids.tolist(), source.nodes, strict=True))
        return links
    if isinstance(source, np.ndarray) and source.ndim == 2 and options.ends is None:
        if source.shape[0] == source.shape[1] and source.dtype.kind not in "OUS":
            return arrays.from_matrix(source, file.name, options, first=int(file.kind == ".mtx"))
        if source.shape[0] == 2 < source.shape[1] and source.dtype.kind in "iuf":
            source = source.T
            file.notes.append(f"{file.name}: read as a 2 × edges array")
    if sparse.issparse(source):
        return arrays.from_matrix(source, file.name, options, first=int(file.kind == ".mtx"))
    wanted = options.names("edges")
    table = read_table(source, "edges", partial(is_edge_header, wanted=wanted), options)
    table.name = table.name if source is file or not file.data else file.name
    if options.ends is None:
        if nodes is not None and nodes.name == table.name and nodes.cells.equals(table.cells):
            table.fail("this table is given for both the edges and the nodes. Give the labels' own table as nodes")
        if square := arrays.from_square(table, options):
            return square
        arrays.turn_edge_index(table)
    if table.names is None:
        settle_edge_header(table, wanted, options.header, listed_ids(nodes, table))
    return read_edges(table, options)
