"""What a source can give: a guess at the weights, and, if features and classes are shared, its own model."""

import hashlib
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from scipy.special import softmax

from tlnet.classifiers.auto.blend import Guess, fit_weights
from tlnet.classifiers.auto.folds import Folds
from tlnet.classifiers.auto.ridge import Linear, centred_products, least_squares
from tlnet.classifiers.auto.views import OWN_FEATURES, PRIOR, feature_descriptions, standardized, views
from tlnet.network import Network
from tlnet.structure.embedding import multiply, principal_axes, scale_features
from tlnet.structure.propagation import Propagation

# The differences in `profile` that each make a source e times less likely to be like the target.
PROFILE_SCALES = np.array([1.0, 0.5, 0.1])
O = dict(odds=10.0, own=0.35, model=1.0, T=4.0, smooth=1)


@dataclass
class Gift:
    """What one source offers: guesses, views by name, and the mask of the target's classes that these cover."""

    likeness: float
    covered: np.ndarray
    guesses: list[Guess] = field(default_factory=list)
    views: dict[str, np.ndarray] = field(default_factory=dict)


def gift(source: Network, name: str, target: Network, folds: Folds, names: list[str], seed: int) -> Gift:
    """What `source` offers a target whose own views have these `names`."""
    gaps = (profile(source, seed) - profile(target, seed)) / PROFILE_SCALES
    offer = Gift(float(np.exp(-np.nansum(gaps**2))), np.zeros(folds.prior.shape[1], dtype=bool))
    present = source.indicator.any(axis=0)
    if present.sum() < 2 or source.known.sum() < 2:
        return offer
    # As many labels a class as the target has: the best weights depend on how many there are.
    n_shown = max(2, round(len(folds.rows) * present.sum() / len(target.classes)))
    weights = rehearse(source, n_shown, names, seed)
    odds = O["odds"] * offer.likeness + 1e-6
    offer.guesses.append(Guess(weights, odds))
    classes = target.shared_classes(source).intersection(source.classes[present], sort=False)
    if len(classes) and len(target.shared_features(source)):
        ours, theirs = target.classes.get_indexer(classes), source.classes.get_indexer(classes)
        offer.covered[ours] = True
        for kind, scores in source_model(source, target, seed).items():
            view = np.zeros((target.n_nodes, len(offer.covered)), np.float32)
            view[:, ours] = scores[:, theirs]
            offer.views[f"{name}: {kind}"] = np.concatenate([view, view[folds.hidden]])
        # The source's model takes over most of what the target's own views did, kind for kind.
        alone = sum(weights.get(view, 0.0) for view in OWN_FEATURES)
        linked = sum(weights.values()) - weights[PRIOR] - alone
        handed = {view: O["own"] * weight for view, weight in weights.items()} | {PRIOR: weights[PRIOR]}
        handed |= dict(
            zip(offer.views, O["model"] * np.array([alone, linked / 3, 2 * linked / 3]), strict=True)
        )
        offer.guesses.append(Guess(handed, 1 + odds))
    return offer


def profile(network: Network, seed: int) -> np.ndarray:
    """What can be seen without labels, NaN where it cannot: the mean log degree, its correlation along edges,
    and the correlation of the main topics along edges."""

    def measure() -> np.ndarray:
        W, degree = network.adjacency, np.diff(network.adjacency.indptr)
        if not W.nnz:
            return np.array([-1.0, np.nan, np.nan])

        def along_edges(Z: np.ndarray) -> float:
            Z = Z - np.average(Z, axis=0, weights=degree)
            return float(np.mean((Z * (W.sign() @ Z)).sum(axis=0) / (degree @ Z**2 + 1e-9)))

        size, T = np.log(np.maximum(degree, 1)), feature_descriptions(network, seed).get("topics")
        agreement = np.nan if T is None or not T.any() else along_edges(T @ principal_axes(T)[1][:, :8])
        return np.array([size[degree > 0].mean(), along_edges(size[:, None]), agreement])

    return network.memo.get(("profile", seed), measure)


def rehearse(source: Network, n_shown: int, names: list[str], seed: int) -> dict[str, float]:
    """The best weights for these views on the source, when it shows only `n_shown` of its labels."""

    def fit() -> dict[str, float]:
        folds = Folds.rehearsal(source, n_shown, np.random.default_rng(seed))
        found = {
            name: view[source.n_nodes :] for name, view in views(source, folds, seed).items() if name in names
        }
        teachable, zero = (folds.truth * folds.share[folds.copy]).any(axis=1), np.zeros(len(found))
        X = np.stack(list(found.values()))[:, teachable]
        w, _ = fit_weights(X, folds.truth[teachable], zero, np.eye(len(found)), start=zero)
        return dict(zip(found, w.tolist(), strict=True))

    return source.memo.get(("rehearsal", _labels_hash(source), n_shown, tuple(names), seed), fit)


def source_model(source: Network, target: Network, seed: int) -> dict[str, np.ndarray]:
    """The target's (nodes, source classes) scores by ridge models of the source. No target label is used."""
    shared = target.shared_features(source)
    ours, theirs = target.feature_names.get_indexer(shared), source.feature_names.get_indexer(shared)

    def fit() -> dict[str, np.ndarray]:
        known, Y = source.known.to_numpy()[:, None], source.indicator.astype(np.float32)
        Y /= np.maximum(Y.sum(axis=1, keepdims=True), 1)
        prior = (Y.sum(axis=0) + 1) / (Y.sum(axis=0) + 1).sum()
        Y = (Y - Y[known[:, 0]].mean(axis=0)) * known
        there, here = _Words(source, theirs, seed), _Words(target, ours, seed)
        alone = here.alone(least_squares(lambda w: there.alone(w) * known, there.alone_back, Y))
        linked = here.linked(least_squares(lambda w: there.linked(w) * known, there.linked_back, Y))

        def beliefs(lift: np.ndarray) -> np.ndarray:
            chances = softmax(O["T"] * standardized(lift, prior) + np.log(prior), axis=1)
            return chances - chances.mean(axis=0)

        # Self-training: the target's words are fitted to the source's verdicts, which teaches the model
        # words that the source seldom uses, or lacks.
        own = _Words(target, np.arange(len(target.feature_names)), seed)
        adapted = own.linked(least_squares(own.alone, own.alone_back, beliefs(linked)))
        if O["smooth"]:
            adapted = (own.P @ beliefs(adapted)) / (own.P @ np.ones((target.n_nodes, 1), np.float32))
        found = {"features": alone, "propagated features": linked, "self-trained": adapted}
        return {kind: standardized(lift, prior) for kind, lift in found.items()}

    key = ("source model", source.fingerprint, _labels_hash(source), ours.tobytes(), theirs.tobytes(), seed)
    return target.memo.get(key, fit)


class _Words:
    """Some of a network's features as linear maps: `alone` is X w, and `linked` is P X w with unit rows."""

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


def _labels_hash(network: Network) -> str:
    labels = np.column_stack([network.indicator, network.known])
    return hashlib.sha256(labels.tobytes()).hexdigest()
