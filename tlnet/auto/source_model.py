"""A model fitted to a source's labels and applied to a target, of whose labels it sees none.

Each view describes the nodes of both networks in one space, on scales that depend on neither's size or units.
Kernel ridge regression learns the classes from each view, and the source's held-out nodes weigh the views.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from scipy.stats import rankdata
from sklearn.metrics.pairwise import rbf_kernel

from tlnet.evaluation.splits import folds
from tlnet.memo import once_per_labelling
from tlnet.network import Network
from tlnet.structure.propagation import Propagation, normalized_adjacency
from tlnet.structure.scaling import scale_features, unit_rows

N_TOPICS, N_LANDMARKS, N_FOLDS, MAX_EXAMPLES = 96, 600, 5, 20_000
PENALTY = 4.0
# The kernel is exp(−γ ‖zᵢ − zⱼ‖²) on rows of mean squared length one. With the broad γ it is close to linear.
BROAD, NARROW = 0.25, 1.5
# The α with which features are propagated, and the α with which the resulting chances are smoothed.
FEATURE_ALPHA, CHANCE_ALPHA = 0.95, 0.8
# Classes differ a little in degree in most networks, for local reasons. Roles count only past this skill.
ROLE_SKILL = 0.15


@dataclass(frozen=True)
class SourceModel:
    """`chances` is softmax(bias + Σ weight × view), and like each view of shape (the target's nodes, classes).

    `skill` is the share of the class prior's log loss that the model removes on the source's held-out nodes.
    """

    chances: np.ndarray
    prior: np.ndarray
    views: dict[str, np.ndarray]
    weights: dict[str, float]
    skill: float


class View(NamedTuple):
    """Scores by class: of the source's examples, each from a fit that was not shown it, and of the target's nodes."""

    held_out: np.ndarray
    scores: np.ndarray


@once_per_labelling
def source_model(source: Network, target: Network, columns: np.ndarray, random_state: int) -> SourceModel | None:
    """The model of these columns of the source's labels; None if no view predicts them."""
    examples, directed = Examples(source, target, columns, random_state), source.directed and target.directed
    role = examples.view(ranked_roles(source, directed), ranked_roles(target, directed))
    views = ({"role": role} if examples.skill(role) > ROLE_SKILL else {}) | feature_views(examples)
    if not views:
        return None
    weights, bias, _ = stack(np.stack([view.held_out for view in views.values()]), examples.Y)
    scores = {name: view.scores for name, view in views.items()}
    chances = softmax(np.tensordot(weights, np.stack(list(scores.values())), 1) + bias, axis=1)
    named = dict(zip(views, weights.tolist(), strict=True))
    return SourceModel(chances, examples.prior, scores, named, examples.skill(*views.values()))


class Examples:
    """The source's labelled nodes, as `rows`, their labels `Y` and their `fold`; and what can be learned from them."""

    def __init__(self, source: Network, target: Network, columns: np.ndarray, random_state: int) -> None:
        self.pair, self.rng, Y = (source, target), np.random.default_rng(random_state), source.indicator[:, columns]
        self.rows = self.rng.permutation(np.flatnonzero(Y.any(axis=1)))[:MAX_EXAMPLES]
        self.Y = Y[self.rows] / Y[self.rows].sum(axis=1, keepdims=True)
        self.fold, self.prior = folds(source, N_FOLDS, random_state)[self.rows], self.Y.mean(axis=0) + 1e-9

    def view(self, there: np.ndarray, here: np.ndarray, gamma: float = BROAD, smooth: bool = False) -> View:
        """Learn the classes from a description of the source's nodes, and apply that to the target's."""
        # The lift of a rare class is small in itself, but large beside the class's share.
        lifts = (self.Y - self.prior) / np.sqrt(self.prior)
        there, here = standardized(there), standardized(here)
        # A description on which the target's nodes are all alike cannot tell them apart.
        there, here = kernel_ridge(there * here.any(), here, self.rows, lifts, self.fold, gamma, self.rng)
        if smooth:
            spread = there.std() + 1e-6
            there, here = (
                smoothed(net, S / spread, self.prior) for net, S in zip(self.pair, (there, here), strict=True)
            )
        return View(there[self.rows, self.fold], here)

    def skill(self, *views: View) -> float:
        """The share of the prior's log loss that these views remove; 0 if that is within two standard errors."""
        gains = stack(np.stack([view.held_out for view in views]), self.Y)[2]
        clear = gains.mean() > 1e-6 + 2 * gains.std() / np.sqrt(len(gains))
        return float(clear * gains.mean() / -(self.prior @ np.log(self.prior)))


def feature_views(examples: Examples) -> dict[str, View]:
    """The views of the shared features: a node's own, its neighbours', and those propagated from further away."""
    pair, rng = examples.pair, examples.rng
    if not len(shared := pair[1].shared_features(pair[0])):
        return {}
    # Each network is scaled by itself, so that one may count in dollars and the other in cents.
    X = [scale_features(sparse.csr_array(net.features)[:, net.feature_names.get_indexer(shared)]) for net in pair]
    there, here = common_topics(X, None, rng)
    own, here = examples.view(there, here), _mean_around(pair[1], here)
    near = examples.view(_mean_around(pair[0], there), here)
    # Averaged over the edges, even random features mark a node's place, and so its class, but in that network only.
    if not examples.skill(own):
        control = examples.view(_mean_around(pair[0], rng.permutation(there)), here)
        return {"neighbours' features": near} if examples.skill(near) > 2 * examples.skill(control) + 0.02 else {}
    if not (pair[0].n_edges and pair[1].n_edges):
        return {"features": own}
    T = common_topics(X, [normalized_adjacency(net.adjacency).astype(np.float32) for net in pair], rng)
    there, here = (unit_rows(Propagation.of(net, FEATURE_ALPHA).solve(Z, 0.01)) for net, Z in zip(pair, T, strict=True))
    return {
        "features": own,
        "neighbours' features": near,
        "propagated features": examples.view(there, here, NARROW),
        "propagated features, smoothed": examples.view(there, here, NARROW, smooth=True),
    }


def ranked_roles(network: Network, directed: bool) -> np.ndarray:
    """Each node's rank by its numbers of walks of one, two and three steps; each further step counts half."""
    columns = []
    for A in [network.arcs, network.arcs.T] if directed else [network.adjacency]:
        walks, A = np.ones(network.n_nodes), A.sign()
        for step in range(3):
            walks = A @ walks
            columns.append(rankdata(walks) / network.n_nodes / 2**step)
    return np.column_stack(columns)


def common_topics(
    X: list[sparse.csr_array], L: list[sparse.csr_array] | None, rng: np.random.Generator
) -> list[np.ndarray]:
    """Each network's centred features, on the leading eigenvectors of the sum of their covariances XᵀX / n.

    Given the normalised adjacencies, the covariance is Xᵀ(L + L²)X / n, between nodes one and two steps apart.
    It finds the topics that linked nodes share, and passes over words that fall at random.
    """

    def covariance(V: np.ndarray) -> np.ndarray:
        total = np.zeros_like(V)
        for i, features in enumerate(X):
            Z = _centred(features @ V)
            Z = Z if L is None else _centred(L[i] @ (Z + L[i] @ Z))
            total += features.T @ Z / len(Z)
        return total

    # Subspace iteration, with a few spare vectors to speed up the last of those that are kept.
    V = rng.standard_normal((X[0].shape[1], min(X[0].shape[1], N_TOPICS + 32)), np.float32)
    for _ in range(4):
        V = np.linalg.qr(covariance(V))[0]
    V = V @ np.linalg.eigh(V.T @ covariance(V))[1][:, -N_TOPICS:]
    return [_centred(features @ V) for features in X]


def kernel_ridge(
    there: np.ndarray,
    here: np.ndarray,
    rows: np.ndarray,
    Y: np.ndarray,
    fold: np.ndarray,
    gamma: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Fit Y to `there[rows]`, through landmark nodes of both networks (Nyström's method).

    Returns the source's centred scores from the fits without each fold, (nodes, folds, classes), and the target's.
    """
    landmarks = np.vstack([Z[rng.permutation(len(Z))[: N_LANDMARKS // 2]] for Z in (there, here)])
    K = _centred(rbf_kernel(there[rows], landmarks, gamma)).astype(float)
    penalty = PENALTY * (rbf_kernel(landmarks, gamma=gamma) + 0.01 * np.eye(len(landmarks)))
    parts = [(K[fold == f], Y[fold == f]) for f in range(N_FOLDS)]
    grams, moments = np.stack([k.T @ k for k, _ in parts]), np.stack([k.T @ y for k, y in parts])
    without = np.linalg.solve(grams.sum(axis=0) - grams + penalty, moments.sum(axis=0) - moments)
    whole = np.linalg.solve(grams.sum(axis=0) + penalty, moments.sum(axis=0))

    def scores(Z: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        blocks = np.array_split(Z, 1 + len(Z) // 10_000)
        return _centred(
            np.concatenate([np.tensordot(rbf_kernel(z, landmarks, gamma), coefficients, 1) for z in blocks])
        )

    return scores(there, without.swapaxes(0, 1)), scores(here, whole)


def smoothed(network: Network, scores: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """From scores of spread one: the chances averaged over each node's surroundings, as logs of their lift."""
    chances = softmax(2 * scores + np.log(prior), axis=-1).astype(np.float32)
    chances = (Propagation.of(network, CHANCE_ALPHA) @ chances.reshape(len(chances), -1)).reshape(chances.shape)
    return np.log(np.maximum(chances / chances.sum(axis=-1, keepdims=True), 1e-6) / prior)


def stack(views: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The likeliest non-negative weights of the views and bias of the classes, and each node's gain in log chance."""
    log_prior, n = np.log(Y.mean(axis=0)), len(views)

    def log_chances(w: np.ndarray) -> np.ndarray:
        return log_softmax(np.tensordot(w[:n], views, 1) + w[n:] + log_prior, axis=1)

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_chances(w)
        error = np.exp(logs) - Y
        return w @ w / 2 - np.vdot(logs, Y), w + np.r_[np.tensordot(views, error, 2), error.sum(axis=0)]

    bounds = [(0, None)] * n + [(None, None)] * Y.shape[1]
    w = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return w[:n], w[n:] + log_prior, ((log_chances(w) - log_prior) * Y).sum(axis=1)


def standardized(Z: np.ndarray) -> np.ndarray:
    """Z with columns of mean zero, and rows of mean squared length one unless they are all alike."""
    Z = _centred(Z).astype(np.float32)
    spread = np.sqrt(np.einsum("ij,ij->i", Z, Z).mean(dtype=float))
    return Z * np.float32(1 / spread if spread > 1e-5 else 0)


def _mean_around(network: Network, Z: np.ndarray) -> np.ndarray:
    total = network.adjacency.sum(axis=1)
    return network.adjacency @ Z / np.where(total > 0, total, 1)[:, None]


def _centred(Z: np.ndarray) -> np.ndarray:
    return Z - Z.mean(axis=0, dtype=float).astype(Z.dtype)
