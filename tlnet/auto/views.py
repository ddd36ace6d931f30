"""The views: cheap guesses at every node's class, each from one kind of evidence. To add one, yield it here."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tlnet.auto import descriptions as describe
from tlnet.auto.descriptions import N_TOPICS, centred, gaussian_map
from tlnet.auto.learners import Classifier, Nearest, Regression, SelfTrained, View, Votes
from tlnet.network import Network
from tlnet.structure.propagation import Propagation
from tlnet.structure.scaling import scaled_features, unit_rows

# The flexible views of the features cost more, and are no better than the others with fewer labels than this.
MANY_LABELS = 2_000
# With this many, pseudo-labels add nothing but cost.
PLENTY_OF_LABELS = 10_000
# The search for similar nodes is quadratic. Past this it takes a sample of the known nodes, or is left out.
MAX_DISTANCES = 500_000_000


def views(network: Network) -> Iterator[View]:
    """Every view that the network allows. They are made one at a time, so that a large network holds only one."""
    if describe.topics(network).size:
        # Averaging over the edges helps where a node's features are a noisy sample (the main topics are a small
        # share of them) of something that its neighbours have too. The less noisy, the more they tell alone.
        share, agreement = describe.main_topics(network)
        smooth = float(expit(15 * (agreement - share - 0.22)).clip(0.02, 0.98))
        yield from _own_features(network, (1 - smooth) * float(np.clip(20 * share, 0.5, 5)))
        if network.n_edges:
            yield from _features_around(network, smooth)
    if network.n_edges:
        yield from _labels_around(network)
        yield from _structure(network)


def _own_features(network: Network, odds: float) -> Iterator[View]:
    X, T = sparse.csr_array(scaled_features(network)), describe.topics(network)
    few, measured, many = X.shape[1] <= N_TOPICS, describe.measured(network), network.known.sum() >= MANY_LABELS
    yield Regression("features", 0.3 * odds, describe.compact(X))
    yield Regression("topics", odds, describe.topics_around(network, (1,), power=2))
    if odds > 0.5 and not measured.any():
        # Unit rows hide that a long text holds more evidence than a short one.
        counts = np.diff(X.indptr)
        longer = sparse.diags_array(np.sqrt(counts / counts.mean(), dtype=np.float32), format="csr")
        yield Regression("features by length", 0.2 * odds, describe.compact(longer @ X))
    if few:
        # Among few features, distances mean something, and classes need not lie on two sides of a plane.
        yield Regression("similar features", 0.3 * odds, gaussian_map(T, 128))
    if few or measured.any():
        # Unlike ridge, logistic regression can pick out a class that lies between two others.
        Z = StandardScaler().fit_transform(X[:, measured | few].toarray())
        model = LogisticRegression(max_iter=1000, tol=2e-3 if many else 1e-4)
        best = SelectKBest(_variance_between_classes, k=min(2, Z.shape[1]))
        yield Classifier("two best features", 0.1 * odds, Z, make_pipeline(best, model))
        if measured.any():
            yield Classifier("measurements", 5 * odds * measured.mean(), Z, model)
    if many and not few and network.n_nodes * MANY_LABELS * 4 <= MAX_DISTANCES:
        alike = _most_alike(network, unit_rows(T / np.sqrt(T.std(axis=0))))
        yield Votes("labels of similar nodes", 0.02, lambda Y: alike @ Y, 0.02)


def _features_around(network: Network, odds: float) -> Iterator[View]:
    yield Regression("neighbours' features", 0.02, describe.topics_around(network, (0, 1)))
    yield Regression("smoothed features", 0.1, describe.topics_around(network, (0.5, 1, 1)))
    Z = describe.propagated_topics(network)
    yield Regression("propagated features", 0.05 + odds / 2, Z)
    if network.known.sum() < PLENTY_OF_LABELS:
        yield SelfTrained("self-trained", 2 * odds, Z, network)
    if network.directed:
        yield Regression("features in and out", 0.1, describe.topics_side_by_side(network))
    if network.known.sum() >= MANY_LABELS:
        Z = describe.topics_side_by_side(network)
        yield Regression("similar surroundings", 0.02, 2 * gaussian_map(Z, min(768, 8 * Z.shape[1]), gamma=0.5))


def _labels_around(network: Network) -> Iterator[View]:
    L, W = Propagation.of(network).L.astype(np.float32), network.adjacency
    yield Votes("neighbours' labels", 0.02, lambda Y: L @ Y, 0.5)
    yield Votes("labels two steps away", 0.02, lambda Y: L @ (L @ Y), 0.5)
    yield Votes("propagated labels", 0.04, lambda Y: describe.propagated(network, Y), 0.02)
    if np.mean(W @ (W @ network.known.to_numpy()) > 0) < 0.5:
        # Most nodes are far from every label, where propagated votes fade to nothing.
        yield Nearest("nearest label", 0.04, W)
    rarity = sparse.diags_array(1 / np.log(2 + np.diff(W.indptr)))
    links = unit_rows((W.sign() + sparse.eye_array(network.n_nodes)) @ rarity)
    yield Regression("shared neighbours", 0.01, links.astype(np.float32))


def _structure(network: Network) -> Iterator[View]:
    # More classes take more dimensions; a small network has few that are not noise.
    k = min(256, 8 * max(4, len(network.classes)), 2 + network.n_nodes // 8)
    E, roles = describe.eigenvectors(network, k), describe.roles(network)
    values = np.linalg.norm(E, axis=0)
    yield Regression("position", 0.01, centred(unit_rows(E, power=0.5)))
    # Two coarser maps give the leading eigenvectors more say. The shorter rows of the last stiffen its penalty.
    yield Regression("coarse position", 0.01, centred(unit_rows(E * values, power=0.75)))
    yield Regression("coarsest position", 0.01, 0.4 * centred(unit_rows(E * values**2, power=0.75)))
    yield Regression("similar position", 0.02, gaussian_map(unit_rows(E * values**2), 2 * k))
    if network.features is None:
        # A costly view, which features make up for.
        yield Regression("landmarks", 0.02, describe.landmarks(network))
    yield Regression("side", 0.01, centred(unit_rows(describe.eigenvectors(network, min(k, 16), -1), power=0.5)))
    yield Regression("role", 0.03, gaussian_map(roles, 32, gamma=0.5))
    if (lengths := describe.lengths(network))[:, 0].std() > 0.1:
        Z = gaussian_map(np.hstack([lengths / lengths[:, 0].std(), roles]), 32, gamma=0.5)
        yield Regression("length and role", 0.3 * float(lengths[:, 0].var()), Z)


def _variance_between_classes(Z: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each column of z-scores, how much the classes' means differ."""
    members = classes == np.unique(classes)[:, None]
    return (1 / members.sum(axis=1)) @ (members @ Z) ** 2


def _most_alike(network: Network, Z: np.ndarray, k: int = 15) -> sparse.csr_array:
    """Links from each node to the k known nodes nearest in Z."""
    known = np.flatnonzero(network.known)
    known = known[:: 1 + len(known) // (MAX_DISTANCES // len(Z))]
    distances, found = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(Z[known]).kneighbors(Z)
    rows = np.arange(0, found.size + 1, k)
    return sparse.csr_array((np.exp(-4 * distances**2).ravel(), known[found].ravel(), rows), (len(Z), len(Z)), "f")
