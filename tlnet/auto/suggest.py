"""Which nodes to label next."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from tlnet.auto.model import AutoClassifier
from tlnet.network import Network
from tlnet.review.profiles import profiles
from tlnet.structure.scaling import unit_rows
from tlnet.threads import one_thread

# The picks are made among this many random unknown nodes, and this many at a time.
POOL, BATCH = 2_500, 250
# How fast the likeness of two nodes falls with the cosine of their profiles, and the variance of a label's noise.
SHARPNESS, NOISE = 2.0, 0.3


@one_thread()
def suggest(target: Network, n: int = 20, *, random_state: Any = 0, model: Any = None) -> pd.Index:
    """The `n` unknown nodes whose labels should teach the most, the best first. It needs no labels and no features.

    A label tells about the nodes that resemble its own. Each pick is the node that tells most about the nodes still
    in doubt, given the known nodes and the earlier picks: greedy variance reduction in a Gaussian process on the
    propagated features. The doubt is that of `model`, by default an `AutoClassifier` fitted here.

    Such labels are no random sample, so `assess` may need one as well.

    Examples
    --------
    >>> from tlnet.datasets import generate
    >>> truth = generate(300, n_classes=3, homophily=0.95)
    >>> first = suggest(truth.keep_labels([]), 9)
    >>> truth.labels[first].nunique()
    3
    >>> suggest(truth.keep_labels(first), 9).isin(first).any().item()
    False
    """
    if not isinstance(target, Network):
        raise TypeError(f"suggest takes a tlnet.Network, not {type(target).__name__}.")
    if not isinstance(n, Integral) or n < 0:
        raise ValueError(f"n must be a whole number of nodes, zero or more, not {n!r}.")
    if model is not None and not model.network_.nodes.equals(target.nodes):
        raise ValueError("The model was fitted on a network with other nodes.")
    rng, known = np.random.default_rng(random_state), target.known.to_numpy()
    unknown, picks = rng.permutation(np.flatnonzero(~known)), list[int]()
    n = min(n, len(unknown))
    if n:
        Z, doubt = unit_rows(profiles(target)), _doubt(target, model)
    while len(picks) < n:
        pool = unknown[:POOL]
        told = rng.permutation([*np.flatnonzero(known), *picks])[:POOL].astype(int)
        best = _most_telling(Z[pool], Z[told], doubt[pool], min(n - len(picks), BATCH))
        picks += pool[best].tolist()
        unknown = rng.permutation(np.delete(unknown, best))
    return target.nodes[picks]


def _doubt(target: Network, model: Any) -> np.ndarray:
    """How much each node matters: most where two answers are about as likely. All alike until two classes are known."""
    if model is None and target.indicator.any(axis=0).sum() > 1:
        model = AutoClassifier().fit(target)
    if model is None or model.positives_only_:
        return np.ones(target.n_nodes)
    proba = model.predict_proba().to_numpy()
    if target.multilabel:
        return (proba * (1 - proba)).sum(axis=1) ** 2 + 1e-6
    second, best = np.partition(proba, -2, axis=1)[:, -2:].T
    return (1 - best + second) ** 2 + 1e-6


def _most_telling(pool: np.ndarray, told: np.ndarray, doubt: np.ndarray, n: int) -> list[int]:
    """The rows of `pool` that, one after another, most lower its variance weighted by `doubt`."""

    def kernel(A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return np.exp(SHARPNESS * (A @ B.T - 1), dtype=float)

    across = kernel(told, pool)
    C = kernel(pool, pool) - across.T @ np.linalg.solve(kernel(told, told) + NOISE * np.eye(len(told)), across)
    # Picking a node takes u uᵀ off the covariance C. The sums of squares follow from that without forming it.
    squares, variance, U, picks = doubt @ np.square(C), C.diagonal() + NOISE, np.zeros((0, len(pool))), list[int]()
    for _ in range(n):
        gain = squares / variance
        gain[picks] = -np.inf
        picks.append(best := int(gain.argmax()))
        u = (C[best] - U[:, best] @ U) / np.sqrt(variance[best])
        weighted = doubt * u
        squares += u * (u * (weighted @ u) - 2 * (C @ weighted - (U @ weighted) @ U))
        variance, U = variance - u**2, np.vstack([U, u])
    return picks
