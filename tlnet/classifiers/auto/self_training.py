"""Self-training: a model of the features learns from the verdicts on all nodes, and helps to revise them.

That mends the verdicts on some networks and spoils them on others. A source shows which: it rehearses the same
rounds, and finds how much weight their results deserve.
"""

import numpy as np
from scipy.special import softmax

from tlnet.classifiers.auto.blend import fit_weights
from tlnet.classifiers.auto.folds import Folds, affordable_copies
from tlnet.classifiers.auto.ridge import centred_products, least_squares
from tlnet.classifiers.auto.views import PRIOR, standardized, views, weighted_sum
from tlnet.memo import remember
from tlnet.network import Network
from tlnet.structure.propagation import Propagation
from tlnet.structure.scaling import scale_features

SELF_TRAINED = ("self-trained features", "self-trained, propagated")
N_ROUNDS, N_PARTS = 4, 5
# A round weighs four terms: the class prior, the rest of the first blend, and the two self-trained views.
UNCHANGED = np.array([1.0, 1.0, 0.0, 0.0])


class Pupil:
    """A network whose first blend, `found` with `weights`, is being revised. `possible` masks the classes."""

    def __init__(
        self,
        network: Network,
        folds: Folds,
        found: dict[str, np.ndarray],
        weights: dict[str, float],
        possible: np.ndarray,
        seed: int,
    ) -> None:
        self.folds, self.possible = folds, possible
        self.terms = np.zeros((len(UNCHANGED), *found[PRIOR].shape), np.float32)
        self.terms[0], self.terms[1] = weights[PRIOR] * found[PRIOR], weighted_sum(found, weights | {PRIOR: 0})
        X = remember((network.fingerprint, "TF-IDF"), lambda: scale_features(network.features))
        self.forward, self.back = centred_products(X, X.mean(axis=0).astype(np.float32))
        self.P = Propagation.of(network)
        self.reach = self.P @ np.ones((network.n_nodes, 1), np.float32)
        self.part = np.random.default_rng(seed).integers(N_PARTS, size=network.n_nodes)

    def study(self, last_round: np.ndarray) -> np.ndarray:
        """Fit the features to the verdicts that the `last_round`'s weights give, and return the four terms."""
        folds, n = self.folds, self.folds.n_nodes
        scores = np.tensordot(last_round.astype(np.float32), self.terms[:, :n], 1)
        beliefs = softmax(np.where(self.possible, scores, -np.inf), axis=1)
        labels = folds.labels[folds.shown[:, 0], 0]
        beliefs[folds.rows[folds.shown[:, 0]]] = labels / labels.sum(axis=1, keepdims=True)
        share = beliefs.mean(axis=0)
        # Each node is judged by a model fitted to the other parts, or it would only hear its own verdict again.
        others = (self.part[:, None] != np.arange(N_PARTS))[..., None]
        w = least_squares(lambda w: self.forward(w) * others, self.back, (beliefs - share)[:, None] * others)
        alone = self.forward(w)[np.arange(n), self.part]
        for term, lift in zip(self.terms[2:], (alone, self.P @ alone / self.reach), strict=True):
            term[:n] = standardized(lift, share + 1e-3)
            term[n:] = term[folds.hidden]
        return self.terms


def self_train(pupil: Pupil, rounds: np.ndarray) -> dict[str, np.ndarray]:
    """The self-trained views that the last of the `rounds` weighs."""
    for last_round in [UNCHANGED, *rounds[:-1]]:
        pupil.study(last_round)
    return dict(zip(SELF_TRAINED, pupil.terms[2:], strict=True))


def revised(weights: dict[str, float], last_round: np.ndarray) -> dict[str, float]:
    """The weights of all views after self-training, from those of the first blend."""
    kept = {name: weight * last_round[int(name != PRIOR)] for name, weight in weights.items()}
    return kept | dict(zip(SELF_TRAINED, last_round[2:], strict=True))


def rehearse_rounds(source: Network, n_shown: int, weights: dict[str, float], seed: int) -> np.ndarray:
    """The best weights, (N_ROUNDS, 4), when the source shows `n_shown` labels and first blends by `weights`."""
    rng, pupils = np.random.default_rng(seed), []
    for _ in range(affordable_copies(source)):
        folds = Folds.rehearsal(source, n_shown, rng, copies=1)
        pupils.append(Pupil(source, folds, views(source, folds, seed), weights | {PRIOR: 1}, folds.share[0] > 0, seed))
    Y, rounds = np.concatenate([p.folds.truth[p.folds.teachable()] for p in pupils]), [UNCHANGED]
    for _ in range(N_ROUNDS):
        X = np.concatenate([p.study(rounds[-1])[:, source.n_nodes :][:, p.folds.teachable()] for p in pupils], axis=1)
        best, _ = fit_weights(X, Y, UNCHANGED, np.eye(len(X)), start=UNCHANGED)
        # The class prior keeps its weight: the best one here says only how uneven the source's classes are.
        rounds.append(np.r_[1, best[1:]])
    return np.array(rounds[1:])
