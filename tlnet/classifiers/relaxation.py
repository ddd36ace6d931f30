"""What wvRN and SCRN share: the settings of relaxation labelling, and what is kept of a run."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from tlnet.classifiers.base import NetworkClassifier
from tlnet.network import Network
from tlnet.structure.rows import in_bands, precision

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

    def _run(self, iterations: Iterator[np.ndarray]) -> np.ndarray:
        """The last of the scores that an algorithm yields."""
        if self.max_iter < 1 or self.tol < 0:
            raise ValueError("max_iter must be at least 1, and tol zero or more.")
        self.history_, self.n_iter_ = [], -1
        for scores in iterations:
            self.n_iter_ += 1
            if self.keep_history:
                self.history_.append(self._frame(scores))
        return scores


def starting_point(G: Network) -> tuple[sparse.coo_array, np.ndarray, np.ndarray]:
    """The weights w / z, where z makes each node's sum to one; the scores at the start; the known nodes."""
    W, dtype = G.adjacency, precision(G.indicator.size)
    z = np.repeat(W.sum(axis=1), np.diff(W.indptr))
    shares = sparse.csr_array(((W.data / z).astype(dtype), W.indices, W.indptr), W.shape)
    return in_bands(shares), G.indicator.astype(dtype), np.flatnonzero(G.known)


def converged(P: np.ndarray, previous: np.ndarray, tol: float) -> bool:
    """Whether no score moved by more than `tol`. Usually one of the first rows did, which spares the rest."""
    blocks = (slice(start, start + 1000) for start in range(0, len(P), 1000))
    return tol > 0 and all(np.abs(P[rows] - previous[rows]).max() <= tol for rows in blocks)
