"""The views: cheap guesses at every node's class, each from one kind of evidence."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from tlnet.classifiers.auto.folds import Folds
from tlnet.classifiers.auto.ridge import ridge
from tlnet.network import Network
from tlnet.structure import embedding
from tlnet.structure.embedding import multiply, unit_rows
from tlnet.structure.propagation import Propagation, normalized_adjacency

View = tuple[str, np.ndarray]
O = dict(gamma=0.5, lam=2.0, eps=0.5)


def centred(Z: np.ndarray) -> np.ndarray:
    Z = Z - Z.mean(axis=0)
    return Z / np.float32(np.sqrt(np.vdot(Z, Z) / len(Z)) + 1e-4)


def sharpened(Z):
    values, vectors = embedding.principal_axes(Z, Z.shape[1])
    return centred(unit_rows(Z @ (vectors * values)))


def descriptions(network: Network, seed: int) -> dict[str, Any]:
    def describe() -> dict[str, Any]:
        rng, W, out = np.random.default_rng(seed), network.adjacency, {}
        if network.features is not None:
            X = embedding.scale_features(network.features)
            T = embedding.topics(X, 128, rng)
            out["features"] = unit_rows(network.features).astype(np.float32)
            out["topics"] = sharpened(centred(unit_rows(T)))
            if W.nnz:
                L = normalized_adjacency(W)
                S = normalized_adjacency(sparse.csr_array(W + sparse.eye_array(len(T))))
                out["neighbours' features"] = centred(unit_rows(multiply(L, T)))
                out["smoothed features"] = centred(unit_rows(multiply(S, multiply(S, T))))
                out["propagated features"] = sharpened(centred(unit_rows(Propagation.of(network) @ T)))
        if W.nnz:
            Z = centred(unit_rows(embedding.positions(W, 128 if network.features is None else 32, rng)))
            out["position"] = (
                centred(embedding.gaussian_map(Z, 512, rng, 0.5)) if network.features is None else Z
            )
            out["role"] = centred(embedding.gaussian_map(embedding.roles(W), 32, rng))
        return out

    return network.memo.get(("descriptions", seed), describe)


def standardized(scores, folds):
    scores = scores - scores.mean(axis=2, keepdims=True)
    return scores / (np.sqrt(np.mean(scores[:, 0] ** 2)) + 1e-6)


def first_views(network: Network, folds: Folds, seed: int) -> Iterator[View]:
    prior = (folds.counts + 1) / (folds.counts + 1).sum(axis=1, keepdims=True)
    share = folds.counts / folds.counts.sum(axis=1, keepdims=True)
    yield "class prior", np.broadcast_to(np.log(prior), (folds.n_nodes, *prior.shape))
    targets = (folds.labels - folds.shown[:, :, None] * share) / prior ** O["gamma"]
    for name, Z in descriptions(network, seed).items():
        yield name, standardized(ridge(Z, folds.rows, targets, folds.shown, O["lam"]), folds)
    if network.n_edges:
        L, Y = normalized_adjacency(network.adjacency), folds.on_nodes(folds.labels)
        near = multiply(L, Y)
        for name, votes in [
            ("neighbours' labels", near),
            ("labels two steps away", multiply(L, near)),
            ("propagated labels", Propagation.of(network).solve(Y, 1e-2)),
        ]:
            votes = np.maximum(votes, 0)
            total = votes.sum(axis=2, keepdims=True)
            typical = O["eps"] * np.median(total[total > 0]) if total.any() else 1
            yield name, standardized((votes - total * share) / (total + typical) / prior ** O["gamma"], folds)
