"""The base learner f of Algorithm 2: any scikit-learn classifier, on a node's own and relational features."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import get_tags

from tlnet.evaluation.methods import seeded
from tlnet.network import Network

# The log-odds of a class that the known nodes never have; exp(−IMPOSSIBLE) is exactly zero.
IMPOSSIBLE = 1e3


class LocalClassifier:
    """One copy of `base` for a single-label network, and one a class for a multi-label network.

    Where the known nodes all agree there is nothing to fit, and the answer is constant.
    """

    def __init__(self, base: Any, target: Network, seed: int) -> None:
        self.accepts_sparse, self.is_linear = get_tags(base).input_tags.sparse, isinstance(base, LogisticRegression)
        self.known, self.multilabel, self.n_nodes = np.flatnonzero(target.known), target.multilabel, target.n_nodes
        Y = target.indicator[self.known]
        self.constant, self.one_hot = np.where(Y.all(axis=0), IMPOSSIBLE, -IMPOSSIBLE), np.eye(Y.shape[1], dtype=bool)
        varied = np.flatnonzero(Y.any(axis=0) & ~Y.all(axis=0))
        # Each problem is the classes that a model answers for, and what it is trained to say.
        if target.multilabel:
            self.problems = [(varied[[i]], Y[:, c].astype(int)) for i, c in enumerate(varied)]
        else:
            self.problems = [(varied, Y.argmax(axis=1))] if len(varied) else []
        self.models = [seeded(base, seed) for _ in self.problems]

    def fit(self, features: list[Any], relational: np.ndarray) -> None:
        """Train on the known nodes. `features` are blocks with a row for every node; `relational` has only theirs."""
        self.blocks = [block for block in features if block is not None]
        X = self._design(self.known, relational)
        # A linear model may start from its last coefficients; any other must forget the last training.
        self.models = [
            (model if self.is_linear else clone(model)).fit(X, y)
            for model, (_, y) in zip(self.models, self.problems, strict=True)
        ]
        if self.is_linear:
            self.own_part, self.relational_weights = self._linear_form()

    def predict(self, nodes: np.ndarray, relational: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These nodes' labels as boolean rows, and their log-odds.

        A node gets its best class and, in a multi-label network, every other that is likelier than not.
        """
        if self.is_linear:
            log_odds = self.own_part.take(nodes, axis=0) + relational.dot(self.relational_weights)
        else:
            log_odds = np.empty(relational.shape)
            for rows in (slice(start, start + 5_000) for start in range(0, len(nodes), 5_000)):
                log_odds[rows] = self._ask_models(self._design(nodes[rows], relational[rows]))
        best = self.one_hot.take(log_odds.argmax(axis=1), axis=0)
        return best | (log_odds > 0) if self.multilabel else best, log_odds

    def _ask_models(self, X: Any) -> np.ndarray:
        log_odds = np.tile(self.constant, (X.shape[0], 1))
        for model, (columns, _) in zip(self.models, self.problems, strict=True):
            if hasattr(model, "predict_proba"):
                scores = np.log(np.maximum(model.predict_proba(X), 1e-300))
            elif hasattr(model, "decision_function"):
                scores = model.decision_function(X)
            else:
                scores = IMPOSSIBLE * (model.predict(X)[:, None] == model.classes_)
            log_odds[:, columns] = _per_class(scores, len(columns))
        return log_odds

    def _linear_form(self) -> tuple[np.ndarray, np.ndarray]:
        """A linear model's log-odds are a part from the node's own features, which no sweep changes, plus a product."""
        n_classes = len(self.constant)
        own_part = np.tile(self.constant, (self.n_nodes, 1))
        coef = np.zeros((sum(block.shape[1] for block in self.blocks) + n_classes, n_classes))
        for model, (columns, _) in zip(self.models, self.problems, strict=True):
            coef[:, columns] = _per_class(model.coef_.T, len(columns))
            own_part[:, columns] = _per_class(np.atleast_2d(model.intercept_), len(columns))
        for block in self.blocks:
            own_part += block @ coef[: block.shape[1]].astype(block.dtype)
            coef = coef[block.shape[1] :]
        return own_part, coef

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
