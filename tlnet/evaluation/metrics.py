"""Scoring a fitted model on nodes whose labels it was not shown."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tlnet.network import Network

LOWER_IS_BETTER = ("hamming_loss", "log_loss", "seconds")


def score(
    model: Any, truth: Network, nodes: np.ndarray, oracle: bool | str = False, metrics: Any = None
) -> dict[str, float]:
    """The metrics of a fitted model on the nodes at these positions. All but log loss are fractions.

    By default accuracy and macro_f1, or for multi-label micro_f1, macro_f1 and hamming_loss; see `chosen_metrics`
    for others. With `oracle=True` a multi-label model is told each node's true number of labels, as in the slides;
    "both" adds those scores as `oracle_micro_f1` and so on.
    """
    if oracle == "both" and truth.multilabel:
        told = {f"oracle_{name}": value for name, value in score(model, truth, nodes, True, metrics).items()}
        return score(model, truth, nodes, False, metrics) | told
    answers = Answers(model, truth, nodes, bool(oracle))
    return {
        name: float(METRICS[metric](answers) if isinstance(metric, str) else answers.judged_by(metric))
        for name, metric in chosen_metrics(metrics, truth.multilabel).items()
    }


def chosen_metrics(metrics: Any, multilabel: bool) -> dict[str, Any]:
    """By column name: a name in `METRICS`, or a function like scikit-learn's. Takes one, a list, or such a dict."""
    if metrics is None:
        metrics = ["micro_f1", "macro_f1", "hamming_loss"] if multilabel else ["accuracy", "macro_f1"]
    if not isinstance(metrics, Mapping):
        listed = [metrics] if isinstance(metrics, str) or callable(metrics) else list(metrics)
        metrics = {m if isinstance(m, str) else getattr(m, "__name__", "metric").strip("<>"): m for m in listed}
        if len(metrics) < len(listed):
            raise ValueError("Two metrics have the same name. Give them as a dict from names to metrics.")
    for name, metric in metrics.items():
        if not callable(metric) and metric not in METRICS:
            raise ValueError(f"There is no metric {metric!r}. Give a function, or one of {', '.join(METRICS)}.")
        if name in ("method", "labelled", "split", "seconds"):
            raise ValueError(f"The results have a column {name!r} already. Give the metric another name.")
    return dict(metrics)


@dataclass
class Answers:
    """A model's answers beside the truth, as nodes × classes arrays. Each is asked for only if a metric needs it."""

    model: Any
    truth: Network
    nodes: np.ndarray
    oracle: bool

    @cached_property
    def actual(self) -> np.ndarray:
        return self.truth.indicator[self.nodes]

    @cached_property
    def predicted(self) -> np.ndarray:
        truth = self.truth
        if not truth.multilabel:
            codes = truth.classes.get_indexer(_rows(self.model.predict(), truth, self.nodes))
            return codes[:, None] == np.arange(len(truth.classes))
        told = {"n_labels": truth.indicator.sum(axis=1)} if self.oracle else {}
        return _rows(self.model.predict(**told), truth, self.nodes) == 1

    @cached_property
    def probabilities(self) -> np.ndarray | None:
        proba = self.model.predict_proba() if hasattr(self.model, "predict_proba") else None
        return None if proba is None else _rows(proba, self.truth, self.nodes)

    @cached_property
    def ranking(self) -> np.ndarray:
        """The probabilities or, where the model has none, its scores."""
        if self.probabilities is not None and not np.isnan(self.probabilities).any():
            return self.probabilities
        if (scores := getattr(self.model, "scores_", None)) is None:
            raise ValueError("This metric needs a score for each node and class, and a method gave only labels.")
        return _rows(scores, self.truth, self.nodes)

    @property
    def positive(self) -> int | None:
        """Of two exclusive classes, the one that `one_vs_rest` picked, or else the second, as in scikit-learn."""
        return None if self.truth.multilabel or len(self.truth.classes) != 2 else 0 if self.truth.rest else 1

    def judged_by(self, metric: Callable[..., float]) -> float:
        """A function of (y_true, y_pred) gets labels. If its second argument names a score or a probability, those."""
        single, names = not self.truth.multilabel, self.truth.classes.to_numpy()
        y_true = names[self.actual.argmax(axis=1)] if single else self.actual
        second = "".join(list(inspect.signature(metric).parameters)[1:2])
        if "score" in second or "prob" in second or getattr(metric, "__name__", "") == "log_loss":
            if self.positive is None:
                return metric(y_true, self.ranking)
            return metric(self.actual[:, self.positive].astype(int), self.ranking[:, self.positive])
        if single and not self.predicted.any(axis=1).all():
            raise ValueError("A method left scored nodes without a label, which your own metric cannot be given.")
        return metric(y_true, names[self.predicted.argmax(axis=1)] if single else self.predicted)


def _f1(a: Answers, axis: int | None) -> np.ndarray:
    return 2 * (a.actual & a.predicted).sum(axis) / np.maximum(a.actual.sum(axis) + a.predicted.sum(axis), 1)


def _macro_f1(a: Answers) -> float:
    """As in scikit-learn: over all classes if multi-label, and otherwise over those that occur or are predicted."""
    return _f1(a, 0)[a.truth.multilabel | (a.actual | a.predicted).any(axis=0)].mean()


def _balanced_accuracy(a: Answers) -> float:
    """The mean recall of the classes; if multi-label, of each label's yes and no."""
    actual, predicted = (np.hstack([Y, ~Y]) if a.truth.multilabel else Y for Y in (a.actual, a.predicted))
    sizes = actual.sum(axis=0)
    return ((actual & predicted).sum(axis=0)[sizes > 0] / sizes[sizes > 0]).mean()


def _log_loss(a: Answers) -> float:
    if a.probabilities is None:
        raise ValueError("Log loss needs probabilities, and a method gave only labels or scores.")
    p = a.probabilities
    of_truth = np.where(a.actual, p, 1 - p) if a.truth.multilabel else p[a.actual]
    return -np.log(np.maximum(of_truth, np.finfo(float).eps)).mean()


def _ranked(a: Answers, name: str) -> float:
    """Of the positive class; else the mean over the classes that some scored nodes have and some lack."""
    from sklearn import metrics

    classes = range(a.actual.shape[1]) if a.positive is None else [a.positive]
    values = [getattr(metrics, name)(a.actual[:, c], a.ranking[:, c]) for c in classes if 0 < a.actual[:, c].mean() < 1]
    return float(np.mean(values)) if values else np.nan


METRICS: dict[str, Callable[[Answers], Any]] = {
    "accuracy": lambda a: (a.actual == a.predicted).all(axis=1).mean(),
    "balanced_accuracy": _balanced_accuracy,
    "micro_f1": lambda a: _f1(a, None),
    "macro_f1": _macro_f1,
    "hamming_loss": lambda a: (a.actual != a.predicted).mean() if a.truth.multilabel else 1 - METRICS["accuracy"](a),
    "roc_auc": lambda a: _ranked(a, "roc_auc_score"),
    "average_precision": lambda a: _ranked(a, "average_precision_score"),
    "log_loss": _log_loss,
}


def _rows(predicted: Any, truth: Network, nodes: np.ndarray) -> np.ndarray:
    """Some rows of a prediction, which is a pandas object by node id or an array in the network's order."""
    if hasattr(predicted, "reindex"):
        predicted = predicted.reindex(truth.nodes)
        predicted = predicted.reindex(columns=truth.classes) if predicted.ndim == 2 else predicted
    return np.asarray(predicted)[nodes]


def calibration_error(model: Any, truth: Network, nodes: np.ndarray, n_bins: int = 10) -> float:
    """Expected calibration error: the mean gap between confidence and hit rate, in equally wide bins.

    Single-label: of each node's likeliest class. Multi-label: of every node and class.
    """
    proba, Y = _rows(model.predict_proba(), truth, nodes), truth.indicator[nodes]
    if not truth.multilabel:
        proba, Y = proba.max(axis=1), Y[np.arange(len(Y)), proba.argmax(axis=1)]
    bins = np.minimum((proba.ravel() * n_bins).astype(int), n_bins - 1)
    return float(np.abs(np.bincount(bins, proba.ravel() - Y.ravel())).sum() / proba.size)
