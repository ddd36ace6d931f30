"""How accurate the predictions for the unknown nodes are, as far as the known labels can tell."""

from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from tlnet.review.held_out import HeldOut, best_classes
from tlnet.review.sampling import Sampling, sampling
from tlnet.review.tables import acceptance, by_class, effective_size

# The fewest held-out nodes that give a figure: if they are a random sample, and in effect once they are weighted.
FEWEST_RANDOM, FEWEST_WEIGHTED = 10, 100
LEAST_COVERED = 0.9
N_TO_LABEL = 100
Z_95 = 1.96


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """What `assess` found. Where the labels cannot tell, the figures are NaN and `reason` says why.

    Attributes
    ----------
    metric : "accuracy", or "Micro-F1" for a multi-label network
    accuracy, low, high : that measure on the unknown nodes, and its 95% interval
    baseline : the same for always answering the commonest class, or classes
    reason : in plain words, how the figure was found or why there is none
    representative : whether the nodes that were judged by pass for a random sample
    covered, covered_accuracy : a mask of the unknown nodes that the known ones resemble, and the measure on those
    held_out_accuracy, n_held_out : the unweighted measure on the held-out known nodes, and their number
    to_label : if there is no figure, random unknown nodes whose labels would give one
    curve : the `accuracy` of the predictions whose probability is at least `cutoff`, and their `share` of all
    cutoffs : by `precision`, the lowest `cutoff` that reaches it, or NaN, and the `share` that it accepts
    classes : by class, the number `known`, its `share`, `precision` and `recall`, and how well its probability sorts
        the nodes: `roc_auc`, `average_precision`, `top_precision` in the highest tenth, and whether it clearly `ranks`
        better than chance. If there is no figure, these hold for the known nodes only.
    """

    metric: str
    accuracy: float
    low: float
    high: float
    baseline: float
    reason: str
    representative: bool
    covered: pd.Series
    covered_accuracy: float
    held_out_accuracy: float
    n_held_out: int
    to_label: pd.Index
    curve: pd.DataFrame
    cutoffs: pd.DataFrame
    classes: pd.DataFrame

    def __repr__(self) -> str:
        if np.isnan(self.accuracy):
            return f"No estimate of {self.metric}. {self.reason}"
        return (
            f"Expected {self.metric} {self.accuracy:.0%} (95% interval {self.low:.0%} to {self.high:.0%}), "
            f"against {self.baseline:.0%} for always giving the commonest answer. {self.reason}"
        )

    def _repr_html_(self) -> str:
        return f"<p>{escape(repr(self))}</p>"


def assess(held: HeldOut, offered: np.ndarray, sample: Any = None, positives_only: bool = False) -> Assessment:
    """Judge by the held-out nodes, weighted if they are no random sample; or by those that `sample` says are one.

    `offered` holds the probabilities of the labels that the unknown nodes were given.
    """
    network, unknown = held.network, ~held.network.known.to_numpy()
    if sample is not None:
        if (missing := (mask := network.mask(sample)) & unknown).any():
            raise ValueError(
                f"{missing.sum():,} nodes of the sample have no label, such as {network.nodes[missing].tolist()[0]!r}. "
                "Label them all and fit again: the ones that were easy to label are no random sample."
            )
        held, drawn = held.only(mask), Sampling((), np.ones(network.n_nodes), unknown)
    else:
        drawn = sampling(network)
    weights = drawn.weights[held.rows]
    told, reason = _verdict(held, drawn, positives_only)
    covered = drawn.covered & (len(held.rows) >= FEWEST_RANDOM)
    accuracy, low, high = _estimate(held, weights, unknown.sum()) if told else (np.nan,) * 3
    # The covered nodes are stood for by the known nodes with weights like theirs.
    alike = weights * (weights <= drawn.weights[covered].max(initial=0))
    covered_accuracy = _f1(held.chosen, held.truth, alike) if effective_size(alike) >= 30 else np.nan
    evenly, counted = np.ones(len(weights)), held.only(np.full(network.n_nodes, told))
    curve, cutoffs = acceptance(counted, drawn.weights[counted.rows], offered)
    candidates = np.random.default_rng(N_TO_LABEL).permutation(np.flatnonzero(unknown))
    return Assessment(
        metric="Micro-F1" if network.multilabel else "accuracy",
        accuracy=accuracy,
        low=low,
        high=high,
        baseline=_baseline(held, weights) if told else np.nan,
        reason=reason,
        representative=not drawn.differences and len(held.rows) >= FEWEST_RANDOM,
        covered=pd.Series(covered, network.nodes, name="covered"),
        covered_accuracy=covered_accuracy if drawn.differences else accuracy,
        held_out_accuracy=_f1(held.chosen, held.truth, evenly),
        n_held_out=len(held.rows),
        to_label=network.nodes[candidates[: 0 if told else N_TO_LABEL]],
        curve=curve,
        cutoffs=cutoffs,
        classes=by_class(held, weights if told else evenly),
    )


def _verdict(held: HeldOut, drawn: Sampling, positives_only: bool) -> tuple[bool, str]:
    """Whether the labels can tell the accuracy, and why."""
    known, n = held.network.known.to_numpy(), len(held.rows)
    if not known.any():
        return False, "No node of this network has a known label, so nothing can check the predictions."
    if positives_only:
        return False, "All known nodes have the same label, so the others can be ranked but not classified."
    if n < FEWEST_RANDOM:
        return False, f"Too few known nodes could be held out to check on: {n}, where it takes {FEWEST_RANDOM}."
    if not drawn.differences:
        return True, f"It was measured on {n:,} known nodes, each hidden in turn, which pass for a random sample."
    differ = f"The known nodes {' and '.join(drawn.differences[:2])}"
    if (share := drawn.covered.sum() / (~known).sum()) < LEAST_COVERED:
        return False, f"{differ}. They resemble only {np.floor(100 * share):.0f}% of the unknown nodes."
    if effective_size(drawn.weights[held.rows]) < FEWEST_WEIGHTED:
        return False, f"{differ}, and are too few to correct for that."
    return True, f"{differ}, so the {n:,} of them were weighted to resemble the rest; other biases may remain."


def _f1(chosen: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    """Weighted Micro-F1, which is the accuracy if each node has one label and is given one."""
    total = weights @ (chosen.sum(axis=1) + truth.sum(axis=1))
    return float(2 * weights @ (chosen & truth).sum(axis=1) / total) if total else np.nan


def _estimate(held: HeldOut, weights: np.ndarray, n_unknown: int) -> tuple[float, float, float]:
    """Micro-F1 and Wilson's interval, for as many trials as would give the variance that the nodes show."""
    f1, sizes = _f1(held.chosen, held.truth, weights), held.chosen.sum(axis=1) + held.truth.sum(axis=1)
    residuals = weights * (2 * (held.chosen & held.truth).sum(axis=1) - f1 * sizes) / (weights @ sizes)
    variance = residuals @ residuals
    n = f1 * (1 - f1) / variance if variance > 1e-12 else effective_size(weights)
    # The unknown nodes are a sample too, and their own luck widens the interval if they are few.
    z2 = Z_95**2 * (1 + effective_size(weights) / (n_unknown or np.inf)) / n
    centre, half = (f1 + z2 / 2) / (1 + z2), np.sqrt(z2 * f1 * (1 - f1) + z2**2 / 4) / (1 + z2)
    return f1, float(np.clip(centre - half, 0, f1)), float(np.clip(centre + half, f1, 1))


def _baseline(held: HeldOut, weights: np.ndarray) -> float:
    shares = weights @ held.truth / weights.sum()
    commonest = best_classes(shares[None], shares, np.array([max(round(shares.sum()), 1)]))
    return _f1(np.broadcast_to(commonest, held.truth.shape), held.truth, weights)
