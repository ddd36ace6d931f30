"""A model fitted to a source's labels and applied to a target, of whose labels it sees none.

Each view describes the nodes of both networks in one space, on scales that depend on neither's size or units.
Kernel ridge regression learns the classes from each view, and the source's held-out nodes weigh the views.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from scipy.stats import rankdata
from sklearn.metrics.pairwise import rbf_kernel

from tlnet.evaluation.splits import folds
from tlnet.memo import once_per_labelling
from tlnet.network import Network
from tlnet.structure.propagation import Propagation, normalized_adjacency
from tlnet.structure.scaling import scale_features, unit_rows

N_TOPICS, N_LANDMARKS, N_FOLDS, MAX_EXAMPLES = 128, 800, 5, 20_000
# The kernel is exp(−γ ‖zᵢ − zⱼ‖²) on rows of mean squared length one, and close to linear with the broad γ.
BROAD, NARROW = 0.25, 1.5
# The ridge penalty, per unit of γ.
PENALTY = 4.0
# The α with which features are propagated, and the α with which the resulting chances are smoothed.
FEATURE_ALPHA, CHANCE_ALPHA = 0.95, 0.9
# Views are averaged in proportion to this power of their skill. Weights fitted jointly would favour the views that
# look along the edges, which on the source also recognise the communities that they were trained on.
SKILL_POWER = 2
# In most networks the classes differ a little in degree, for local reasons. Roles count only past this skill.
ROLE_SKILL = 0.15
# As class balance explains from this to that share of the networks' difference in mean features, more of it is kept.
LABEL_SHIFT = 1 / 3, 2 / 3


@dataclass(frozen=True)
class SourceModel:
    """`chances` is softmax(log prior + Σ weight × view), and like each view of shape (the target's nodes, classes)."""

    chances: np.ndarray
    names: list[str]
    views: np.ndarray
    weights: np.ndarray
    skill: float


class View(NamedTuple):
    """Log odds over the prior: of the source's examples, from fits not shown them, and of the target's nodes.

    `skill` is the share of the prior's log loss that the former remove, or 0 if it is within two standard errors of 0.
    """

    held_out: np.ndarray
    scores: np.ndarray
    skill: float


@once_per_labelling
def source_model(source: Network, target: Network, columns: np.ndarray, random_state: int) -> SourceModel | None:
    """The model of these columns of the source's labels; None if no view predicts them."""
    examples, directed = Examples(source, target, columns, random_state), source.directed and target.directed
    role = examples.view(ranked_roles(source, directed), ranked_roles(target, directed))
    views = ({"role": role} if role.skill > ROLE_SKILL else {}) | feature_views(examples)
    if not views:
        return None
    held_out, scores, skills = map(np.array, zip(*views.values(), strict=True))
    weights = skills**SKILL_POWER / (skills**SKILL_POWER).sum()
    factor, skill = calibrate(np.tensordot(weights, held_out, 1), examples.Y)
    chances = softmax(np.log(examples.prior) + np.tensordot(factor * weights, scores, 1), axis=1)
    return SourceModel(chances, list(views), scores, factor * weights, skill)


class Examples:
    """The source's labelled nodes: their `rows`, their labels `Y` as shares, and their `fold`."""

    def __init__(self, source: Network, target: Network, columns: np.ndarray, random_state: int) -> None:
        self.pair, self.rng, Y = (source, target), np.random.default_rng(random_state), source.indicator[:, columns]
        self.rows = self.rng.permutation(np.flatnonzero(Y.any(axis=1)))[:MAX_EXAMPLES]
        self.Y = Y[self.rows] / Y[self.rows].sum(axis=1, keepdims=True)
        self.fold, self.prior = folds(source, N_FOLDS, random_state)[self.rows], self.Y.mean(axis=0) + 1e-9
        self.label_shift = 0.0

    def centred(self, there: np.ndarray, here: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows of both networks less their means, except that the target keeps `label_shift` of its difference."""
        return _centred(there), _centred(here) + np.float32(self.label_shift) * (_mean(here) - _mean(there))

    def explained(self, there: np.ndarray, here: np.ndarray) -> float:
        """The share of the squared difference in means that another balance of the classes would explain."""
        means = (self.Y / (self.Y.sum(axis=0) + 1e-9)).T @ _centred(there[self.rows])
        difference = _mean(here) - _mean(there)
        fitted = np.linalg.lstsq(means.T, difference, rcond=1e-3)[0] @ means
        return float(fitted @ fitted / (difference @ difference + 1e-6))

    def view(self, there: np.ndarray, here: np.ndarray) -> View:
        """Learn the classes from a description of the source's nodes, and apply that to the target's."""
        return self.judged(*self.scores(there, here, BROAD))

    def scores(self, there: np.ndarray, here: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
        """`kernel_ridge`'s scores, in units of their spread on the source."""
        # The lift of a rare class is small in itself, but large beside the class's share.
        lifts = (self.Y - self.prior) / np.sqrt(self.prior)
        there, here = (_unit_spread(Z) for Z in self.centred(there, here))
        # A description on which the target's nodes are all alike has nothing to tell.
        there, here = kernel_ridge(there * here.any(), here, self.rows, lifts, self.fold, gamma, self.rng)
        there, here = _centred(there[:, :-1]), self.centred(there[:, -1], here)[1]
        spread = there.std() + 1e-4
        return there / spread, here / spread

    def judged(self, there: np.ndarray, here: np.ndarray) -> View:
        """The view with these scores, calibrated on the held-out examples."""
        factor, skill = calibrate(there[self.rows, self.fold], self.Y)
        return View(factor * there[self.rows, self.fold], factor * here, skill)


def feature_views(examples: Examples) -> dict[str, View]:
    """The views of the shared features that have skill: a node's own, and those around it."""
    pair, rng = examples.pair, examples.rng
    if not len(shared := pair[1].shared_features(pair[0])):
        return {}
    # Each network is scaled by itself, so that one may count in dollars and the other in cents.
    X = [scale_features(sparse.csr_array(net.features)[:, net.feature_names.get_indexer(shared)]) for net in pair]
    there, here = common_topics(X, None, rng)
    # Centring each network removes its own bias in the features, but would also hide another class balance.
    examples.label_shift = float(np.interp(examples.explained(there, here), LABEL_SHIFT, [0, 1]))
    there, here = examples.centred(there, here)
    views = {"features": examples.view(there, here)}
    if not views["features"].skill:
        # Averaged along edges, even random features mark a node's community, and so its class, but in that network
        # alone. If a node's own features tell nothing, its neighbours' must clearly beat such a control.
        here = _mean_around(pair[1], here)
        near, control = (examples.view(_mean_around(pair[0], Z), here) for Z in (there, rng.permutation(there)))
        return {"neighbours' features": near} if near.skill > 2 * control.skill + ROLE_SKILL else {}
    if all(net.n_edges for net in pair):
        T = common_topics(X, [normalized_adjacency(net.adjacency).astype(np.float32) for net in pair], rng)
        T = list(examples.centred(*T))
        PT = [Propagation.of(net, FEATURE_ALPHA).solve(unit_rows(Z), 0.01) for net, Z in zip(pair, T, strict=True)]
        scores = examples.scores(unit_rows(PT[0]), unit_rows(PT[1]), NARROW)
        views["propagated features"] = examples.judged(*scores)
        views["smoothed chances"] = examples.judged(
            *(smoothed(net, S, examples.prior) for net, S in zip(pair, scores, strict=True))
        )
    return {name: view for name, view in views.items() if view.skill}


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
    """Each network's features on the leading eigenvectors of the sum of their covariances XᵀX / n.

    Given the normalised adjacencies, the covariance is that between different nodes one and two steps apart:
    XᵀMX / n, where M is L + L² without its diagonal. It finds the topics that linked nodes share, and passes over
    words that fall at random. Each of these topics is then weighed by a root of its eigenvalue.
    """
    returns = [M.power(2).sum(axis=1)[:, None] for M in L or []]

    def covariance(V: np.ndarray) -> np.ndarray:
        total = np.zeros_like(V)
        for i, features in enumerate(X):
            Z = _centred(features @ V)
            Z = Z if L is None else _centred(L[i] @ (Z + L[i] @ Z) - returns[i] * Z)
            total += features.T @ Z / len(Z)
        return total

    # Subspace iteration, with a few spare vectors to speed up the last of those that are kept.
    V = rng.standard_normal((X[0].shape[1], min(X[0].shape[1], N_TOPICS + 32)), np.float32)
    for _ in range(6):
        V = np.linalg.qr(covariance(V))[0]
    values, vectors = np.linalg.eigh(V.T @ covariance(V))
    V = V @ (vectors if L is None else vectors * np.maximum(values, 0) ** 0.25)[:, -N_TOPICS:]
    return [features @ V for features in X]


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

    Returns the source's scores, (nodes, fits, classes), from a fit without each fold and last from the fit to all;
    and the target's scores from that last fit. Each fit's scores are right up to a constant a class.
    """
    landmarks = np.vstack([Z[rng.permutation(len(Z))[: N_LANDMARKS // 2]] for Z in (there, here)])
    K = _centred(rbf_kernel(there[rows], landmarks, gamma)).astype(float)
    penalty = PENALTY * gamma * (rbf_kernel(landmarks, gamma=gamma) + 0.01 * np.eye(len(landmarks)))
    parts = [(K[fold == f], Y[fold == f]) for f in range(N_FOLDS)]
    grams, moments = np.stack([k.T @ k for k, _ in parts]), np.stack([k.T @ y for k, y in parts])
    without = np.linalg.solve(grams.sum(axis=0) - grams + penalty, moments.sum(axis=0) - moments)
    whole = np.linalg.solve(grams.sum(axis=0) + penalty, moments.sum(axis=0))

    def scores(Z: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        blocks = np.array_split(Z, 1 + len(Z) // 10_000)
        return np.concatenate([np.tensordot(rbf_kernel(z, landmarks, gamma), coefficients, 1) for z in blocks])

    return scores(there, np.stack([*without, whole], axis=1)), scores(here, whole)


def smoothed(network: Network, scores: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """From scores of spread one: the chances averaged over each node's surroundings, as logs of their lift."""
    chances = softmax(2 * scores + np.log(prior), axis=-1).astype(np.float32)
    chances = (Propagation.of(network, CHANCE_ALPHA) @ chances.reshape(len(chances), -1)).reshape(chances.shape)
    return np.log(np.maximum(chances / chances.sum(axis=-1, keepdims=True), 1e-6) / prior)


def calibrate(scores: np.ndarray, Y: np.ndarray) -> tuple[float, float]:
    """The factor that best turns held-out scores into log odds over the prior, and their skill as in `View`."""
    prior = Y.mean(axis=0) + 1e-9

    def gains(factor: float) -> np.ndarray:
        return ((log_softmax(factor * scores + np.log(prior), axis=1) - np.log(prior)) * Y).sum(axis=1)

    # The small penalty keeps the factor finite where the scores make no mistake.
    factor = minimize_scalar(lambda factor: factor**2 / 10 - gains(factor).sum(), bounds=(0, 20)).x
    gain = gains(factor)
    clear = gain.mean() > 1e-6 + 2 * gain.std() / np.sqrt(len(gain))
    return float(factor), float(gain.mean() / -(prior @ np.log(prior))) if clear else 0.0


def _unit_spread(Z: np.ndarray) -> np.ndarray:
    """Z with a total variance of one, or zeros if its rows are all alike."""
    spread = np.sqrt(Z.var(axis=0, dtype=float).sum())
    return Z.astype(np.float32) * np.float32(1 / spread if spread > 1e-5 else 0)


def _mean_around(network: Network, Z: np.ndarray) -> np.ndarray:
    total = network.adjacency.sum(axis=1)
    return network.adjacency @ Z / np.where(total > 0, total, 1)[:, None]


def _centred(Z: np.ndarray) -> np.ndarray:
    return Z - _mean(Z)


def _mean(Z: np.ndarray) -> np.ndarray:
    return Z.mean(axis=0, dtype=float).astype(Z.dtype)
