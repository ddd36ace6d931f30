"""What `compare` accepts as a method, and how each kind becomes a model with `fit(network)` and `predict()`."""

import inspect
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from tlnet.matrices import by_node
from tlnet.network import Network


def as_model(method: Any) -> Any:
    """A network model as it is; a scikit-learn classifier or a function, wrapped as one."""
    if inspect.isclass(method):
        raise TypeError(f"A method is a model, not its class: write {method.__name__}().")
    if hasattr(method, "fit") and hasattr(method, "predict"):
        arguments = inspect.signature(method.predict).parameters.values()
        needs_rows = any(a.default is a.empty and a.kind is a.POSITIONAL_OR_KEYWORD for a in arguments)
        return OnFeatures(method) if needs_rows else method
    if callable(method):
        return FromFunction(method)
    raise TypeError(f"A method is a model with fit and predict, or a function of a network, not {method!r}.")


def seeded(model: Any, seed: int) -> Any:
    """An unfitted copy of a model, in which every `random_state` that was None is `seed`."""
    model = clone(model, safe=False)
    params = model.get_params() if hasattr(model, "get_params") else {}
    unseeded = {name: seed for name, value in params.items() if name.endswith("random_state") and value is None}
    return model.set_params(**unseeded) if unseeded else model


class _Wrapped(BaseEstimator):
    """`fit` sets `labels_` and, if the method has any, `scores_`: arrays of nodes × classes."""

    network_: Network
    labels_: np.ndarray
    scores_: np.ndarray | None
    are_probabilities_: bool

    def predict(self, n_labels: Any = None) -> np.ndarray:
        if not self.network_.multilabel:
            names = self.network_.classes.to_numpy(object)[self.labels_.argmax(axis=1)]
            return np.where(self.labels_.any(axis=1), names, np.array(None))
        if n_labels is None:
            return self.labels_
        if self.scores_ is None:
            raise ValueError("With oracle, a method must give a score for each node and class, not only labels.")
        return np.argsort(-self.scores_, axis=1, kind="stable").argsort(axis=1) < np.reshape(n_labels, (-1, 1))

    def predict_proba(self) -> np.ndarray | None:
        return self.scores_ if self.are_probabilities_ else None


class FromFunction(_Wrapped):
    """A function from a network to its predictions.

    It returns labels in any form that `Network` takes, or a nodes × classes table of floats. Of such scores a node
    gets the best class or, in a multi-label network, also every class above one half.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.function)

    def fit(self, target: Network, **source: Any) -> Self:
        answer, self.network_ = self.function(target, **source), target
        if isinstance(answer, pd.DataFrame):
            if len(strange := answer.columns.difference(target.classes)):
                raise ValueError(f"The function's columns {strange[:3].tolist()} are not classes of the network.")
            answer = by_node(answer.reindex(columns=target.classes, fill_value=0), target.nodes, "predictions")
            answer = answer.to_numpy(float if any(map(pd.api.types.is_float_dtype, answer.dtypes)) else None)
        if isinstance(answer, np.ndarray) and answer.ndim == 2 and answer.dtype.kind == "f":
            if answer.shape != target.indicator.shape or not np.isfinite(answer).all():
                raise ValueError(f"The function must give finite scores of shape {target.indicator.shape}.")
            self.scores_, best = answer, answer.argmax(axis=1)[:, None] == np.arange(answer.shape[1])
            self.labels_ = best | (target.multilabel & (answer > 0.5))
            sums_to_one = target.multilabel or np.allclose(answer.sum(axis=1), 1, atol=1e-4)
            self.are_probabilities_ = bool(sums_to_one and answer.min() >= 0 and answer.max() <= 1)
        elif answer is None or hasattr(answer, "predict"):
            raise TypeError("A function must return predictions, such as model.fit(network).predict().")
        else:
            self.labels_ = target.with_labels(answer, classes=target.classes).indicator
            self.scores_, self.are_probabilities_ = None, False
        return self


class OnFeatures(_Wrapped):
    """A scikit-learn classifier, fitted on the known nodes' features as they are; one a class if multi-label."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    def fit(self, target: Network) -> Self:
        from sklearn.multiclass import OneVsRestClassifier

        if target.features is None:
            raise ValueError(f"{type(self.classifier).__name__} needs node features, and the network has none.")
        takes_sparse = hasattr(self.classifier, "__sklearn_tags__") and get_tags(self.classifier).input_tags.sparse
        X, known = target.features.copy() if takes_sparse else target.features.toarray(), np.flatnonzero(target.known)
        if target.multilabel:
            model = OneVsRestClassifier(self.classifier).fit(X[known], target.indicator[known])
            self.labels_, columns = model.predict(X).astype(bool), np.arange(len(target.classes))
        else:
            y = target.classes.take(target.indicator[known].argmax(axis=1)).to_numpy()
            model = clone(self.classifier, safe=False).fit(X[known], y)
            self.labels_ = target.with_labels(model.predict(X), classes=target.classes).indicator
            columns = target.classes.get_indexer(getattr(model, "classes_", np.unique(y)))
        self.network_, self.scores_, self.are_probabilities_ = target, None, hasattr(model, "predict_proba")
        if self.are_probabilities_ or hasattr(model, "decision_function"):
            scores = model.predict_proba(X) if self.are_probabilities_ else model.decision_function(X)
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
            self.scores_ = np.zeros(target.indicator.shape)
            self.scores_[:, columns] = scores
            # A class that no known node has gets the lowest score, which for margins is not zero.
            self.scores_[:, ~target.indicator.any(axis=0)] = min(scores.min(), 0.0)
        return self
