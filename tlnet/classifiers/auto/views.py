"""The views: cheap guesses at every node's class, each from one kind of evidence.

A view has a row for each node, then one for each held-out node, and a column for each class.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from tlnet.classifiers.auto.folds import Folds
from tlnet.classifiers.auto.ridge import ridge
from tlnet.memo import remember
from tlnet.network import Network
from tlnet.structure import embedding
from tlnet.structure.embedding import centred, gaussian_map, sharpened
from tlnet.structure.products import multiply
from tlnet.structure.propagation import Propagation, normalized_adjacency
from tlnet.structure.scaling import scale_features, scaled_features, unit_rows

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
    if network.n_edges:
        found |= {name: standardized(lift, prior) for name, lift in _votes(network, folds)}
    return found


def weighted_sum(found: dict[str, np.ndarray], weights: dict[str, float]) -> np.ndarray:
    """The blend of the views that have a weight."""
    return np.asarray(sum(np.float32(weight) * found[name] for name, weight in weights.items()))


def standardized(lift: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Rises above the classes' shares, in units of their spread, and with the long tails drawn in."""
    # A small lift adds lift / prior to the log odds. The power is lower, as rare classes' lifts are noisy.
    z = lift / prior**0.75
    spread = z.std()
    return np.arcsinh(z / spread) if spread > 1e-6 else np.zeros_like(z)


def feature_descriptions(network: Network, seed: int) -> dict[str, Any]:
    """The matrices, made from features, on which ridge models are fitted."""

    def describe(X: sparse.csr_array) -> dict[str, Any]:
        rng, W = np.random.default_rng(seed), network.adjacency
        T = embedding.topics(scale_features(X), _width(network, N_TOPICS), rng)
        if not T.size:
            return {}
        found = {
            "features": scaled_features(network),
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
            found["propagated features"] = sharpened(centred(unit_rows(_propagated(network, T))))
        return found

    X = network.features
    return {} if X is None else remember((network.fingerprint, ("feature descriptions", seed)), lambda: describe(X))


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
            "similar position": centred(gaussian_map(leading, _width(network, k * N_LANDMARKS // N_POSITIONS), rng)),
            "side": centred(unit_rows(embedding.positions(W, min(k, N_SIDES), rng, sign=-1), power=0.5)),
            "role": centred(gaussian_map(centred(embedding.roles(W)) * 0.7, N_ROLES, rng)),
        }

    return remember((network.fingerprint, ("graph descriptions", k, seed)), describe) if network.n_edges else {}


def _votes(network: Network, folds: Folds) -> Iterator[tuple[str, np.ndarray]]:
    """How far each class's part of the labels that reach a node lies above its share, at three ranges."""
    share = folds.of_copies(folds.share)

    def lift(spread: np.ndarray, doubt: float) -> np.ndarray:
        # Faint votes say less than strong ones: `doubt` times a typical node's votes go to the shares.
        votes = np.maximum(folds.of_nodes(spread), 0)
        total = votes.sum(axis=1, keepdims=True)
        typical = np.median(total[total > 0]) if total.any() else 1
        return (votes - total * share) / (total + doubt * typical)

    L, Y = Propagation.of(network).L, np.zeros((network.n_nodes, *folds.labels.shape[1:]), np.float32)
    Y[folds.rows] = folds.labels
    near = multiply(L, Y)
    yield "neighbours' labels", lift(near, 0.5)
    yield "labels two steps away", lift(multiply(L, near), 0.5)
    # Far from every known node, faint votes are all there is.
    yield "propagated labels", lift(_propagated(network, Y), 0.02)


def _propagated(network: Network, X: np.ndarray) -> np.ndarray:
    """P X, roughly. Where degrees are high, each step of the solver costs more and a few reach everywhere."""
    degree = 2 * network.n_edges / network.n_nodes
    return Propagation.of(network).solve(X, 0.001 if degree < 8 else 0.05)


def _width(network: Network, wanted: int) -> int:
    return min(wanted, max(32, MAX_ENTRIES // network.n_nodes // 32 * 32))
