"""Held-out answers, each with a weight, summed up by probability and by class."""

import numpy as np
import pandas as pd
from scipy.special import ndtri
from sklearn.metrics import average_precision_score, roc_auc_score

from tlnet.review.held_out import Answers, HeldOut

PRECISIONS = (0.9, 0.95)
FEWEST_ACCEPTED, MAX_POINTS = 10, 100
USELESS_AUC = 0.55


def acceptance(held: HeldOut, weights: np.ndarray, unknown: Answers) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Accuracy against the share of predictions accepted, and the lowest cut-off that reaches each of `PRECISIONS`.

    A prediction is one label given to one node.
    """
    nodes, classes = np.nonzero(held.chosen)
    order = np.argsort(-held.proba[nodes, classes], kind="stable")
    nodes, classes = nodes[order], classes[order]
    count = np.cumsum(weights[nodes]) ** 2 / np.cumsum(weights[nodes] ** 2)
    cutoff = held.proba[nodes, classes]
    accuracy = np.cumsum(weights[nodes] * held.truth[nodes, classes]) / np.cumsum(weights[nodes])
    offered = np.sort(unknown.proba[unknown.chosen])
    share = 1 - np.searchsorted(offered, cutoff) / max(len(offered), 1)
    # A cut-off takes all of the predictions that tie with it.
    usable = (np.diff(cutoff, append=-1) < 0) & (count >= FEWEST_ACCEPTED)
    curve = pd.DataFrame({"cutoff": cutoff, "share": share, "accuracy": accuracy})[usable]
    # Counting two more mistakes offsets the luck of picking the best-looking cut-off.
    assured = (accuracy * count / (count + 2))[usable]
    rows = [
        curve[assured >= precision].iloc[-1, :2].tolist() if (assured >= precision).any() else [np.nan, 0.0]
        for precision in PRECISIONS
    ]
    cutoffs = pd.DataFrame(rows, pd.Index(PRECISIONS, name="precision"), ["cutoff", "share"])
    points = np.linspace(len(curve) - 1, 0, min(len(curve), MAX_POINTS)).round().astype(int)[::-1]
    return curve.iloc[points].reset_index(drop=True), cutoffs


def by_class(held: HeldOut, weights: np.ndarray, shares: np.ndarray) -> pd.DataFrame:
    """Each class's precision and recall, and how well its probability ranks the nodes that have it."""
    network, found = held.network, weights @ (held.chosen & held.truth)
    table = pd.DataFrame(
        {
            "known": network.indicator.sum(axis=0),
            "share": shares,
            "precision": _ratio(found, weights @ held.chosen),
            "recall": _ratio(found, weights @ held.truth),
        },
        network.classes.rename("class"),
    )
    # A class ranks well if a useless ranking would do as well, for any of the classes, under one time in twenty.
    level = 0.05 / len(table)
    rows = [_ranking(has, proba, weights, level) for has, proba in zip(held.truth.T, held.proba.T, strict=True)]
    return table.join(pd.DataFrame(rows, table.index, ["roc_auc", "average_precision", "top_precision", "ranks"]))


def _ranking(has: np.ndarray, proba: np.ndarray, weights: np.ndarray, level: float) -> tuple[float, float, float, bool]:
    if has.all() or not has.any():
        return np.nan, np.nan, np.nan, False
    auc = roc_auc_score(has, proba, sample_weight=weights)
    top = proba >= np.quantile(proba, 0.9)
    # The variance under chance is that of Mann and Whitney's U, doubled as held-out nodes score one another.
    n_with, n_without = effective_size(weights[has]), effective_size(weights[~has])
    by_chance = np.sqrt((n_with + n_without + 1) / (6 * n_with * n_without))
    return (
        auc,
        average_precision_score(has, proba, sample_weight=weights),
        np.average(has[top], weights=weights[top]),
        bool(auc - USELESS_AUC > ndtri(1 - level) * by_chance),
    )


def effective_size(weights: np.ndarray) -> float:
    """How many nodes of equal weight would tell as much as these (Kish's formula)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)
