"""The views: cheap guesses at every node's class, each from one kind of evidence.

A view has a row for each node, then one for each held-out node, and a column for each class.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from tlnet.classifiers.auto.folds import Folds
from tlnet.classifiers.auto.ridge import ridge
from tlnet.network import Network
from tlnet.structure import embedding
from tlnet.structure.embedding import centred, gaussian_map, multiply, sharpened, unit_rows
from tlnet.structure.propagation import Propagation, normalized_adjacency

PRIOR = "class prior"
OWN_FEATURES = ("features", "topics", "similar features")
N_TOPICS, N_POSITIONS, N_LANDMARKS, N_SIDES, N_ROLES = 128, 160, 512, 16, 32
# The most numbers in one description; past a few hundred thousand nodes, descriptions get narrower.
MAX_ENTRIES = 100_000_000


def views(network: Network, folds: Folds, seed: int) -> dict[str, np.ndarray]:
    """Every view that the network allows, by name, on one scale."""
    prior = folds.of_copies(folds.prior)
    found = {PRIOR: np.log(prior)}
    for name, Z in (feature_descriptions(network, seed) | graph_descriptions(network, seed)).items():
        found[name] = standardized(ridge(Z, folds), prior)
    share = folds.of_copies(folds.share)
    for name, votes in _votes(network, folds):
        total = votes.sum(axis=1, keepdims=True)
        # A few faint votes should say less than many: half a typical node's votes go to the classes' shares.
        typical = np.median(total[total > 0]) if total.any() else 1
        found[name] = standardized((votes - total * share) / (total + typical / 2), prior)
    return found


def standardized(lift: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Rises above the classes' shares, in units of their spread, and with the long tails drawn in."""
    # To first order a lift adds lift / prior to the log odds; a little less, as rare classes' lifts are noisy.
    z = lift / prior**0.75
    spread = z.std()
    return np.arcsinh(z / spread) if spread > 1e-6 else np.zeros_like(z)


def feature_descriptions(network: Network, seed: int) -> dict[str, Any]:
    """The matrices, made from features, on which ridge models are fitted."""

    def describe(X: sparse.csr_array) -> dict[str, Any]:
        rng, W = np.random.default_rng(seed), network.adjacency
        T = embedding.topics(embedding.scale_features(X), _width(network, N_TOPICS), rng)
        if not T.size:
            return {}
        found = {
            "features": embedding.scale_features(X, idf=False),
            "topics": sharpened(centred(unit_rows(T))),
        }
        if X.shape[1] <= N_TOPICS:
            # Among few features, distances mean something, and classes need not lie on two sides of a plane.
            found["similar features"] = centred(gaussian_map(centred(T), _width(network, N_TOPICS), rng))
        if W.nnz:
            L = normalized_adjacency(W)
            near = multiply(L, T)
            found["neighbours' features"] = centred(unit_rows(near))
            found["smoothed features"] = sharpened(centred(unit_rows(T / 2 + near + multiply(L, near))))
            found["propagated features"] = sharpened(
                centred(unit_rows(Propagation.of(network).solve(T, 0.01)))
            )
        return found

    X = network.features
    return {} if X is None else network.memo.get(("feature descriptions", seed), lambda: describe(X))


def graph_descriptions(network: Network, seed: int) -> dict[str, Any]:
    """The matrices, made from edges alone, on which ridge models are fitted."""
    # More classes take more dimensions to tell apart; a small network has few that are not noise.
    k = min(_width(network, N_POSITIONS), 8 * max(4, len(network.classes)), 2 + network.n_nodes // 8)

    def describe() -> dict[str, Any]:
        rng, W = np.random.default_rng(seed), network.adjacency
        E = embedding.positions(W, k, rng)
        leading = centred(unit_rows(E * np.einsum("ij,ij->j", E, E)))
        return {
            "position": centred(unit_rows(E, power=0.5)),
            "similar position": centred(
                gaussian_map(leading, _width(network, k * N_LANDMARKS // N_POSITIONS), rng)
            ),
            "side": centred(unit_rows(embedding.positions(W, min(k, N_SIDES), rng, sign=-1), power=0.5)),
            "role": centred(gaussian_map(centred(embedding.roles(W)) * 0.7, N_ROLES, rng)),
        }

    return network.memo.get(("graph descriptions", k, seed), describe) if network.n_edges else {}


def _votes(network: Network, folds: Folds) -> Iterator[tuple[str, np.ndarray]]:
    """How much of each class reaches each node along the edges, at three ranges."""
    if not network.n_edges:
        return
    P, Y = Propagation.of(network), np.zeros((network.n_nodes, *folds.labels.shape[1:]), np.float32)
    Y[folds.rows] = folds.labels
    near = multiply(P.L, Y)
    yield "neighbours' labels", folds.of_nodes(near)
    yield "labels two steps away", folds.of_nodes(multiply(P.L, near))
    yield "propagated labels", np.maximum(folds.of_nodes(P.solve(Y, 0.01)), 0)


def _width(network: Network, wanted: int) -> int:
    return min(wanted, max(32, MAX_ENTRIES // network.n_nodes // 32 * 32))
