"""How accurate the predictions for the unknown nodes are, as far as the known labels can tell."""

from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from tlnet.network import Network
from tlnet.review.held_out import Answers, HeldOut
from tlnet.review.sampling import Sampling, matched, random_stream, sampling
from tlnet.review.tables import acceptance, by_class, effective_size

# The fewest held-out nodes that give a figure: if they are a random sample, and in effect once they are weighted.
FEWEST_RANDOM, FEWEST_WEIGHTED, FEWEST_FOR_COVERED = 25, 70, 30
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


def assess(held: HeldOut, unknown: Answers, sample: Any = None, positives_only: bool = False) -> Assessment:
    """Judge the answers for the `unknown` nodes by the held-out ones, or by those that `sample` says are random."""
    network = held.network
    if sample is None:
        drawn = sampling(network)
    else:
        held, drawn = held.only(_labelled(network, sample)), Sampling.at_random(network)
    told, reason = _verdict(held, drawn, positives_only)
    evenly, enough = np.ones(len(held.rows)), len(held.rows) >= FEWEST_RANDOM
    # With every label known, the figures are those to expect of one more node.
    asked = unknown if len(unknown.rows) else held
    weights, figures, baseline = drawn.weights[held.rows] if told else evenly, (np.nan,) * 3, np.nan
    shares = weights @ held.truth / (weights.sum() or np.nan)
    if told:
        # The held-out nodes may be harder or easier than the rest, which shows in the model's confidence.
        weights = matched(weights, held.confidence, asked.confidence.mean())
        figures, baseline = _estimate(held, weights, len(unknown.rows)), _baseline(shares)
    curve, cutoffs = acceptance(held.only(np.full(network.n_nodes, told)), weights if told else evenly[:0], asked)
    return Assessment(
        "Micro-F1" if network.multilabel else "accuracy",
        *figures,
        baseline=baseline,
        reason=reason,
        representative=enough and not drawn.differences,
        covered=pd.Series(drawn.covered & enough, network.nodes, name="covered"),
        covered_accuracy=_on_covered(held, unknown, drawn) if drawn.differences else figures[0],
        held_out_accuracy=_f1(held.chosen, held.truth, evenly),
        n_held_out=len(held.rows),
        to_label=network.nodes[random_stream(4).permutation(unknown.rows)[: 0 if told else N_TO_LABEL]],
        curve=curve,
        cutoffs=cutoffs,
        classes=by_class(held, weights, shares),
    )


def _labelled(network: Network, sample: Any) -> np.ndarray:
    mask = network.mask(sample)
    if missing := network.nodes[mask & ~network.known.to_numpy()].tolist():
        raise ValueError(
            f"{len(missing):,} nodes of the sample have no label, such as {missing[0]!r}. "
            "Label them all and fit again: those that were easy to label are no random sample."
        )
    return mask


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
    """Weighted Micro-F1, which is the accuracy if each node has one label."""
    total = weights @ (chosen.sum(axis=1) + truth.sum(axis=1))
    return float(2 * weights @ (chosen & truth).sum(axis=1) / total) if total else np.nan


def _estimate(held: HeldOut, weights: np.ndarray, n_unknown: int) -> tuple[float, float, float]:
    """Micro-F1 and Wilson's interval, for as many trials as would give the variance that the nodes show."""
    f1, sizes = _f1(held.chosen, held.truth, weights), held.chosen.sum(axis=1) + held.truth.sum(axis=1)
    residuals = weights * (2 * (held.chosen & held.truth).sum(axis=1) - f1 * sizes) / (weights @ sizes)
    variance, n = residuals @ residuals, effective_size(weights)
    trials = f1 * (1 - f1) / variance if variance > 1e-12 else n
    # The unknown nodes are a sample too, and their own luck widens the interval if they are few.
    z2 = Z_95**2 * (1 + n / (n_unknown or np.inf)) / trials
    centre, half = (f1 + z2 / 2) / (1 + z2), np.sqrt(z2 * f1 * (1 - f1) + z2**2 / 4) / (1 + z2)
    return f1, float(np.clip(centre - half, 0, f1)), float(np.clip(centre + half, f1, 1))


def _on_covered(held: HeldOut, unknown: Answers, drawn: Sampling) -> float:
    """The estimate for the covered nodes alone, from the held-out nodes that are no rarer than they."""
    held, asked = held.only(drawn.weights <= drawn.weights[drawn.covered].max(initial=0)), unknown.only(drawn.covered)
    if effective_size(weights := drawn.weights[held.rows]) < FEWEST_FOR_COVERED:
        return np.nan
    return _f1(held.chosen, held.truth, matched(weights, held.confidence, asked.confidence.mean()))


def _baseline(shares: np.ndarray) -> float:
    """The Micro-F1 of giving every node the commonest classes, as many as a node has on average."""
    count = max(round(shares.sum()), 1)
    return float(2 * np.sort(shares)[-count:].sum() / (count + shares.sum()))
