"""The roles of a node table's columns, and its join with the links into a `Network`."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tlnet.io import names
from tlnet.io.edges import Links
from tlnet.io.features import feature_columns, read_features, without_leaks
from tlnet.io.files import InputError, reading
from tlnet.io.header import settle_node_header
from tlnet.io.ids import ids_by_row, match_ids, originals, positions
from tlnet.io.label_cells import read_labels
from tlnet.io.numbers import is_missing
from tlnet.io.options import Options
from tlnet.io.sources import read_table
from tlnet.io.table import TEXT, Table, all_match
from tlnet.labels import as_index, too_varied
from tlnet.matrices import EdgeList
from tlnet.network import Network


def open_nodes(source: Any, options: Options, role: str = "nodes") -> Table | None:
    is_header = partial(names.is_node_header, wanted=options.names(role))
    is_frame = isinstance(source, pd.DataFrame) and options.node_id is None and not any(source.index.names)
    if is_frame and all(names.is_wanted([str(column)], options.names(role)) for column in source):
        source = source.rename_axis("node id")  # every column is a label or a feature
    return None if source is None else read_table(source, role, is_header, options)


def listed_ids(nodes: Table | None, links: Table) -> pd.Series:
    """The likely ids of a node table whose header may not be settled: a hint for finding that of the links."""
    if nodes is None:
        return pd.Series([], dtype=TEXT)
    cells, sample = nodes.cells.iloc[int(nodes.names is None) :, :20], links.cells.iloc[:1000, :3].to_numpy().ravel()
    return max(
        (ids[ids != ""] for _, ids in cells.items()), key=lambda ids: (positions(ids.unique(), sample) >= 0).sum()
    )


@dataclass
class _Rows:
    """A table of nodes or of features, with each row's id as the links spell it."""

    table: Table
    ids: pd.Series
    id_column: list[int]  # empty if the rows are the nodes in order
    label_columns: list[int]
    features: dict[int, tuple[str | None, bool]]


def join(links: Links, table: Table | None, options: Options) -> Network:
    """Every node of any table is kept: first those of the node table, in its order, then the others."""
    table, feature_table = table or links.attributes, open_nodes(options.feature_table, options, "features")
    if table is None and (options.label or (options.features is not None and feature_table is None)):
        raise InputError(f"{links.name} holds only edges. Give the table with the labels and features as nodes.")
    nodes, values, rows, labels = links.ids, links.values, None, None
    if table is not None:
        rows = _node_rows(table, links, options)
        labels = read_labels(table, rows.label_columns, rows.ids, options) if rows.label_columns else None
        nodes, values = _listed_first(rows, links), originals(table, rows.id_column) | values
    if feature_table is not None:
        rows = _feature_rows(feature_table, rows, nodes, links.name, options)
        extra = pd.Index(rows.ids[positions(rows.ids, nodes) < 0].unique())
        feature_table.count("nodes in no other table, kept without edges", len(extra))
        nodes = nodes.append(extra)
    features, feature_names = _features(rows, nodes, labels, options.decimal)
    edges, directed = _edges_among(nodes, links, options.directed)
    notes = [note for part in (links, table, feature_table) if part for note in part.notes]
    with reading(links.name):
        return Network(
            edges,
            None if labels is None else labels.reindex(nodes.astype(object)).to_numpy(),
            features,
            as_index([values.get(text, text) for text in nodes.tolist()]) if values else nodes.rename(None).astype(str),
            directed=directed,
            feature_names=feature_names,
            minus_one="class",  # what the user called unknown is gone by now
            name=options.name,
            cleaned=list(dict.fromkeys(notes)),
        )


def _node_rows(table: Table, links: Links, options: Options) -> _Rows:
    """Settle the node table's header, and which columns hold the ids, the labels and the features."""
    has_numbers = table.cells.iloc[:99, :9].map(str.isdecimal).any(axis=None)
    if table.separator == " " and not has_numbers and all_match(links.ids.to_series(), r"\d+"):
        # Without numbers there are no ids, so each line is one label, of several words.
        table.cells = table.cells.agg(" ".join, axis=1).str.strip().astype(TEXT).to_frame()
    settle_node_header(table, options.names("nodes"), links.ids)
    features = feature_columns(table, options.features) if options.feature_table is None else {}
    label = table.select(options.label, "label") if options.label else {}
    taken = [c for c, named in label.items() if named] + [c for c, (_, named) in features.items() if named]
    id_column, ids = _ids(table, taken, links.ids, links.name, options.node_id, options)
    if any(map(label.get, id_column)):
        table.fail("the label column cannot be the ids too. Name the id column with node_id", column=id_column[0])
    label_columns = [column for column in label if column not in id_column]
    if options.label is None:
        label_columns = _usual_label(table, id_column + taken, links.ids)
    if not label_columns:  # else the cells past the header may be more labels
        table.refuse_spill()
    return _Rows(table, ids, id_column, label_columns, features)


def _listed_first(rows: _Rows, links: Links) -> pd.Index:
    listed = pd.Index(rows.ids.unique())
    nodes = listed.append(links.ids[positions(links.ids, listed) < 0])
    rows.table.count("repeated rows merged", len(rows.ids) - len(listed))
    rows.table.count(f"nodes not in {links.name}, kept without edges", len(nodes) - len(links.ids))
    rows.table.count(f"nodes only in {links.name}, kept without a label", len(nodes) - len(listed))
    return nodes


def _feature_rows(table: Table, of_nodes: _Rows | None, nodes: pd.Index, where: str, options: Options) -> _Rows:
    """A column called like the node table's label is the label here too."""
    settle_node_header(table, options.names("features"), nodes)
    table.refuse_spill()
    id_column, ids = _ids(table, [], nodes, where, options.node_id if table.find(options.node_id) else None, options)
    titles = map(of_nodes.table.heading, of_nodes.label_columns + of_nodes.id_column) if of_nodes else []
    label_columns = [column for title in titles if title for column in table.find(title)]
    return _Rows(table, ids, id_column, label_columns, feature_columns(table, options.features))


def _features(rows: _Rows | None, nodes: pd.Index, labels: Any, decimal: str | None) -> tuple[Any, Any]:
    kinds = rows and without_leaks(rows.table, rows.features, rows.ids, rows.id_column + rows.label_columns, labels)
    return read_features(rows.table, kinds, rows.ids, nodes, decimal) if rows and kinds else (None, None)


def _edges_among(nodes: pd.Index, links: Links, directed: bool | None) -> tuple[EdgeList, bool]:
    """The edges by their ends' positions among `nodes`. In a directed network an undirected edge is two arcs."""
    edges, declared = links.edges, links.is_arc is not None and bool(links.is_arc.any())
    if declared and directed is False:
        links.notes.append(f"{links.name}: the declared direction ignored")
    directed = declared if directed is None else directed
    if not nodes.equals(links.ids):
        place = positions(links.ids, nodes)
        edges = replace(edges, tails=place[edges.tails], heads=place[edges.heads], n_nodes=len(nodes))
    # Where no edge is declared an arc, directed=True gives each the direction in which it is written.
    if directed and declared and links.is_arc is not None and len(back := np.flatnonzero(~links.is_arc)):
        links.notes.append(f"{links.name}: undirected edges kept as two arcs: {len(back):,}")
        edges = edges.with_reverses(back)
    return edges, directed


def _ids(
    table: Table, taken: list[int], linked: pd.Index, where: str, node_id: Any, options: Options
) -> tuple[list[int], pd.Series]:
    """A table's id column, if it has one, and its ids as the links spell them."""
    if node_id is None and not table.called(names.ID):
        cells = table.cells.iloc[:, 0]
        if len(table.columns) == 1:
            no_ids = (
                bool(taken or table.called(names.LABEL)) or not cells.is_unique or max(positions(cells, linked)) < 0
            )
        else:  # a matrix of indicators or measurements
            no_ids = not table.has_header and len(cells) > 2 and all_match(cells, r"[01]|-?\d+\.\d+(e[-+]\d+)?")
            no_ids = no_ids and not (cells.is_unique and (positions(cells.str.removesuffix(".0"), linked) >= 0).any())
        if no_ids:
            return [], ids_by_row(table, linked, where)
    column = _id_column(table, taken, linked) if node_id is None else table.column(node_id, "node_id")
    return [column], match_ids(table, column, linked, where, options.match_case)


def _id_column(table: Table, taken: list[int], linked: pd.Index) -> int:
    """A column called id or the like that holds ids of the edges; else the first, unless another plainly does."""
    first, called = table.columns[0], table.called(names.ID)
    free = [column for column in dict.fromkeys(table.columns[:20] + called) if column not in taken] or [first]
    found = {column: int((positions(table.cells[column].unique(), linked) >= 0).sum()) for column in free}
    best, own = (
        max(free, key=lambda column: (column in called and found[column] > 0, found[column])),
        found.get(first, 0),
    )
    if first in table.called(names.INDEX):  # row numbers match numbered nodes by chance
        rival = max(free[1:] or free, key=lambda column: (column == best, found[column]))
        return rival if found[rival] and (rival in called or found[rival] >= own) else first
    if best == first or not found[best] or own > table.cells[first].nunique() * (0 if first in called else 0.99):
        return first
    if best in called or first in taken or own == 0 < found[best] - len(table.cells) / 2:
        table.note(f"ids taken from {table.title(best)!r}, which matches the edges")
        return best
    if own:
        doubt = f"{table.title(best)!r} matches more ids of the edges than {table.title(first)!r} does"
        table.fail(f"{doubt}. Say which holds the ids with node_id", show=True)
    return first


def _usual_label(table: Table, taken: list[int], linked: pd.Index) -> list[int]:
    """With no label named: a column called label or class, or the only one left, unless it names the nodes."""
    left = [c for c in table.columns if c not in taken + table.spill and (table.heading(c) or not table.has_header)]
    only = left if len(left) == 1 and left[0] not in table.called(f"{names.ID}|title") else []
    for column in [c for c in table.called(names.LABEL) if c in left] + only:
        labels = table.cells[column][~is_missing(table.cells[column])]
        # Gephi's "Label" is a name to show: each node has one, and its own.
        is_names = len(labels) >= max(3, len(linked)) and labels.nunique() > 0.9 * len(labels)
        is_text = too_varied(labels.nunique(), len(labels)) and not labels.str.contains("[;|]").any()
        if len(labels) and not is_names and not is_text:
            table.note(f"labels taken from {table.title(column)!r}")
            return [column]
    if left:
        table.note(f"no labels read; give label one of {table.titles(left)}")
    return []
