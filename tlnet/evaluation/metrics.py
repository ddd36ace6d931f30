"""Scoring a fitted model on nodes whose labels it was not shown."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import accuracy_score, f1_score, hamming_loss

from tlnet.network import Network


def score(model: Any, truth: Network, nodes: np.ndarray, oracle: bool | str = False) -> dict[str, float]:
    """The metrics of a fitted model on the nodes at these positions, as fractions.

    Single-label: accuracy and macro_f1. Multi-label: micro_f1, macro_f1 and hamming_loss. With `oracle=True`
    the model is told each node's true number of labels, as in the slides; "both" adds those scores as
    `oracle_micro_f1` and so on.
    """
    Y = truth.indicator[nodes]
    if not truth.multilabel:
        actual, predicted = Y.argmax(axis=1), truth.classes.get_indexer(_rows(model.predict(), truth, nodes))
        macro = f1_score(actual, predicted, average="macro", zero_division=0)
        return {"accuracy": float(accuracy_score(actual, predicted)), "macro_f1": float(macro)}
    if oracle == "both":
        told = {f"oracle_{name}": value for name, value in score(model, truth, nodes, True).items()}
        return score(model, truth, nodes, False) | told
    everything = model.predict(n_labels=truth.indicator.sum(axis=1)) if oracle else model.predict()
    chosen = _rows(everything, truth, nodes).astype(bool)
    # scikit-learn would turn dense indicators sparse for every metric, and reads one column as two classes.
    pair = (sparse.csr_array(Y), sparse.csr_array(chosen)) if Y.shape[1] > 1 else (Y, chosen)
    labels = list(range(Y.shape[1])) if Y.shape[1] > 1 else [True]
    return {
        "micro_f1": float(f1_score(*pair, labels=labels, average="micro", zero_division=0)),
        "macro_f1": float(f1_score(*pair, labels=labels, average="macro", zero_division=0)),
        "hamming_loss": float(hamming_loss(*pair)),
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
