"""ICA's local classifier f: any scikit-learn classifier, behind one interface of log-odds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import get_tags

from tlnet.evaluation.experiment import seeded
from tlnet.network import Network

# The log-odds of a class that the known nodes never have; exp(−IMPOSSIBLE) is exactly zero.
IMPOSSIBLE = 1e3


class LocalClassifier:
    """Fitted on the known nodes' rows of some blocks of features, and on their relational features.

    A multi-label network gets one classifier a class. Where the known nodes all agree there is nothing to
    fit, and the answer is constant.
    """

    def __init__(self, base: Any, target: Network, blocks: Sequence[Any], seed: int) -> None:
        self.blocks, self.accepts_sparse = blocks, get_tags(base).input_tags.sparse
        self.is_linear, self.n_nodes = isinstance(base, LogisticRegression), target.n_nodes
        self.known = np.flatnonzero(target.known)
        Y = target.indicator[self.known]
        self.constant = np.where(Y.all(axis=0), IMPOSSIBLE, -IMPOSSIBLE)
        varied = np.flatnonzero(Y.any(axis=0) & ~Y.all(axis=0))
        if target.multilabel:
            self.problems = [(varied[[i]], Y[:, c].astype(int)) for i, c in enumerate(varied)]
        else:
            self.problems = [(varied, Y.argmax(axis=1))] if len(varied) else []
        self.models = [(columns, seeded(base, seed)) for columns, _ in self.problems]

    def fit(self, relational: np.ndarray) -> None:
        """Train, or train again, with these relational features of the known nodes."""
        X = self._design(self.known, relational)
        # A linear model may start from its last coefficients; any other must forget the last training.
        self.models = [
            (columns, (model if self.is_linear else clone(model)).fit(X, y))
            for (columns, model), (_, y) in zip(self.models, self.problems, strict=True)
        ]

    def log_odds(self, nodes: np.ndarray, relational: np.ndarray) -> np.ndarray:
        """(nodes, classes) scores whose softmax, or for multi-label whose sigmoid, is the probability."""
        out = np.tile(self.constant, (len(nodes), 1))
        for start in range(0, len(nodes), 5_000):
            rows = slice(start, start + 5_000)
            X = self._design(nodes[rows], relational[rows])
            for columns, model in self.models:
                if hasattr(model, "predict_proba"):
                    scores = np.log(np.maximum(model.predict_proba(X), 1e-300))
                elif hasattr(model, "decision_function"):
                    scores = model.decision_function(X)
                else:
                    scores = IMPOSSIBLE * (model.predict(X)[:, None] == model.classes_)
                out[rows, columns] = _per_class(scores, len(columns))
        return out

    def linear_form(self) -> tuple[np.ndarray, np.ndarray]:
        """For a linear base: `fixed` and `weights` such that log-odds = fixed[node] + relational @ weights."""
        n_classes = len(self.constant)
        fixed = np.tile(self.constant, (self.n_nodes, 1))
        coef = np.zeros((sum(block.shape[1] for block in self.blocks) + n_classes, n_classes))
        for columns, model in self.models:
            coef[:, columns] = _per_class(model.coef_.T, len(columns))
            fixed[:, columns] = _per_class(np.atleast_2d(model.intercept_), len(columns))
        for block in self.blocks:
            fixed += block @ coef[: block.shape[1]].astype(block.dtype)
            coef = coef[block.shape[1] :]
        return fixed, coef

    def _design(self, nodes: np.ndarray, relational: np.ndarray) -> Any:
        parts: list[Any] = [*(block[nodes] for block in self.blocks), relational]
        # `size` counts the stored entries of a sparse block.
        mostly_empty = 4 * sum(part.size for part in parts) < len(nodes) * sum(part.shape[1] for part in parts)
        if self.accepts_sparse and mostly_empty:
            X = sparse.hstack([sparse.csr_array(part) for part in parts], format="csr")
            X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
            return X
        return np.hstack([part.toarray() if sparse.issparse(part) else part for part in parts])


def _per_class(scores: np.ndarray, n_columns: int) -> np.ndarray:
    """scikit-learn gives a two-class problem one column or two; we need one a class, or one for yes/no."""
    scores = scores.reshape(len(scores), -1)
    if scores.shape[1] == n_columns:
        return scores
    return scores[:, 1:] - scores[:, :1] if n_columns == 1 else np.hstack([np.zeros_like(scores), scores])
