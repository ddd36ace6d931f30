"""Node by node: which classes cannot be ruled out, which predictions are least certain, which labels look wrong."""

import numpy as np
import pandas as pd

from tlnet.review.held_out import Answers, HeldOut


def prediction_sets(held: HeldOut, weights: np.ndarray, proba: np.ndarray, coverage: float) -> np.ndarray:
    """A mask of the classes whose probability is as high as that of `coverage` of the held-out nodes' true ones.

    This is weighted conformal prediction (Tibshirani, Barber, Candès and Ramdas 2019). The node in question counts
    as one more held-out node that was missed, so one that outweighs the known nodes keeps every class.
    """
    if not 0 < coverage < 1:
        raise ValueError(f"coverage is a share between 0 and 1, such as 0.9 for 90%, not {coverage!r}.")
    # A multi-label node is covered if its least likely true label is.
    needed = np.where(held.truth, held.proba, 1).min(axis=1)
    order = np.argsort(-needed)
    own = weights[held.rows[order]]
    # That holds on average over samples. A user has one, so aim at least a standard error higher.
    margin = np.sqrt(coverage * (1 - coverage) * (own @ own))
    wanted = coverage * own.sum() + np.maximum(coverage * weights, min(margin, (1 - coverage) * own.sum()))
    rank = np.searchsorted(np.cumsum(own), wanted - 1e-9)
    return ~(proba < np.append(needed[order], 0)[rank, None])


def least_certain(unknown: Answers, no_evidence: np.ndarray) -> pd.Series:
    """The answers' confidence by node id: first the nodes with no evidence, then from the lowest up."""
    order = np.lexsort((unknown.confidence, ~no_evidence[unknown.rows]))
    return pd.Series(unknown.confidence[order], unknown.network.nodes[unknown.rows[order]], name="confidence")


def suspects(held: HeldOut) -> pd.DataFrame:
    """The known nodes by the held-out probability of their given label, lowest first; NaN if never held out."""
    network, known = held.network, np.flatnonzero(held.network.known)
    proba, Y, each = np.full(network.indicator.shape, np.nan), network.indicator[known], np.arange(len(known))
    proba[held.rows] = held.proba
    proba, classes = proba[known], network.classes
    if network.multilabel:
        as_given = np.where(Y, proba, 1 - proba)
        worst = as_given.argmin(axis=1)
        columns = {"label": classes.take(worst), "given": Y[each, worst], "probability": as_given[each, worst]}
    else:
        given, best = Y.argmax(axis=1), proba.argmax(axis=1)
        columns = {
            "label": classes.take(given),
            "probability": proba[each, given],
            "suggested": classes.take(np.where(np.isnan(proba[each, best]), given, best)),
            "suggested probability": proba[each, best],
        }
    return pd.DataFrame(columns, network.nodes[known]).sort_values("probability", kind="stable")
