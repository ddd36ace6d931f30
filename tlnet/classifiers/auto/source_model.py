"""A source's own model, applied to a target with the same features. No label of the target is used."""

import hashlib

import numpy as np
from scipy import sparse
from scipy.special import softmax

from tlnet.classifiers.auto.ridge import centred_products, least_squares
from tlnet.classifiers.auto.views import PRIOR, standardized
from tlnet.memo import remember
from tlnet.network import Network
from tlnet.structure.propagation import Propagation
from tlnet.structure.scaling import scale_features

# Stronger than within one network: what is peculiar to the source does not carry over.
PENALTY = 8.0


def source_model(source: Network, target: Network, seed: int) -> dict[str, np.ndarray]:
    """Four views, each of shape (the target's nodes, the source's classes)."""
    shared = target.shared_features(source)
    ours, theirs = target.feature_names.get_indexer(shared), source.feature_names.get_indexer(shared)

    def fit() -> dict[str, np.ndarray]:
        known, Y = source.known.to_numpy()[:, None], source.indicator.astype(np.float32)
        Y /= np.maximum(Y.sum(axis=1, keepdims=True), 1)
        prior = (Y.sum(axis=0) + 1) / (Y.sum(axis=0) + 1).sum()
        Y = (Y - Y[known[:, 0]].mean(axis=0)) * known
        there, here = _Words(source, theirs, seed), _Words(target, ours, seed)
        alone = here.alone(least_squares(lambda w: there.alone(w) * known, there.alone_back, Y, PENALTY))
        linked = here.linked(least_squares(lambda w: there.linked(w) * known, there.linked_back, Y, PENALTY))

        def beliefs(lift: np.ndarray) -> np.ndarray:
            chances = softmax(2 * standardized(lift, prior) + np.log(prior), axis=1)
            return chances - chances.mean(axis=0)

        # Self-training: all the target's features are fitted to the source's verdicts, which teaches the
        # model words that the source seldom uses, or lacks. The new verdicts are averaged over the graph.
        own = _Words(target, np.arange(len(target.feature_names)), seed)
        adapted = beliefs(own.linked(least_squares(own.alone, own.alone_back, beliefs(linked), PENALTY)))
        adapted = (own.P @ adapted) / (own.P @ np.ones((target.n_nodes, 1), np.float32))
        lifts = {"features": alone, "propagated features": linked, "self-trained": adapted}
        found = {kind: standardized(lift, prior) for kind, lift in lifts.items()}
        return found | {PRIOR: np.tile(np.log(prior), (target.n_nodes, 1))}

    key = ("source model", source.fingerprint, labels_hash(source), ours.tobytes(), theirs.tobytes(), seed)
    return remember((target.fingerprint, key), fit)


def labels_hash(network: Network) -> str:
    """For the key of anything in a memo that was computed from this network's labels."""
    return hashlib.sha256(np.column_stack([network.indicator, network.known]).tobytes()).hexdigest()


class _Words:
    """Some of a network's features as linear maps and their transposes.

    `alone` is w → X w with X centred, and `linked` is w → P X w with the rows of P X scaled to length one.
    """

    def __init__(self, network: Network, columns: np.ndarray, seed: int) -> None:
        X = scale_features(sparse.csr_array(network.features)[:, columns])
        self.P = Propagation.of(network)
        self.alone, self.alone_back = centred_products(X, X.mean(axis=0).astype(np.float32))
        # P X is dense and never formed. A few random projections tell the lengths of its rows.
        probes = np.random.default_rng(seed).standard_normal((len(columns), 32), np.float32)
        self.length = np.sqrt(np.mean((self.P @ self.alone(probes)) ** 2, axis=1, keepdims=True) + 1e-6)

    def linked(self, w: np.ndarray) -> np.ndarray:
        return self.P @ self.alone(w) / self.length

    def linked_back(self, r: np.ndarray) -> np.ndarray:
        return self.alone_back(self.P @ (r / self.length))
