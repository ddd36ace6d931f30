"""Relaxation labelling: the one loop behind wvRN and SCRN."""

from collections.abc import Callable

import numpy as np
from numba import njit

from tlnet.classifiers.base import NetworkClassifier
from tlnet.network import Network
from tlnet.structure.threads import over_rows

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
        W, known, tol = target.adjacency, target.known.to_numpy(), float(self.tol)
        scores = target.indicator.astype(float)
        previous, history = scores.copy(), [scores.copy()] if self.keep_history else []
        for iteration in range(self.max_iter):
            previous, scores = scores, previous
            factors = previous[:0] if tilt is None else tilt(previous, iteration)
            moving = any(over_rows(_vote, W, scores.shape[1], known, previous, factors, beta, tol, scores))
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
    known: np.ndarray,
    previous: np.ndarray,
    factors: np.ndarray,
    beta: float,
    tol: float,
    out: np.ndarray,
    start: int,
    stop: int,
) -> bool:
    """One iteration from `previous` into `out`. Returns whether a score moved by more than `tol`."""
    n_classes, tilted, moving = previous.shape[1], len(factors) > 0, 0
    vote = np.empty(n_classes)
    for i in range(np.uint32(start), np.uint32(stop)):
        if known[i]:
            continue
        for c in range(n_classes):
            vote[c] = 0.0
        total, last = 0.0, indptr[i + 1] - 1
        # Two neighbours at a time, so that the waits for their rows overlap.
        for e in range(indptr[i], last + 1, 2):
            j, k = np.uint32(indices[e]), np.uint32(indices[min(e + 1, last)])
            to_j, to_k = data[e], data[e + 1] if e < last else 0.0
            total += to_j + to_k
            for c in range(n_classes):
                vote[c] += to_j * previous[j, c] + to_k * previous[k, c]
        kept, before = 1 - beta, 0.0
        if tilted:
            total = 0.0
            for c in range(n_classes):
                vote[c] *= factors[i, c]
                total += vote[c]
                before += previous[i, c]
        # A row of zeros stays zero under each normalisation.
        given = beta / total if total > 0 else 0.0
        after = given * total + kept * before
        if tilted and after > 0:
            given, kept = given / after, kept / after
        for c in range(n_classes):
            out[i, c] = given * vote[c] + kept * previous[i, c]
        if not moving:
            for c in range(n_classes):
                moving += abs(out[i, c] - previous[i, c]) > tol
    return moving > 0
