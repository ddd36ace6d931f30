"""EdgeCluster: a linear SVM on the social features."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from tlnet.classifiers.base import NetworkClassifier
from tlnet.classifiers.social import social_features_for
from tlnet.network import Network


class EdgeCluster(NetworkClassifier):
    """One linear SVM a class, on each node's shares of edges in the clusters. `scores_` are the margins.

    `n_clusters` and `social_features` are as for `SCRN`, and `C` is the SVM's.

    Tang and Liu (2009).

    Examples
    --------
    >>> path = Network(np.eye(4, k=1), labels=["red", None, None, "blue"])
    >>> EdgeCluster(n_clusters=3, random_state=0).fit(path).predict().tolist()
    ['red', 'red', 'blue', 'blue']
    """

    def __init__(
        self,
        n_clusters: int = 1000,
        *,
        social_features: Any = None,
        C: float = 1.0,
        random_state: int | None = None,
    ) -> None:
        self.n_clusters, self.social_features = n_clusters, social_features
        self.C, self.random_state = C, random_state

    def _score(self, target: Network, source: Any) -> np.ndarray:
        self.social_features_ = social_features_for(self, target)
        X, known = sparse.csr_array(normalize(self.social_features_, "l1")), target.known.to_numpy()
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
        train, Y = X[known], target.indicator[known]
        # A class that all or none of the known nodes have gets a margin beyond any other.
        coef, intercept = np.zeros((X.shape[1], Y.shape[1])), np.where(Y.all(axis=0), 10.0, -10.0)
        for c in np.flatnonzero(Y.any(axis=0) & ~Y.all(axis=0)):
            svm = LinearSVC(C=self.C, dual=False).fit(train, Y[:, c])
            coef[:, c], intercept[c] = svm.coef_[0], svm.intercept_[0]
        # Where there is no evidence, margins in the order of the prior.
        return np.where((self._reached(target) | known)[:, None], X @ coef + intercept, self.prior_.to_numpy() - 1)

    def _strengths(self) -> np.ndarray:
        return expit(3 * self.scores_.to_numpy())

    def _reached(self, target: Network) -> np.ndarray:
        """The nodes that share a cluster with a known node."""
        return self.social_features_ @ (target.known.to_numpy() @ self.social_features_) > 0

    def _for_refit(self) -> Self:
        return super()._for_refit().set_params(social_features=self.social_features_)
