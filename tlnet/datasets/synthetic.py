"""Seeded generators of single-label and multi-label networks."""

from typing import Any

import numpy as np
from scipy import sparse

from tlnet.matrices import adjacency_from_edges, check_size
from tlnet.network import Network

# Small stand-ins for tests and offline classrooms. Their names say what they are wherever they are printed.
BUILT_IN: dict[str, dict[str, Any]] = {
    "synthetic-papers": {"n_nodes": 400, "n_edges": 900, "n_classes": 4, "n_features": 200, "random_state": 1},
    "synthetic-preprints": {"n_nodes": 300, "n_edges": 700, "n_classes": 4, "n_features": 200, "random_state": 6},
    "synthetic-reports": {"n_nodes": 300, "n_edges": 600, "n_classes": 3, "n_features": 150, "random_state": 2},
    "synthetic-pages": {
        "n_nodes": 200, "n_edges": 400, "n_classes": 3, "n_features": 100, "homophily": 0.0, "topical": 0.45,
        "random_state": 3,
    },
    "synthetic-authors": {"n_nodes": 500, "n_edges": 2000, "n_classes": 6, "labels_per_node": 1.6, "random_state": 4},
    "synthetic-groups": {"n_nodes": 400, "n_edges": 2400, "n_classes": 10, "labels_per_node": 2.0, "random_state": 5},
}  # fmt: skip


def generate(
    n_nodes: int = 1000,
    n_edges: int | None = None,
    n_classes: int = 4,
    *,
    labels_per_node: float = 1.0,
    homophily: float = 0.8,
    tail: float = 2.0,
    n_features: int = 0,
    words_per_node: int = 12,
    topical: float = 0.25,
    random_state: int | None = 0,
    name: str = "synthetic",
) -> Network:
    """A fully labelled network in which each link has a cause: one class that its two ends share.

    Parameters
    ----------
    n_edges : four a node by default
    labels_per_node : about how many classes a node has; above 1 the network is multi-label
    homophily : the share of links that have such a cause; the others join any two nodes
    tail : the Pareto exponent of the expected degrees; the smaller, the larger the hubs
    n_features, words_per_node, topical : the vocabulary, the words drawn for each node, and the share of
        them that come from its class's own part of the vocabulary

    Examples
    --------
    >>> generate(100, 300, n_classes=5, labels_per_node=2)
    <Network synthetic: 100 nodes, 300 edges, 5 classes (multi-label), 100 labelled, 0 features>
    """
    n_edges = min(4 * n_nodes, n_nodes * (n_nodes - 1) // 2) if n_edges is None else n_edges
    if min(n_nodes, n_classes, labels_per_node) < 1 or not 0 <= homophily <= 1:
        raise ValueError("n_nodes, n_classes and labels_per_node must be at least 1, and homophily within [0, 1].")
    check_size(n_nodes, 2 * n_edges)
    rng = np.random.default_rng(random_state)
    popularity = 1 / np.sqrt(np.arange(2, n_classes + 2))
    holders = np.repeat(np.arange(n_nodes), 1 + rng.poisson(labels_per_node - 1, n_nodes))
    indicator = np.zeros((n_nodes, n_classes), dtype=bool)
    indicator[holders, rng.choice(n_classes, len(holders), p=popularity / popularity.sum())] = True

    # Memberships lie along a line, class by class, each as long as its node is active.
    of_class, of_node = np.nonzero(indicator.T)
    line = np.cumsum((1 + rng.pareto(tail, n_nodes))[of_node])
    borders = np.r_[0, line][np.searchsorted(of_class, np.arange(n_classes + 1))]

    def draw(count: int) -> tuple[np.ndarray, np.ndarray]:
        first = np.searchsorted(line, rng.uniform(0, line[-1], count))
        caused, cause = rng.random(count) < homophily, of_class[first]
        spot = rng.uniform(np.where(caused, borders[cause], 0), np.where(caused, borders[cause + 1], line[-1]))
        return of_node[first], of_node[np.searchsorted(line, spot)]

    adjacency = _distinct_edges(draw, n_nodes, n_edges, rng)
    features = None
    if n_features:
        rows = np.repeat(np.arange(n_nodes), words_per_node)
        some_class = (indicator * rng.random(indicator.shape)).argmax(axis=1)[rows]
        spot = rng.random(len(rows))
        spot = np.where(rng.random(len(rows)) < topical, (some_class + spot) / n_classes, spot)
        words = (spot * n_features).astype(int)
        features = sparse.csr_array((np.ones(len(rows)), (rows, words)), shape=(n_nodes, n_features)).sign()
    labels = indicator if labels_per_node > 1 else indicator.argmax(axis=1)
    return Network(adjacency, labels, features, classes=range(n_classes), name=name)


def random_graph_like(network: Network, random_state: int | None = 0) -> Network:
    """As many nodes and edges, joined uniformly at random: a source with nothing to transfer."""
    rng, n = np.random.default_rng(random_state), network.n_nodes
    adjacency = _distinct_edges(lambda count: rng.integers(n, size=(2, count)), n, network.n_edges, rng)
    return Network(adjacency, name="random graph")


def _distinct_edges(draw: Any, n_nodes: int, n_edges: int, rng: np.random.Generator) -> sparse.csr_array:
    """Exactly `n_edges` edges from `draw(count)`, which may repeat itself and give self-loops."""
    first = second = np.zeros(0, dtype=int)
    for attempt in range(30):
        if len(first) >= n_edges:
            keep = rng.permutation(len(first))[:n_edges]
            return adjacency_from_edges(first[keep], second[keep], n_nodes)[0]
        u, v = draw(n_edges + n_edges // 10 + 100 * attempt)
        first, second = sparse.triu(adjacency_from_edges(np.r_[first, u], np.r_[second, v], n_nodes)[0]).coords
    raise ValueError(f"Could not place {n_edges:,} distinct edges among {n_nodes:,} nodes; ask for fewer.")
