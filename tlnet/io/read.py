"""`read_network`: one call from the files people have to a `Network`."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from tlnet.io.edge_header import is_edge_header, settle_header
from tlnet.io.edges import Links, read_edges, read_square
from tlnet.io.files import InputError, kind_of, locate
from tlnet.io.graphs import GRAPH_FILES, MATRIX_FILES, from_graph, from_matrix, read_graph, read_matrix
from tlnet.io.join import NodeOptions, join
from tlnet.io.linqs import LINQS_FILES, read_linqs
from tlnet.io.matlab import read_mat
from tlnet.io.sources import WORKBOOKS, read_table
from tlnet.io.table import Table, as_list
from tlnet.network import Network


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
    header: bool | None = None,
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
    edges : a table, a networkx graph, an adjacency matrix, or a file that holds one of them
        A table is delimited text, a workbook ("book.xlsx#Sheet" picks a sheet), Parquet or a DataFrame.
    nodes : a table with a row for each node; a graph's own node attributes by default
    node_id : the column of ids, by default the first
    label : the column of labels, or several indicator columns; False for none
        By default a column called label or class, or the only other column.
    features : the columns to use as features; "zip:categorical" states a kind (numeric, categorical, text)
    feature_table : a further table, by node id, to take the features from; all its columns by default
    ends : the two columns of ids in the edge table
    weight : the column of weights; False to ignore weights
    header : whether the edge table starts with column names
    multilabel : whether a node may have several labels
    label_separator : what stands between the labels of one cell
    unknown : the words that stand for an unknown label, beside the empty cell
    minus_one : "unknown" or "class", the meaning of the label −1
    match_case : whether labels, or ids in two files, that differ only in letter case are different
    decimal : "." or ","
    encoding : of the text files, if it is not UTF-8, UTF-16 or Latin-1

    Raises
    ------
    InputError, a ValueError that names the file, the row or column, and the mend.

    Examples
    --------
    >>> from tlnet.paths import EXAMPLES
    >>> read_network(EXAMPLES / "edges.csv", EXAMPLES / "nodes.csv", label="topic", features="pages,venue")
    <Network: 240 nodes, 600 edges, 4 classes, 72 labelled, 4 features>
    """
    options = NodeOptions(
        multilabel, label_separator, unknown, minus_one, match_case,
        node_id, label, features, feature_table, decimal, encoding,
    )  # fmt: skip
    if header not in (None, True, False):
        raise InputError(f"header must be True or False, not {header!r}.")
    path = locate(edges)[0] if isinstance(edges, str | Path) else None
    kind, title = (kind_of(path), path.name) if path else ("", "the graph")
    if path and kind in LINQS_FILES:
        others = [locate(nodes)[0]] if isinstance(nodes, str | Path) else []
        if nodes is None or (others and kind_of(others[0]) in LINQS_FILES):
            _refuse_columns(title, options)
            return read_linqs(path, *others, encoding=encoding, minus_one=minus_one, name=name)
    if path and kind == ".mat":
        network = read_mat(path, weighted=weight is not False, minus_one=minus_one, name=name)
        if nodes is None:
            _refuse_columns(title, options)
            return network
        edges = network.adjacency
    elif path and kind in MATRIX_FILES:
        edges = read_matrix(path)
    elif path and kind in GRAPH_FILES:
        edges = read_graph(path, encoding, label)
    elif path and kind in WORKBOOKS and nodes is None and label:
        nodes = path  # another sheet of the same workbook

    table = options.open(nodes)
    if hasattr(edges, "is_multigraph"):
        links = from_graph(edges, title, weight, keep_ids=path is None)
    elif sparse.issparse(edges) or (isinstance(edges, np.ndarray) and edges.shape == (len(edges),) * 2):
        links = from_matrix(edges, title, weight, first_id=int(kind == ".mtx"), keep_ids=path is None)
    else:
        links = _from_table(edges, table, ends, weight, header, options)
    return join(links, table, options, name)


def _from_table(
    edges: Any, nodes: Table | None, ends: Any, weight: Any, header: bool | None, options: NodeOptions
) -> Links:
    wanted = [part for name in as_list(ends) for part in str(name).split(",")]
    wanted += [weight] if isinstance(weight, str) else []
    table = read_table(edges, "edges", partial(is_edge_header, wanted=wanted), options.encoding)
    if nodes is not None and nodes.name == table.name and nodes.cells.equals(table.cells) and ends is None:
        table.fail("this table is given for both the edges and the nodes. Give the labels' own table as nodes")
    if ends is None and (square := read_square(table, weight, options.decimal)):
        return square
    if table.names is None:
        settle_header(table, wanted, header, options.listed_ids(nodes, table))
    return read_edges(table, ends, weight, options.decimal)


def _refuse_columns(title: str, options: NodeOptions) -> None:
    if options.names("nodes") or options.feature_table is not None:
        raise InputError(f"{title} brings its own labels and features. Leave out label, features and node_id.")
