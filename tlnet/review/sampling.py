"""Whether the known nodes resemble the others, and if not, how much each should count.

People label what is near or prominent. Held-out labels then show how a method does on such nodes, not on the rest.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from tlnet.memo import once_per_labelling
from tlnet.network import Network
from tlnet.review.profiles import profiles
from tlnet.structure.propagation import normalized_adjacency
from tlnet.structure.scaling import unit_rows

# The known nodes, or MAX_TESTED of them, are compared with N_DRAWS random samples; this share of those would fail.
N_DRAWS, MIN_TESTED, MAX_TESTED, FALSE_ALARMS = 499, 10, 1_000, 0.01
# An unknown node is covered if nodes like it were labelled as densely as by a random sample of this size.
LEAST_SAMPLE = 40
MAX_COMPARED, MAX_TILT, N_PROBES = 20_000, 5, 400

# How the known nodes may differ from the others: the words for too little of each trait, and for too much.
TRAITS = (
    ("have fewer links than the others", "have more links than the others"),
    ("are less typical than the others", "are more typical than the others"),
    ("lie further apart than a random sample would", "lie closer together than a random sample would"),
    ("are more varied than a random sample would be", "are more alike than a random sample would be"),
    ("leave more kinds of node out than chance would", "span the kinds of node more evenly than chance would"),
)


@dataclass(frozen=True, eq=False)
class Sampling:
    """How the known nodes stand to the others.

    Attributes
    ----------
    differences : how they differ from a random sample, in words; empty if they pass for one
    weights : for every node, how rarely nodes like it were labelled: 1 throughout under random labelling
    covered : a mask of the unknown nodes that enough known nodes resemble
    """

    differences: tuple[str, ...]
    weights: np.ndarray
    covered: np.ndarray

    @classmethod
    def at_random(cls, network: Network) -> Self:
        return cls((), np.ones(network.n_nodes), ~network.known.to_numpy())


@once_per_labelling
def sampling(network: Network) -> Sampling:
    """Test the known nodes against random samples, and weigh them by their propensity if they stand out."""
    known = network.known.to_numpy()
    if known.sum() < MIN_TESTED or known.all():
        return Sampling.at_random(network)
    traits = _Traits(network)
    if not (differences := _differences(traits, np.flatnonzero(known))):
        return Sampling.at_random(network)
    rate = _labelling_rate(traits.of_nodes(known), known)
    return Sampling(differences, 1 / rate, ~known & (rate * known.sum() >= LEAST_SAMPLE))


def random_stream(number: int) -> np.random.Generator:
    """Repeatable draws that differ from those of a plain seed, with which the known nodes may have been chosen."""
    return np.random.default_rng([0, number])


def matched(weights: np.ndarray, values: np.ndarray, mean: float) -> np.ndarray:
    """The least change of the weights that gives `values` this mean, or comes near: exponential tilting."""
    gaps = values - mean
    slope = minimize_scalar(lambda slope: weights @ np.exp(slope * gaps), bounds=(-MAX_TILT, MAX_TILT)).x
    return weights * np.exp(slope * gaps) if np.ptp(values) > 1e-9 else weights


class _Traits:
    """`TRAITS` as numbers: degree, typicality, closeness within a sample by edges and by profile, and its span."""

    def __init__(self, network: Network) -> None:
        W, Z = network.adjacency, profiles(network)
        degree = np.diff(W.indptr)
        self.own = np.column_stack([_normal_scores(degree), _normal_scores(np.linalg.norm(Z, axis=1))])
        # Two rows of `near` overlap if their nodes are one or two edges apart.
        near = unit_rows(normalized_adjacency(W) + sparse.eye_array(network.n_nodes, format="csr") / 2)
        self.near, self.directions = near, unit_rows(Z)
        self.profiles = self.directions - self.directions.mean(axis=0)
        self.probes = self.directions[random_stream(1).permutation(network.n_nodes)[:N_PROBES]]

    def of_sample(self, rows: np.ndarray) -> np.ndarray:
        """Each trait's sum over the nodes at these positions."""
        near, Z = self.near[rows], self.profiles[rows]
        overlap = np.square(np.bincount(near.indices, near.data)).sum() - near.data @ near.data
        # The roots make these sums of squares about normal over random samples.
        closeness = np.cbrt([overlap + 0.1, np.square(Z.sum(axis=0)).sum()])
        span = (self.directions[rows[: N_PROBES // 2]] @ self.probes.T).max(axis=0).sum()
        return np.array([*self.own[rows].sum(axis=0), *closeness, span])

    def of_nodes(self, known: np.ndarray) -> np.ndarray:
        """(nodes, 4): each node's first four traits, where closeness is to the known nodes other than itself."""
        near, Z = self.near, self.profiles
        by_edges = near @ (known @ near) - known
        by_profile = Z @ Z[known].sum(axis=0) - known * np.square(Z).sum(axis=1)
        return np.column_stack([self.own, _normal_scores(by_edges), _normal_scores(by_profile)])


def _differences(traits: _Traits, known: np.ndarray) -> tuple[str, ...]:
    """A permutation test of all traits at once, by the largest of their z-scores (Westfall and Young's max-T)."""
    rng, n, size = random_stream(2), len(traits.own), min(len(known), MAX_TESTED)
    samples = [rng.choice(known, size, replace=False), *(rng.choice(n, size, replace=False) for _ in range(N_DRAWS))]
    sums = np.array([traits.of_sample(rows) for rows in samples])
    z = (sums - sums[1:].mean(axis=0)) / (sums[1:].std(axis=0) + 1e-3)
    limit = np.quantile(np.abs(z[1:]).max(axis=1), 1 - FALSE_ALARMS) + 1e-3
    return tuple(TRAITS[t][int(z[0, t] > 0)] for t in np.argsort(-np.abs(z[0])) if abs(z[0, t]) > limit)


def _labelling_rate(X: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each node, the odds that one with its traits is known, over the odds for any node."""
    X, rng = np.hstack([X, np.maximum(X, 0), np.maximum(X - 1, 0)]), random_stream(3)
    groups = [rng.permutation(np.flatnonzero(mask))[:MAX_COMPARED] for mask in (known, ~known)]
    rows = np.concatenate(groups)
    model = LogisticRegression(solver="newton-cholesky").fit(X[rows], known[rows])
    return np.exp(np.clip(model.decision_function(X), -30, 30)) * len(groups[1]) / len(groups[0])


def _normal_scores(values: np.ndarray) -> np.ndarray:
    """The values' ranks as quantiles of a normal distribution. Those equal but for rounding are tied."""
    return ndtri(rankdata(np.round(values, 5)) / (len(values) + 1))
