"""`Network`: the one data type."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tlnet import matrices
from tlnet.labels import Labels, as_index, parse_labels


@dataclass
class _Matrices:
    """All of a network that is neither a label nor a name. Its relabelled copies share one of these."""

    adjacency: sparse.csr_array
    arcs: sparse.csr_array | None
    features: sparse.csr_array | None

    def present(self) -> dict[str, sparse.csr_array]:
        parts = {"adjacency": self.adjacency, "arcs": self.arcs, "features": self.features}
        return {name: matrix for name, matrix in parts.items() if matrix is not None}

    @cached_property
    def components(self) -> np.ndarray:
        # On a symmetric matrix the strong components are the components, and need no transpose.
        return connected_components(matrices.view(self.adjacency), connection="strong")[1]

    @cached_property
    def fingerprint(self) -> str:
        sha = hashlib.sha256()
        for name, matrix in self.present().items():
            sha.update(f"{name} {matrix.shape}".encode())
            for part in (matrix.indptr, matrix.indices, matrix.data):
                sha.update(part.data)
        return sha.hexdigest()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for matrix in self.present().values():
            matrices.freeze(matrix)


class Network:
    """An immutable network, with node features and as many labels as are known.

    Parameters
    ----------
    adjacency : (n, n) SciPy or NumPy matrix, or DataFrame
        Non-negative weights. Self-loops are dropped; of two directions the larger weight is kept.
    labels : one label a node, a set a node, or an (n, classes) 0/1 matrix
        None, NaN or a row of zeros is unknown. A dict or pandas object is matched by node id.
    features : (n, d) matrix or DataFrame of numbers
    nodes : n distinct hashable ids, 0..n−1 by default
    directed : whether to keep the arcs, from row to column, beside the symmetric adjacency
    known : mask or node ids
        The nodes whose labels count, where that is not simply those that have one.
    classes, feature_names : the names of the label and feature columns
    minus_one : "unknown" or "class"
        What −1 means among the labels; there is no safe guess.
    feature_space, label_space : str
        Networks that declare the same space share their features (or classes) even if these are numbered.
    name : str
    cleaned : notes on what a reader changed before this point

    Examples
    --------
    >>> net = Network([[0, 1, 0], [1, 0, 1], [0, 1, 0]], labels=["red", None, "blue"], nodes=list("abc"))
    >>> net
    <Network: 3 nodes, 2 edges, 2 classes, 2 labelled, 0 features>
    >>> net.keep_labels(["a"]).known.tolist()
    [True, False, False]
    """

    def __init__(
        self,
        adjacency: Any,
        labels: Any = None,
        features: Any = None,
        nodes: Iterable[Any] | None = None,
        *,
        directed: bool = False,
        known: Any = None,
        classes: Iterable[Any] | None = None,
        feature_names: Iterable[Any] | None = None,
        minus_one: str | None = None,
        feature_space: str | None = None,
        label_space: str | None = None,
        name: str | None = None,
        cleaned: Iterable[str] = (),
    ) -> None:
        if isinstance(adjacency, pd.DataFrame):
            if set(adjacency.columns) == set(adjacency.index):
                adjacency = adjacency[adjacency.index]
            nodes = adjacency.index if nodes is None else nodes
        W, notes = matrices.clean_adjacency(adjacency, directed)
        W, arcs = (matrices.clean_adjacency(W)[0], W) if directed else (W, None)
        self._nodes = _node_ids(nodes, W.shape[0], labels, features)
        # Columns of the table that the ids came from are already in their order.
        labels, features, known = (
            part.set_axis(self._nodes) if _same_table(part, nodes) else part for part in (labels, features, known)
        )
        mask = None if known is None else self.mask(known)
        self._labels = parse_labels(labels, self._nodes, mask, classes, minus_one)
        X, self._feature_names = _parse_features(features, feature_names, self._nodes)
        self._matrices = _Matrices(W, arcs, X)
        self._feature_space, self._label_space = feature_space, label_space
        self._name, self._cleaned = name, (*cleaned, *notes)
        self._rest: tuple[Any, Any] | None = None

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        label: str | None = None,
        features: Iterable[str] | None = None,
        weight: str | None = "weight",
        *,
        directed: bool | None = None,
        repeats: str | None = None,
        **options: Any,
    ) -> Self:
        """A network from any networkx graph; `label` and the numeric `features` name node attributes.

        A directed graph keeps its arcs unless `directed=False`. Parallel edges add up where their attributes
        differ and count once where they do not, unless `repeats` is "sum" or "max".
        """
        nodes = as_index(graph)
        position = {node: i for i, node in enumerate(graph)}
        edges = [(position[u], position[v], data.get(weight)) for u, v, data in graph.edges(data=True)]
        table = pd.DataFrame(edges, columns=["u", "v", "w"]).astype({"u": int, "v": int})
        weights = None if table.w.isna().all() else pd.to_numeric(table.w, errors="coerce").to_numpy(float)
        if weights is not None and (bad := ~(weights >= 0)).any():
            u, v, w = edges[bad.argmax()]
            raise ValueError(
                f"The edge {nodes[u]!r} – {nodes[v]!r} has the weight {w!r}. "
                "Give every edge a weight of zero or more, or pass weight=None to ignore them all."
            )
        details = None
        if graph.is_multigraph():
            details = pd.DataFrame([{**data, weight: 0} for *_, data in graph.edges(data=True)], dtype=object).map(str)
        repeats = repeats or ("max" if weight is None else None)
        adjacency: Any = matrices.EdgeList(
            table.u.to_numpy(), table.v.to_numpy(), len(nodes), weights, details, repeats
        )
        directed, notes = graph.is_directed() if directed is None else directed, []
        if graph.is_directed() and not directed:
            notes = ["the graph's direction ignored"]
        elif directed and not graph.is_directed():
            adjacency, notes = adjacency.cleaned(directed=False)
        attributes = pd.DataFrame([data for _, data in graph.nodes(data=True)], index=nodes, dtype=object)
        columns = [features] if isinstance(features, str) else list(features or [])
        for wanted in [*columns, label]:
            if wanted is not None and wanted not in attributes:
                raise ValueError(f"No node has the attribute {wanted!r}; they have {list(attributes)}.")
        labels = None if label is None else attributes[label]
        options = {"name": graph.name or None, "cleaned": notes, "directed": directed, **options}
        return cls(adjacency, labels, attributes[columns] if columns else None, nodes, **options)

    @property
    def name(self) -> str | None:
        return self._name

    @property
    def nodes(self) -> pd.Index:
        return self._nodes.view()

    @property
    def adjacency(self) -> sparse.csr_array:
        """Symmetric, also in a directed network: a pair has the larger weight of its two arcs."""
        return matrices.view(self._matrices.adjacency)

    @property
    def directed(self) -> bool:
        return self._matrices.arcs is not None

    @property
    def arcs(self) -> sparse.csr_array:
        """The weights from row to column. In an undirected network this is the adjacency."""
        return self.adjacency if self._matrices.arcs is None else matrices.view(self._matrices.arcs)

    @property
    def features(self) -> sparse.csr_array | None:
        return None if self._matrices.features is None else matrices.view(self._matrices.features)

    @property
    def feature_names(self) -> pd.Index:
        return self._feature_names.view()

    @property
    def classes(self) -> pd.Index:
        return self._labels.classes.view()

    @property
    def multilabel(self) -> bool:
        return self._labels.multilabel

    @property
    def indicator(self) -> np.ndarray:
        """The labels as a read-only boolean (nodes, classes) array; unknown nodes have rows of False."""
        return self._labels.indicator

    @property
    def known(self) -> pd.Series:
        return pd.Series(self._labels.known, self.nodes, name="known", copy=True)

    @property
    def labels(self) -> pd.Series | pd.DataFrame:
        """A Series by node id, missing where unknown; for multi-label, a boolean DataFrame."""
        if self.multilabel:
            return pd.DataFrame(self.indicator, self.nodes, self.classes, copy=True)
        if not len(self.classes):
            return pd.Series(None, self.nodes, dtype=object, name="label")
        labels = pd.Series(self.classes.take(self.indicator.argmax(axis=1)), self.nodes, name="label")
        if self._labels.known.all():
            return labels
        # pandas' nullable types keep the known labels numbers, which scikit-learn needs them to be.
        nullable = {"i": "Int64", "b": "boolean"}.get(labels.dtype.kind, "object")
        return labels.astype(nullable).where(self._labels.known, None)

    @property
    def cleaned(self) -> tuple[str, ...]:
        """What was changed on the way in, in words."""
        return self._cleaned

    @property
    def spaces(self) -> tuple[str | None, str | None]:
        """The declared feature space and label space."""
        return self._feature_space, self._label_space

    @property
    def rest(self) -> tuple[Any, Any] | None:
        """After `one_vs_rest`: the class that stands for all the others, and the class that it leaves out."""
        return self._rest

    @property
    def n_nodes(self) -> int:
        return len(self._nodes)

    @property
    def n_edges(self) -> int:
        return self._matrices.adjacency.nnz // 2

    @property
    def components(self) -> np.ndarray:
        """The number of each node's connected component."""
        return self._matrices.components.copy()

    @property
    def fingerprint(self) -> str:
        """A hash of the edges and the features, which is all that label-free work may depend on."""
        return self._matrices.fingerprint

    def mask(self, nodes: Any) -> np.ndarray:
        """A boolean array over all nodes, from node ids or from a mask."""
        if isinstance(nodes, pd.Series) and pd.api.types.is_bool_dtype(nodes):
            return matrices.by_node(nodes, self._nodes, "mask's rows").eq(True).to_numpy(dtype=bool, copy=True)
        ids = as_index([nodes] if isinstance(nodes, str) else nodes)
        if pd.api.types.is_bool_dtype(ids):
            if len(ids) != self.n_nodes:
                raise ValueError(f"The mask has {len(ids):,} entries for {self.n_nodes:,} nodes.")
            return ids.to_numpy(dtype=bool, copy=True)
        positions = self._nodes.get_indexer(ids)
        if (positions < 0).any():
            raise ValueError(f"These are not nodes of the network: {ids[positions < 0][:3].tolist()}.")
        return np.bincount(positions, minlength=self.n_nodes) > 0

    def keep_labels(self, nodes: Any) -> Self:
        """The same network with only these nodes' labels (ids or a mask), and the same list of classes."""
        return self._with(_labels=self._labels.keep(self.mask(nodes)))

    def with_labels(self, labels: Any, *, known: Any = None, classes: Any = None, minus_one: Any = None) -> Self:
        """The same edges and features with other labels, given as to the constructor."""
        mask = None if known is None else self.mask(known)
        return self._with(
            _labels=parse_labels(labels, self._nodes, mask, classes, minus_one), _label_space=None, _rest=None
        )

    def one_vs_rest(self, positive: Any = None) -> Self:
        """The binary task of one class, by default the largest, against a class called "rest"."""
        if not self._labels.known.any():
            raise ValueError("The network has no known labels.")
        if positive is None:
            positive = self.classes[self.indicator.sum(axis=0).argmax()]
        if positive not in self.classes:
            raise ValueError(f"{positive!r} is not among the classes {self.classes.tolist()}.")
        inside, known = self.indicator[:, self.classes.get_loc(positive)], self._labels.known
        classes = as_index([positive, "others" if positive == "rest" else "rest"])
        labels = Labels(np.column_stack([inside, known & ~inside]), known, classes, False)
        return self._with(_labels=labels, _rest=(classes[1], positive))

    def subnetwork(self, nodes: Any) -> Self:
        """These nodes (ids or a mask) and the edges among them, in the network's own order."""
        keep, labels = np.flatnonzero(self.mask(nodes)), self._labels
        W, arcs = (
            None if matrix is None else matrices.clean_adjacency(matrix[keep][:, keep], directed=True)[0]
            for matrix in (self._matrices.adjacency, self._matrices.arcs)
        )
        return self._with(
            _matrices=_Matrices(W, arcs, None if self.features is None else matrices.freeze(self.features[keep])),
            _nodes=self._nodes[keep],
            _labels=Labels(labels.indicator[keep], labels.known[keep], labels.classes, labels.multilabel),
        )

    def declare(self, *, feature_space: str | None = None, label_space: str | None = None) -> Self:
        """Say that the features or classes are those of any other network that declares the same space."""
        return self._with(
            _feature_space=feature_space or self._feature_space, _label_space=label_space or self._label_space
        )

    def shared_features(self, other: "Network") -> pd.Index:
        """The features that mean the same in both networks: real names that match, or a declared space."""
        return _shared(self._feature_names, other._feature_names, self._feature_space, other._feature_space)

    def shared_classes(self, other: "Network") -> pd.Index:
        """The classes that mean the same in both networks, by the rule of `shared_features`.

        The "rest" of `one_vs_rest` is shared only where it is the rest of the same shared class.
        """
        shared = _shared(self.classes, other.classes, self._label_space, other._label_space)
        if self._rest and self._rest == other._rest and self._rest[1] in shared:
            return shared
        return shared[~shared.isin([rest[0] for rest in (self._rest, other._rest) if rest])]

    def summary(self) -> pd.Series:
        """Size, components, labels, how often labelled neighbours share a class, and what was cleaned."""
        known, edges = self._labels.known, sparse.triu(self.adjacency).tocoo()
        both = known[edges.row] & known[edges.col]
        bits = np.packbits(self.indicator, axis=1)
        agree = (bits[edges.row[both]] & bits[edges.col[both]]).any(axis=1)
        facts = {
            "nodes": self.n_nodes,
            "edges": self.n_edges,
            **({"arcs": self.arcs.nnz} if self.directed else {}),
            "weighted": bool((edges.data != 1).any()),
            "components": int(self.components.max()) + 1,
            "isolated nodes": int((np.diff(self.adjacency.indptr) == 0).sum()),
            "features": len(self._feature_names),
            "classes": len(self.classes),
            "multi-label": self.multilabel,
            "labelled nodes": int(known.sum()),
            "neighbours agree": round(float(agree.mean()), 3) if len(agree) else np.nan,
            "cleaned": "; ".join(self._cleaned) or "nothing",
        }
        return pd.Series(facts, dtype=object, name=self._name or "network")

    def _with(self, **changes: Any) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self) | changes)
        return other

    def __len__(self) -> int:
        return self.n_nodes

    def __repr__(self) -> str:
        title = f"Network {self._name}" if self._name else "Network"
        return (
            f"<{title}: {self.n_nodes:,} nodes, {self.n_edges:,} edges, {len(self.classes)} classes"
            f"{' (multi-label)' if self.multilabel else ''}, {self._labels.known.sum():,} labelled, "
            f"{len(self._feature_names):,} features>"
        )

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            return self.summary().to_frame().to_html()


def _same_table(part: Any, nodes: Any) -> bool:
    is_pandas = isinstance(part, pd.Series | pd.DataFrame)
    return is_pandas and isinstance(nodes, pd.Series) and part.index.equals(nodes.index)


def _node_ids(nodes: Any, n: int, *tables: Any) -> pd.Index:
    """The ids given; else those of a table that is indexed by something other than row numbers; else 0..n−1."""
    if nodes is None:
        indexes = [table.index for table in tables if isinstance(table, pd.Series | pd.DataFrame)]
        nodes = next((ids for ids in indexes if len(ids) == n and not ids.isin(range(n)).all()), range(n))
    ids = as_index(nodes)
    if len(ids) != n:
        raise ValueError(f"There are {len(ids):,} node ids for an adjacency of {n:,} nodes.")
    if ids.has_duplicates:
        raise ValueError(f"The node id {ids[ids.duplicated()][0]!r} is used more than once.")
    return ids


def _parse_features(features: Any, names: Any, nodes: pd.Index) -> tuple[sparse.csr_array | None, pd.Index]:
    if features is None:
        return None, pd.RangeIndex(0)
    if isinstance(features, pd.Series | pd.DataFrame):
        features = matrices.by_node(pd.DataFrame(features), nodes, "features")
        names = features.columns if names is None else names
    X = matrices.as_csr(features, "features")
    names = as_index(range(X.shape[1]) if names is None else names)
    if X.shape != (len(nodes), len(names)):
        raise ValueError(f"The features have shape {X.shape} for {len(nodes):,} nodes and {len(names):,} names.")
    if names.has_duplicates:
        raise ValueError(f"The feature name {names[names.duplicated()][0]!r} is used more than once.")
    return (matrices.freeze(X) if len(names) else None), names


def _shared(ours: pd.Index, theirs: pd.Index, our_space: str | None, their_space: str | None) -> pd.Index:
    common = ours[ours.isin(theirs)]
    if our_space is not None and our_space == their_space:
        return common
    # 0, "1" and a run such as x0, x1, x2 only number the columns: they say nothing of what is in them.
    stems = [re.sub(r"[-\d.]+$", "", name) if isinstance(name, str) else "" for name in common]
    runs = Counter(stems)
    real = [stem != "" and (stem == name or runs[stem] == 1) for name, stem in zip(common, stems, strict=True)]
    return common[np.array(real, dtype=bool)]
