"""The roles of a node table's columns, and its join with the links into a `Network`."""

from dataclasses import replace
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


def join(links: Links, table: Table | None, options: Options) -> Network:
    """Every node of any table is kept: first those of the node table, in its order, then the others."""
    table, feature_table = table or links.attributes, open_nodes(options.feature_table, options, "features")
    if table is None and (options.label or (options.features is not None and feature_table is None)):
        raise InputError(f"{links.name} holds only edges. Give the table with the labels and features as nodes.")
    nodes, values, labels, barred, X, feature_names = links.ids, links.values, None, [], None, None
    if table is not None:
        if (
            table.separator == " "
            and all_match(nodes.to_series(), r"\d+")
            and not table.cells.head(99).map(str.isdecimal).any(axis=None)
        ):
            table.cells = (
                table.cells.agg(" ".join, axis=1).str.strip().astype(TEXT).to_frame()
            )  # labels of several words
        settle_node_header(table, options.names("nodes"), nodes)
        chosen = {} if feature_table else feature_columns(table, options.features)
        label = table.select(options.label, "label") if options.label else {}
        taken = [c for c, named in label.items() if named] + [c for c, (_, named) in chosen.items() if named]
        column, ids = _ids(table, taken, nodes, links.name, options.node_id, options)
        if any(label.get(c) for c in column):
            table.fail("the label column cannot be the ids too. Name the id column with node_id", column=column[0])
        barred = (
            _usual_label(table, column + taken, nodes)
            if options.label is None
            else [c for c in label if c not in column]
        )
        if barred:
            labels = read_labels(table, barred, ids, options)
        else:
            table.refuse_spill()
        listed, barred = pd.Index(ids.unique()), barred + column
        nodes = listed.append(nodes[positions(nodes, listed) < 0])
        table.count("repeated rows merged", len(ids) - len(listed))
        table.count(f"nodes not in {links.name}, kept without edges", len(nodes) - len(links.ids))
        table.count(f"nodes only in {links.name}, kept without a label", len(nodes) - len(listed))
        values = originals(table, column) | values
    if feature_table is not None:
        settle_node_header(feature_table, options.names("features"), nodes)
        feature_table.refuse_spill()
        chosen = feature_columns(feature_table, options.features)
        node_id = options.node_id if feature_table.find(options.node_id) else None
        column, ids = _ids(feature_table, [], nodes, links.name, node_id, options)
        titles = [table.heading(c) for c in barred if table.heading(c)] if table else []
        barred = column + [c for title in titles for c in feature_table.find(title)]
        extra = pd.Index(ids[positions(ids, nodes) < 0].unique())
        feature_table.count("nodes in no other table, kept without edges", len(extra))
        nodes = nodes.append(extra)
    if (source := feature_table or table) and (kinds := without_leaks(source, chosen, ids, barred, labels)):
        X, feature_names = read_features(source, kinds, ids, nodes, options.decimal)
    edges, directed = _edges_among(nodes, links, options.directed)
    notes = [note for part in (links, table, feature_table) if part for note in part.notes]
    with reading(links.name):
        return Network(
            edges,
            None if labels is None else labels.reindex(nodes.astype(object)).to_numpy(),
            X,
            as_index([values.get(text, text) for text in nodes.tolist()]) if values else nodes.rename(None).astype(str),
            directed=directed,
            feature_names=feature_names,
            minus_one="class",  # what the user called unknown is gone by now
            name=options.name,
            cleaned=list(dict.fromkeys(notes)),
        )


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
            no_ids = taken or table.called(names.LABEL) or not cells.is_unique or (positions(cells, linked) < 0).all()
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
