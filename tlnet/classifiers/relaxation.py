"""Relaxation labelling: the one loop behind wvRN and SCRN."""

from collections.abc import Callable

import numpy as np
from numba import njit

from tlnet.classifiers.base import NetworkClassifier
from tlnet.network import Network

DECAY = 0.99


class RelaxationClassifier(NetworkClassifier):
    """Known nodes keep their 0/1 rows and the others start at zero. Then, for all unknown nodes at once:

        score ← β · vote + (1 − β) · score,   β ← 0.99 β

    until `max_iter` iterations have run, which is normal, or no score moves by more than `tol`.

    Attributes
    ----------
    n_iter_ : the iterations run
    history_ : with `keep_history`, a list of the scores at the start and after each iteration
    """

    max_iter: int
    tol: float
    keep_history: bool

    def _relax(
        self, target: Network, beta: float, tilt: Callable[[np.ndarray, int], np.ndarray] | None = None
    ) -> np.ndarray:
        """The vote is the neighbours' weighted mean score.

        With `tilt(scores, iteration)` it is multiplied by those (nodes, classes) factors, and both the vote
        and the new score are normalised over the classes.
        """
        if self.max_iter < 1 or self.tol < 0:
            raise ValueError("max_iter must be at least 1, and tol zero or more.")
        W, unknown = target.adjacency, np.flatnonzero(~target.known)
        scores = target.indicator.astype(float)
        previous, history = scores.copy(), [scores.copy()] if self.keep_history else []
        for iteration in range(self.max_iter):
            previous, scores = scores, previous
            factors = previous[:0] if tilt is None else tilt(previous, iteration)
            moving = _vote(W.indptr, W.indices, W.data, unknown, previous, factors, beta, float(self.tol), scores)
            beta, self.n_iter_ = beta * DECAY, iteration + 1
            if self.keep_history:
                history.append(scores.copy())
            if self.tol and not moving:
                break
        self.history_ = [self._frame(scores) for scores in history]
        return scores


@njit(cache=True, nogil=True, fastmath=True)
def _vote(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    unknown: np.ndarray,
    previous: np.ndarray,
    factors: np.ndarray,
    beta: float,
    tol: float,
    out: np.ndarray,
) -> int:
    """One iteration from `previous` into `out`. Returns how many scores moved by more than `tol`."""
    n_classes, tilted, moving = previous.shape[1], len(factors) > 0, 0
    vote = np.empty(n_classes)
    for i in unknown:
        for c in range(n_classes):
            vote[c] = 0.0
        total = 0.0
        for e in range(indptr[i], indptr[i + 1]):
            neighbour, weight = previous[indices[e]], data[e]
            total += weight
            for c in range(n_classes):
                vote[c] += weight * neighbour[c]
        old, new, kept, before = previous[i], out[i], 1 - beta, 0.0
        if tilted:
            factor, total = factors[i], 0.0
            for c in range(n_classes):
                vote[c] *= factor[c]
                total += vote[c]
                before += old[c]
        # A row of zeros stays zero under each normalisation.
        given = beta / total if total > 0 else 0.0
        after = given * total + kept * before
        if tilted and after > 0:
            given, kept = given / after, kept / after
        for c in range(n_classes):
            value = given * vote[c] + kept * old[c]
            moving += abs(value - old[c]) > tol
            new[c] = value
    return moving
