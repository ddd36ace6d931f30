"""The social context relational neighbour classifier."""

from typing import Any, Self

import numpy as np
from numba import njit
from scipy import sparse

from tlnet.classifiers.relaxation import RelaxationClassifier
from tlnet.classifiers.social import social_features_for
from tlnet.network import Network
from tlnet.structure.content import unit_rows

SIMILARITIES = ("intersection", "cosine", "inner")
REFERENCES = ("sum", "mean")


class SCRN(RelaxationClassifier):
    """wvRN in which a class spreads more easily to a node whose social features resemble the class's.

    Parameters
    ----------
    n_clusters : the number of edge clusters, unless `social_features` gives the nodes × clusters matrix
    similarity : "intersection", Σⱼ min(SFⱼᵇ, RVⱼᵇ) with the exponent `b`; "cosine"; or "inner" product
    reference : how a class's reference vector RV comes from the score-weighted sum of all rows of SF.
        "sum" follows the authors' code: the plain sum at first, later divided by the number of nodes.
        "mean" follows slide 11 and divides by the class's size.
    max_iter, tol, keep_history : see `RelaxationClassifier`; β starts at 0.5

    Wang and Sukthankar (2013), slides 11–13.

    Examples
    --------
    >>> from tlnet.datasets import generate
    >>> target = generate(200, labels_per_node=2).keep_labels(range(40))
    >>> SCRN(n_clusters=20, random_state=0).fit(target).predict(n_labels=2).loc[199].sum().item()
    2
    """

    def __init__(
        self,
        n_clusters: int = 1000,
        *,
        social_features: Any = None,
        similarity: str = "intersection",
        b: float = 0.01,
        reference: str = "sum",
        max_iter: int = 15,
        tol: float = 1e-4,
        keep_history: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.n_clusters, self.social_features = n_clusters, social_features
        self.similarity, self.b, self.reference = similarity, b, reference
        self.max_iter, self.tol, self.keep_history, self.random_state = max_iter, tol, keep_history, random_state

    def _score(self, target: Network, source: Any) -> np.ndarray:
        if self.similarity not in SIMILARITIES or self.reference not in REFERENCES or not self.b > 0:
            raise ValueError(f"similarity must be one of {SIMILARITIES}, reference one of {REFERENCES}, and b positive.")
        self.social_features_ = SF = social_features_for(self, target)
        compared = {"intersection": lambda X: X.power(self.b), "cosine": unit_rows, "inner": lambda X: X}
        rows, out = compared[self.similarity](SF), np.empty(target.indicator.shape)

        def similarity(scores: np.ndarray, iteration: int) -> np.ndarray:
            """The propagation probabilities of slide 11, but for a factor that the vote's normalisation removes."""
            RV = self._reference_vectors(SF, scores, iteration)
            if self.similarity == "intersection":
                _intersect(rows.indptr, rows.indices, rows.data, RV**self.b, out)
                return out
            return rows @ (RV / np.maximum(np.linalg.norm(RV, axis=0), 1e-300) if self.similarity == "cosine" else RV)

        return self._relax(target, beta=0.5, tilt=similarity)

    def _reference_vectors(self, SF: sparse.csr_array, scores: np.ndarray, iteration: int) -> np.ndarray:
        """RV, clusters × classes."""
        if self.reference == "mean":
            return SF.T @ scores / np.maximum(scores.sum(axis=0), 1e-300)
        return SF.T @ scores / (len(scores) if iteration else 1)

    def _for_refit(self) -> Self:
        return super()._for_refit().set_params(social_features=self.social_features_, keep_history=False)


@njit(cache=True, nogil=True, fastmath=True)
def _intersect(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, RV: np.ndarray, out: np.ndarray) -> None:
    """Histogram intersection of sparse rows with the columns of RV; a cluster that a row lacks adds nothing."""
    for i in range(len(out)):
        row = out[i]
        for c in range(len(row)):
            row[c] = 0.0
        for e in range(indptr[i], indptr[i + 1]):
            reference, own = RV[indices[e]], data[e]
            for c in range(len(row)):
                row[c] += min(own, reference[c])
