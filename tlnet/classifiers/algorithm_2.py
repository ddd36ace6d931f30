"""Algorithm 2 of Fang, Yin and Zhu (2013), line by line. `ICA`, `PICA` and `TrICA` all run this function."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tlnet.classifiers.local import LocalClassifier
from tlnet.classifiers.sweep import relational_features, waves
from tlnet.network import Network
from tlnet.structure.propagation import Propagation


class Outcome(NamedTuple):
    Y: np.ndarray  # everyone's labels, as a nodes × classes boolean array
    log_odds: np.ndarray  # of each unknown node's last prediction
    n_iter: int
    n_changed: int  # how many labels the last iteration changed


def algorithm_2(
    G_s: Network | None,
    G_t: Network,
    f: LocalClassifier,
    *,
    X: Any,
    observed: np.ndarray,
    propagation: Callable[[Network], Propagation],
    structure_features: Callable[[Propagation | None, Propagation], Any] | None,
    aggregate: str,
    max_iter: int,
    rng: np.random.Generator,
) -> Outcome:
    """Label the unknown nodes of the target G_t with the base learner f, helped by the source G_s.

    X holds the nodes' own features. `observed` holds the labels that line 5 may look at: in the paper, the known
    ones. Without `structure_features` this is plain ICA. The numbers on the right are the paper's lines.
    """
    W, known, unknown = G_t.adjacency, np.flatnonzero(G_t.known), np.flatnonzero(~G_t.known)
    Y, log_odds, features = G_t.indicator.copy(), np.zeros(observed.shape), [X]

    if structure_features:
        P_s, P_t = None if G_s is None else propagation(G_s), propagation(G_t)  # 1
        F_t = structure_features(P_s, P_t)  # 2
        features = [X, F_t]  # 3

    f.fit(features, relational_features(W, observed, known, aggregate))
    relational = relational_features(W, observed, unknown, aggregate)  # 4, 5: for all nodes at once
    Y[unknown], log_odds[unknown] = f.predict(unknown, relational)  # 6, 7

    n_iter, n_changed = 0, len(unknown)
    while n_changed and n_iter < max_iter:  # 8
        order, before = rng.permutation(unknown), Y.copy()  # 9
        for v in waves(W, order):  # 10: v holds the next nodes that do not wait for one another
            relational = relational_features(W, Y, v, aggregate)  # 11
            Y[v], log_odds[v] = f.predict(v, relational)  # 12, 13
        n_iter, n_changed = n_iter + 1, len(np.unique(np.flatnonzero(before != Y) // Y.shape[1]))  # 14
    return Outcome(Y, log_odds, n_iter, n_changed)  # 15
