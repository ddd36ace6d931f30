"""Drawing a network: its labels, a model's predictions, or its edge clusters."""

from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from scipy import sparse

from tlnet.memo import once
from tlnet.network import Network
from tlnet.plots.style import GREY, LIGHT, PALETTE, colours, distinct

MAX_NODES, MAX_EDGES, NAMED_NODES = 500, 4_000, 20


def draw(
    network: Network,
    labels: Any = None,
    ax: Any = None,
    *,
    title: str | None = None,
    strength: Any = None,
    positions: Any = None,
    legend: bool = True,
    max_nodes: int = MAX_NODES,
) -> Figure:
    """Nodes coloured by their labels, with a slice for each of several; unknown nodes are grey.

    `labels` replaces the network's own, whose known nodes are then ringed. `strength`, from 0 to 1 for each
    node, fades the weak ones. `positions` maps node ids to (x, y). Past `max_nodes`, a few neighbourhoods
    stand for the whole, and past ten classes the rarest share one colour.
    """
    ax = ax or plt.subplots(figsize=(7, 4.8))[1]
    shown, xy = _place(network, positions, max_nodes)
    coloured = network if labels is None else network.with_labels(labels, classes=_classes(network, labels))
    Y, size = coloured.indicator[shown], _node_size(len(shown))
    alpha = np.ones(len(shown)) if strength is None else 0.2 + 0.8 * np.clip(np.asarray(strength, float)[shown], 0, 1)
    colour = class_colours(network if len(network.classes) else coloured).to_numpy()

    _edges(ax, network, shown, xy, "#B5B5B5")
    ax.scatter(*xy.T, s=size, c=np.where(Y.any(axis=1), "white", LIGHT), linewidths=0, zorder=2)
    nodes, classes = np.nonzero(Y)
    slices = pd.DataFrame({"place": (Y.cumsum(axis=1) - 1)[nodes, classes], "of": Y.sum(axis=1)[nodes]})
    for (place, of), rows in slices.groupby(["place", "of"]).indices.items():
        wedge: Any = "o" if of == 1 else MarkerStyle(Path.wedge(90 + 360 * place / of, 90 + 360 * (place + 1) / of))
        fill = {"c": list(colour[classes[rows]]), "alpha": alpha[nodes[rows]], "linewidths": 0}
        if of > 1:
            # matplotlib fits any marker into its box; a slice must keep the radius of the whole circle.
            fill["s"] = size * np.abs(wedge.get_path().vertices).max() ** 2
        ax.scatter(*xy[nodes[rows]].T, **({"s": size} | fill), marker=wedge, zorder=3)

    own = colour != GREY
    keys = [(name, {"color": c}) for name, c in zip(distinct(coloured.classes[own]), colour[own], strict=True)]
    keys += [] if own.all() else [("other classes", {"color": GREY})]
    keys += [] if Y.any(axis=1).all() else [("(no label)", {"color": LIGHT})]
    if labels is not None and (given := network.known.to_numpy()[shown]).any() and not given.all():
        ax.scatter(
            *xy[given].T,
            s=size,
            facecolors="none",
            edgecolors="black",
            linewidths=min(1.6, size / 30),
            zorder=4,
        )
        keys.append(("(label given)", {"markerfacecolor": "none", "markeredgecolor": "black"}))
    if legend:
        handles = [Line2D([], [], marker="o", markersize=7, linestyle="", **look) for _, look in keys]
        ax.legend(handles, [name for name, _ in keys], loc="center left", bbox_to_anchor=(1, 0.5))
    return _finish(ax, network, shown, xy, title)


def class_colours(network: Network) -> pd.Series:
    """Each class's colour in a drawing. Past the palette's ten, the classes with the fewest known nodes are grey."""
    common = np.sort(np.argsort(-network.indicator.sum(axis=0), kind="stable")[: len(PALETTE)])
    colour = np.full(len(network.classes), GREY, dtype=object)
    colour[common] = colours(len(common))
    return pd.Series(colour, network.classes, dtype=object)


def predictions(model: Any, ax: Any = None, **options: Any) -> Figure:
    """A fitted model's labels on its network: paler where it is less sure, ringed where they were given."""
    proba = model.predict_proba().max(axis=1).to_numpy()
    chance = 0 if model.network_.multilabel else 1 / max(len(model.classes_), 2)
    return draw(model.network_, model.predict(), ax, strength=(proba - chance) / (1 - chance), **options)


def draw_edge_clusters(
    network: Network,
    clusters: pd.DataFrame,
    ax: Any = None,
    *,
    title: str | None = None,
    positions: Any = None,
) -> Figure:
    """Edges coloured by the `cluster` column of the table that `cluster_edges` returns."""
    ax = ax or plt.subplots(figsize=(7, 4.8))[1]
    shown, xy = _place(network, positions, MAX_NODES)
    place = pd.Series(np.arange(len(shown)), network.nodes[shown])
    inside = clusters[clusters.u.isin(place.index) & clusters.v.isin(place.index)]
    palette = np.array(colours(clusters.cluster.max() + 1))
    ends = np.column_stack([place.reindex(inside.u), place.reindex(inside.v)])
    ax.add_collection(LineCollection(list(xy[ends]), colors=palette[inside.cluster], linewidths=2.5, zorder=1))
    ax.scatter(*xy.T, s=_node_size(len(shown)) * (1 if len(shown) <= NAMED_NODES else 0.4), c=LIGHT, edgecolors=GREY)
    return _finish(ax, network, shown, xy, title)


def _classes(network: Network, labels: Any) -> Any:
    """Keep the network's classes, and so its colours, where the new labels are among them."""
    if np.ndim(labels) == 2:
        return None if isinstance(labels, pd.DataFrame) else network.classes
    return network.classes if len(network.classes) else None


def _node_size(n: int) -> float:
    return 420 if n <= NAMED_NODES else float(np.clip(9000 / n, 14, 130))


def _place(network: Network, positions: Any, max_nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Which nodes to show, and where."""
    if positions is not None:
        return np.arange(network.n_nodes), np.array([positions[node] for node in network.nodes], dtype=float)
    return _layout(network, max_nodes)


@once
def _layout(network: Network, max_nodes: int) -> tuple[np.ndarray, np.ndarray]:
    shown = _neighbourhoods(network.adjacency, max_nodes)
    graph = nx.from_scipy_sparse_array(network.adjacency[shown][:, shown])
    xy = nx.spring_layout(graph, seed=0, weight=None, method="energy", iterations=100, gravity=2)
    return shown, np.array([xy[i] for i in range(len(shown))])


def _neighbourhoods(W: sparse.csr_array, max_nodes: int) -> np.ndarray:
    """All nodes of a small network; of a large one, those met by a few short random walks."""
    if W.shape[0] <= max_nodes:
        return np.arange(W.shape[0])
    rng, seen = np.random.default_rng(0), set[int]()
    starts = W.indices if W.nnz else np.arange(W.shape[0])
    for _ in range(max_nodes):
        node = rng.choice(starts)
        for _ in range(max_nodes // 4):
            seen.add(int(node))
            if len(seen) == max_nodes:
                return np.sort(list(seen))
            node = rng.choice(W.indices[W.indptr[node] : W.indptr[node + 1]]) if W.nnz else node
    return np.sort(list(seen))


def _edges(ax: Any, network: Network, shown: np.ndarray, xy: np.ndarray, colour: str) -> None:
    edges = sparse.triu(network.adjacency[shown][:, shown]).tocoo()
    if not edges.nnz:
        return
    some = np.random.default_rng(0).permutation(edges.nnz)[:MAX_EDGES]
    width = np.clip(14 / np.sqrt(edges.nnz), 0.25, 1.4) * np.clip(edges.data / np.median(edges.data), 0.5, 3)
    ends = np.column_stack(edges.coords)[some]
    ax.add_collection(LineCollection(list(xy[ends]), colors=colour, linewidths=width[some], zorder=1))


def _finish(ax: Any, network: Network, shown: np.ndarray, xy: np.ndarray, title: str | None) -> Figure:
    if len(shown) <= NAMED_NODES:
        # A halo turns letters into outlines, so text that must stay text gets a pale box instead.
        halo: dict[str, Any] = {"path_effects": [withStroke(linewidth=2.5, foreground="white")]}
        if plt.rcParams["svg.fonttype"] == "none":
            halo = {"bbox": {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.7, "linewidth": 0}}
        for name, (x, y) in zip(distinct(network.nodes[shown], 12), xy, strict=True):
            ax.text(x, y, name, ha="center", va="center", zorder=5, **halo)
    part = f"{len(shown):,} of {network.n_nodes:,} nodes" if len(shown) < network.n_nodes else ""
    ax.set_title("\n".join(filter(None, [title, part])))
    ax.margins(0.14 if len(shown) <= NAMED_NODES else 0.03)
    ax.set_axis_off()
    return ax.figure
