"""The social context relational neighbour classifier."""

from typing import Any, Self

import numpy as np
from numba import njit

from tlnet.classifiers.relaxation import RelaxationClassifier
from tlnet.classifiers.social import social_features_for
from tlnet.network import Network
from tlnet.structure.content import unit_rows
from tlnet.structure.threads import over_rows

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
        self.max_iter, self.tol, self.keep_history, self.random_state = (
            max_iter,
            tol,
            keep_history,
            random_state,
        )

    def _score(self, target: Network, source: Any) -> np.ndarray:
        if self.similarity not in SIMILARITIES or self.reference not in REFERENCES or not self.b > 0:
            raise ValueError(
                f"similarity must be one of {SIMILARITIES}, reference one of {REFERENCES}, and b positive."
            )
        self.social_features_ = SF = social_features_for(self, target)
        compared = {"intersection": lambda X: X.power(self.b), "cosine": unit_rows, "inner": lambda X: X}
        rows, by_cluster, n_classes = compared[self.similarity](SF), SF.T.tocsr(), len(target.classes)
        sums, out = np.empty((SF.shape[1], n_classes)), np.empty(target.indicator.shape)

        def similarity(scores: np.ndarray, iteration: int) -> np.ndarray:
            """The propagation probabilities of slide 11, but for a factor that the vote's normalisation removes."""
            over_rows(_combine, by_cluster, n_classes, scores, False, sums)
            size = scores.sum(axis=0) if self.reference == "mean" else len(scores) if iteration else 1
            RV = sums / np.maximum(size, 1e-300)
            if self.similarity == "intersection":
                RV **= self.b
            elif self.similarity == "cosine":
                RV /= np.maximum(np.linalg.norm(RV, axis=0), 1e-300)
            over_rows(_combine, rows, n_classes, RV, self.similarity == "intersection", out)
            return out

        return self._relax(target, beta=0.5, tilt=similarity)

    def _for_refit(self) -> Self:
        return super()._for_refit().set_params(social_features=self.social_features_, keep_history=False)


@njit(cache=True, nogil=True, fastmath=True)
def _combine(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    X: np.ndarray,
    intersect: bool,
    out: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """out = S X for a sparse S; with `intersect`, each product is replaced by the smaller of its two factors."""
    width = X.shape[1]
    for i in range(np.uint32(start), np.uint32(stop)):
        for c in range(width):
            out[i, c] = 0.0
        for e in range(indptr[i], indptr[i + 1]):
            j, value = np.uint32(indices[e]), data[e]
            for c in range(width):
                out[i, c] += min(value, X[j, c]) if intersect else value * X[j, c]
