"""The social context relational neighbour classifier."""

from typing import Any, Self

import numpy as np

from tlnet.classifiers.relaxation import RelaxationClassifier, Tilt
from tlnet.classifiers.social import social_features_for
from tlnet.network import Network
from tlnet.structure.products import Rows, multiply
from tlnet.structure.scaling import unit_rows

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
        by_cluster, intersect = SF.T.tocsr(), self.similarity == "intersection"

        def compared(X: Any) -> Any:
            """Rows of social features, or reference vectors, as the similarity wants them."""
            return X**self.b if intersect else unit_rows(X) if self.similarity == "cosine" else X

        def reference_vectors(scores: np.ndarray, iteration: int) -> np.ndarray:
            size = scores.sum(axis=0) if self.reference == "mean" else len(scores) if iteration else 1
            RV = multiply(by_cluster, scores, float) / np.maximum(size, 1e-300)
            return np.ascontiguousarray(compared(RV.T).T)

        # Slide 11 normalises the similarities over the classes. The vote's own normalisation includes that.
        rows = compared(SF)
        return self._relax(target, 0.5, Tilt(Rows(rows.indptr, rows.indices, rows.data), reference_vectors, intersect))

    def _for_refit(self) -> Self:
        return super()._for_refit().set_params(social_features=self.social_features_, keep_history=False)
