"""The social context relational neighbour classifier."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse

from tlnet.classifiers.relaxation import DECAY, RelaxationClassifier, converged, starting_point
from tlnet.classifiers.social import social_features_for
from tlnet.network import Network
from tlnet.structure.rows import intersection, normalized, towards
from tlnet.structure.scaling import unit_rows


def scrn(G: Network, model: "SCRN") -> Iterator[np.ndarray]:
    """Slide 13, whose steps are numbered on the right. Yields P, the nodes × classes scores, after each iteration.

    RV has a column for each class. Slide 11 normalises P_CP over the classes, which step 4a does anyway.
    """
    (W, P, known), beta = starting_point(G), 0.5
    model.social_features_ = social_features_for(model, G)  # 1
    SF = model.social_features_.astype(P.dtype)
    sim = SIMILARITIES[model.similarity](SF, model.b)
    first_divisor, later_divisor = REFERENCES[model.reference]

    RV = SF.T @ P / first_divisor(P)  # 2
    P_CP = sim(RV)  # 3
    yield P
    for _ in range(model.max_iter):  # 4
        vote = normalized(P_CP * (W @ P))  # 4a: estimate the class probabilities, by slide 12
        previous, P = P, normalized(towards(vote, P, beta))  # 4b: update them to β · vote + (1 − β) · P
        P[known], beta = previous[known], DECAY * beta
        yield P
        if converged(P, previous, model.tol):
            return
        RV = SF.T @ P / later_divisor(P)  # 4c: update the reference vectors
        P_CP = sim(RV)  # 4d: recalculate the class-propagation probabilities


def _histogram_intersection(SF: sparse.csr_array, b: float) -> Callable[[np.ndarray], np.ndarray]:
    powered = SF.power(b)
    return lambda RV: intersection(powered, RV**b)


def _cosine(SF: sparse.csr_array, b: float) -> Callable[[np.ndarray], np.ndarray]:
    directions = unit_rows(SF)
    return lambda RV: directions @ unit_rows(RV.T).T


def _class_sizes(P: np.ndarray) -> np.ndarray:
    return np.maximum(P.sum(axis=0), 1e-30)


# Each takes SF and b, and returns slide 11's sim: from RV, the nodes × classes similarities.
SIMILARITIES: dict[str, Callable[..., Any]] = {
    "intersection": _histogram_intersection,
    "cosine": _cosine,
    "inner": lambda SF, b: SF.dot,
}
# What the score-weighted sums of SF's rows are divided by, the first time and later.
REFERENCES: dict[str, tuple[Callable[..., Any], ...]] = {"sum": (lambda P: 1, len), "mean": (_class_sizes,) * 2}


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

    social_features_: sparse.csr_array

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
        self.max_iter, self.tol, self.keep_history = max_iter, tol, keep_history
        self.random_state = random_state

    def _score(self, target: Network, source: Any) -> np.ndarray:
        if self.similarity not in SIMILARITIES or self.reference not in REFERENCES or not self.b > 0:
            raise ValueError(
                f"similarity must be one of {list(SIMILARITIES)}, reference one of {list(REFERENCES)}, and b positive."
            )
        return self._run(scrn(target, self))

    def _for_refit(self) -> Self:
        return super()._for_refit().set_params(social_features=self.social_features_, keep_history=False)
