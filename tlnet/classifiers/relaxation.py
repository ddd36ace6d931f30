"""Relaxation labelling: the one loop behind wvRN and SCRN."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit

from tlnet.classifiers.base import NetworkClassifier
from tlnet.network import Network
from tlnet.structure.products import Rows, add_row_product, over_rows

DECAY = 0.99


class Tilt(NamedTuple):
    """What makes a vote SCRN's: the factor for node i and class c compares row i of SF with column c of RV."""

    SF: Rows
    RV: Callable[[np.ndarray, int], np.ndarray]  # from the scores and the number of the iteration
    intersect: bool  # sum the smaller of each two entries, not their product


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

    def _relax(self, target: Network, beta: float, tilt: Tilt | None = None) -> np.ndarray:
        """The vote is the neighbours' weighted mean score.

        With a `tilt` it is multiplied by those factors, and both the vote and the new score are normalised
        over the classes.
        """
        if self.max_iter < 1 or self.tol < 0:
            raise ValueError("max_iter must be at least 1, and tol zero or more.")
        W, known, tol = target.adjacency, target.known.to_numpy(), float(self.tol)
        # Classes that nobody has change nothing, and round the width up to whole vector instructions.
        n_classes = len(target.classes)
        scores = np.zeros((target.n_nodes, n_classes + (-n_classes % 8 if n_classes > 16 else 0)))
        scores[:, :n_classes] = target.indicator
        previous, history = scores.copy(), [scores.copy()] if self.keep_history else []
        no_rows = Rows(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))
        SF, reference, intersect = tilt or Tilt(no_rows, lambda scores, iteration: scores[:0], False)
        for iteration in range(self.max_iter):
            previous, scores = scores, previous
            RV = reference(previous, iteration)
            moving = any(over_rows(_vote, W, scores.shape[1], known, previous, *SF, RV, intersect, beta, tol, scores))
            beta, self.n_iter_ = beta * DECAY, iteration + 1
            if self.keep_history:
                history.append(scores.copy())
            if self.tol and not moving:
                break
        self.history_ = [self._frame(scores[:, :n_classes]) for scores in history]
        return scores[:, :n_classes]


@njit(cache=True, nogil=True, fastmath=True)
def _vote(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    known: np.ndarray,
    previous: np.ndarray,
    SF_indptr: np.ndarray,
    SF_indices: np.ndarray,
    SF_data: np.ndarray,
    RV: np.ndarray,
    intersect: bool,
    beta: float,
    tol: float,
    out: np.ndarray,
    start: int,
    stop: int,
) -> bool:
    """One iteration from `previous` into `out`. Returns whether a score moved by more than `tol`."""
    n_classes, tilted, moving = previous.shape[1], len(SF_indptr) > 0, 0
    vote, factor = np.empty((1, n_classes)), np.empty(n_classes)
    for i in range(np.uint32(start), np.uint32(stop)):
        if known[i]:
            continue
        for c in range(n_classes):
            vote[0, c] = factor[c] = 0.0
        add_row_product(indptr, indices, data, i, previous, vote, 0, 1.0)
        total = 0.0
        for e in range(indptr[i], indptr[i + 1]):
            total += data[e]
        kept, before = 1 - beta, 0.0
        if tilted:
            # A cluster that the node lacks adds nothing to either similarity.
            for e in range(SF_indptr[i], SF_indptr[i + 1]):
                j, own = np.uint32(SF_indices[e]), SF_data[e]
                for c in range(n_classes):
                    factor[c] += min(own, RV[j, c]) if intersect else own * RV[j, c]
            total = 0.0
            for c in range(n_classes):
                vote[0, c] *= factor[c]
                total += vote[0, c]
                before += previous[i, c]
        # A row of zeros stays zero under each normalisation.
        given = beta / total if total > 0 else 0.0
        after = given * total + kept * before
        if tilted and after > 0:
            given, kept = given / after, kept / after
        for c in range(n_classes):
            out[i, c] = given * vote[0, c] + kept * previous[i, c]
        if not moving:
            for c in range(n_classes):
                moving += abs(out[i, c] - previous[i, c]) > tol
    return moving > 0
