"""Joining the links with the node table and the feature table into a `Network`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from tlnet.io.edges import Links
from tlnet.io.features import feature_columns, read_features, without_leaks
from tlnet.io.files import InputError
from tlnet.io.ids import check_ids, match_ids, originals, positions
from tlnet.io.label_cells import LabelRules, read_labels
from tlnet.io.nodes import id_column, is_node_header, settle_node_header, usual_label
from tlnet.io.sources import read_table
from tlnet.io.table import Table, as_list
from tlnet.labels import as_index
from tlnet.network import Network


@dataclass
class NodeOptions(LabelRules):
    """What the user has said about the node and feature tables; see `read_network`."""

    node_id: Any = None
    label: Any = None
    features: Any = None
    feature_table: Any = None
    decimal: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.features, Path | pd.DataFrame):
            self.features, self.feature_table = None, self.features
        if self.feature_table is not None and self.features is None:
            self.features = "*"
        allowed = {
            "decimal": (".", ","),
            "minus_one": ("unknown", "class"),
            "multilabel": (True, False),
            "match_case": (True, False),
        }
        for option, (one, other) in allowed.items():
            if (value := getattr(self, option)) not in (None, one, other):
                raise InputError(f"{option} must be {one!r} or {other!r}, not {value!r}.")

    def names(self, role: str) -> list[Any]:
        """The column names to expect in the table of nodes or of features."""
        label = as_list(self.label or None) if role == "nodes" else []
        has_features = role == "features" or self.feature_table is None
        return [*as_list(self.node_id), *label, *(as_list(self.features) if has_features else [])]

    def open(self, source: Any, role: str = "nodes") -> Table | None:
        is_header = partial(is_node_header, wanted=self.names(role))
        is_frame = isinstance(source, pd.DataFrame) and self.node_id is None and not any(source.index.names)
        if is_frame and all(is_header([str(column)]) for column in source) and self.names(role):
            source = source.rename_axis("node id")  # every column is a label or a feature
        return None if source is None else read_table(source, role, is_header, self.encoding)

    def listed_ids(self, nodes: Table | None, links: Table) -> pd.Series:
        """The likely ids of a node table whose header may not be settled: a hint for reading the links."""
        if nodes is None:
            return pd.Series([], dtype="str")
        cells, sample = nodes.cells.iloc[:, :20], links.cells.iloc[:1000, :3].stack()
        if nodes.names is None:
            rows = nodes.top()
            header = next((n for n, row in rows.items() if is_node_header(row, self.names("nodes"))), min(rows))
            cells = cells.loc[header + 1 :]
        return max((cells[c] for c in cells), key=lambda ids: (positions(ids[ids != ""].unique(), sample) >= 0).sum())


def join(links: Links, table: Table | None, options: NodeOptions, name: str | None) -> Network:
    """Every node of any table is kept: first those of the node table, in its order, then the others."""
    table = table or links.attributes
    own_features = options.open(options.feature_table, "features")
    if table is None and (options.label or (options.features is not None and own_features is None)):
        raise InputError(f"{links.name} holds only edges. Give the table with the labels and features as nodes.")
    nodes, values, labels, barred = links.ids, dict(links.values), None, []
    if table is not None:
        settle_node_header(table, options.names("nodes"), links.ids)
        chosen = {} if own_features else feature_columns(table, options.features)
        columns = table.select(options.label, "label") if options.label not in (None, False) else {}
        taken = [column for column, named in columns.items() if named]
        taken += [column for column, (_, named) in chosen.items() if named]
        column, ids = _ids(table, options.node_id, taken, links.ids, links.name, options)
        if columns.get(column):
            table.fail("the label column cannot be the ids too. Name the id column with node_id", column=column)
        barred = [c for c in columns if c != column]
        if options.label is None:
            barred = usual_label(table, [column, *taken])
        if barred:
            labels = read_labels(table, barred, ids, options)
        else:
            table.refuse_spill()
        barred.append(column)
        listed = pd.Index(ids.unique())
        nodes = listed.append(links.ids[positions(links.ids, listed) < 0])
        counts = {
            "repeated rows merged": len(ids) - len(listed),
            f"nodes not in {links.name}, kept without edges": len(nodes) - len(links.ids),
            f"nodes only in {links.name}, kept without a label": len(nodes) - len(listed),
        }
        table.notes += [f"{table.name}: {what}: {count:,}" for what, count in counts.items() if count]
        values = originals(table, [column]) | values
    if own_features is not None:
        settle_node_header(own_features, options.names("features"), nodes)
        own_features.refuse_spill()
        chosen = feature_columns(own_features, options.features)
        node_id = options.node_id if own_features.find(options.node_id) else None
        column, ids = _ids(own_features, node_id, [], nodes, links.name, options)
        titles = [table.heading(c) for c in barred if table.heading(c)] if table else []
        barred = [column, *(c for title in titles for c in own_features.find(title))]
        if len(extra := pd.Index(ids[positions(ids, nodes) < 0].unique())):
            own_features.note(f"nodes in no other table, kept without edges: {len(extra):,}")
            nodes = nodes.append(extra)
    X, feature_names = None, None
    if (source := own_features or table) and (kinds := without_leaks(source, chosen, ids, barred, labels)):
        X, feature_names = read_features(source, kinds, ids, nodes, options.decimal)
    notes = [note for part in (links, table, own_features) if part for note in part.notes]
    return Network(
        _reordered(links, nodes),
        None if labels is None else labels.reindex(nodes).to_numpy(),
        X,
        as_index(values.get(text, text) for text in nodes.tolist()) if values else nodes.rename(None),
        feature_names=feature_names,
        minus_one="class",  # what the user called unknown is gone by now
        name=name,
        cleaned=notes,
    )


def _ids(
    table: Table, node_id: Any, taken: list[int], linked: pd.Index, where: str, options: NodeOptions
) -> tuple[int, pd.Series]:
    """A table's id column, and its ids as the links spell them."""
    column = id_column(table, node_id, taken, linked)
    table.refuse(table.cells[column] == "", column, "the id is missing. Fill it in or delete the row")
    check_ids(table, [column], table.cells[column].drop_duplicates())
    return column, match_ids(table, column, linked, where, options.match_case)


def _reordered(links: Links, nodes: pd.Index) -> sparse.csr_array:
    if nodes.equals(links.ids):
        return links.adjacency
    place, edges = positions(links.ids, nodes), links.adjacency.tocoo()
    return sparse.csr_array((edges.data, (place[edges.row], place[edges.col])), shape=(len(nodes), len(nodes)))
