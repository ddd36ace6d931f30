"""What a network's own labels say: its views, their blend and the second stage, put together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import rankdata

from tlnet.auto.blend import Guess, blend, guesses, weighted_sum
from tlnet.auto.folds import Folds, Scores
from tlnet.auto.stacking import second_stage
from tlnet.auto.verdict import Verdict
from tlnet.auto.views import views
from tlnet.network import Network

# How hard a multi-label network's classes are pushed to be chosen as often as they occur.
BALANCE = 0.4


@dataclass(frozen=True)
class Ensemble:
    """A verdict, and how it came about.

    Attributes
    ----------
    views : DataFrame by view, as `AutoClassifier.explain` gives it
    parts : (views, nodes, classes) terms whose sum has the chances as its softmax
    """

    network: Network
    verdict: Verdict
    views: pd.DataFrame
    parts: np.ndarray

    def terms(self, node: int) -> pd.DataFrame:
        """One node's parts, views × classes."""
        classes = self.network.classes
        return pd.DataFrame(self.parts[:, node, : len(classes)].astype(float), self.views.index, classes)


def ensemble(network: Network, seed: int = 0) -> Ensemble:
    """Fit everything to a network with at least one known label."""
    folds, odds = Folds(network, seed), []
    found = {"class prior": folds.each(lambda trial: np.log(trial.prior))}
    possible, n_classes = folds.trials[0].share > 0, len(network.classes)
    for view in views(network) if possible.sum() > 1 else ():
        found[view.name] = view.scores(folds)
        odds.append(view.odds)
    weights = blend(folds, list(found.values()), guesses(odds, folds.teachable.sum()))
    blended = weighted_sum(folds, list(found.values()), weights)
    alone = {name: scores.held_out for name, scores in found.items()}

    if stages := dict(second_stage(network, folds, blended, list(found.values())[1:], seed)):
        mean = np.r_[1, np.full(len(stages), 1.5 / (1 + len(stages)))]
        second = blend(folds, [blended, *stages.values()], [Guess(mean, 0.1**2 * np.eye(len(mean)))])
        found, weights = found | stages, np.hstack([second[:, :1] * weights, second[:, 1:]])
        alone |= {name: blended.held_out + correction.held_out for name, correction in stages.items()}
    if network.multilabel:
        found["class balance"] = _balance(network, folds, weighted_sum(folds, list(found.values()), weights))
        weights = np.pad(weights, ((0, 0), (0, 1)), constant_values=1)

    total = weighted_sum(folds, list(found.values()), weights)
    chances = total.map(lambda part: softmax(np.where(possible, part.astype(float), -np.inf), axis=1)[:, :n_classes])
    parts = np.stack([(w * view.nodes).astype(np.float16) for w, view in zip(weights[0], found.values(), strict=True)])

    table = pd.DataFrame({"weight": weights[0]}, pd.Index(list(found), name="view"), dtype=float)
    spread = parts[:, :: 1 + network.n_nodes // 5_000].std(axis=2, dtype=float).mean(axis=1)
    hits = {name: folds.truth[np.arange(len(scores)), scores.argmax(axis=1)] > 0 for name, scores in alone.items()}
    table = table.assign(share=spread / (spread.sum() or 1), alone=pd.DataFrame(hits, dtype=float).mean())
    return Ensemble(network, Verdict(chances.nodes, folds.held_out, chances.held_out), table, parts)


def _balance(network: Network, folds: Folds, total: Scores) -> Scores:
    """A shift for each class, up if it is among the nodes' best few more seldom than it occurs, as rare ones are."""
    scores, prior = total.nodes[:: 1 + network.n_nodes // 5_000], folds.trials[0].prior
    sizes = np.resize(network.indicator[folds.known].sum(axis=1).clip(1), (len(scores), 1))
    shift = np.zeros_like(prior)
    for _ in range(12):
        cut = np.take_along_axis(np.sort(scores + shift, axis=1), -sizes, axis=1)
        counts = 1 + (scores + shift >= cut).sum(axis=0)
        shift += 0.4 * (BALANCE * np.log(prior * counts.sum() / counts) - shift)
    return folds.each(lambda trial: shift)


def likeness(network: Network, seed: int = 0) -> tuple[np.ndarray, Ensemble]:
    """With examples of one class only: each node's rank by likeness to them, from 0 to 1, and the fit behind it.

    A random sample of the other nodes stands in for the missing negatives (Elkan and Noto 2008). Some of them are
    positive, which lowers all chances but keeps their order. Those sampled are ranked by their held-out chances.
    """
    positive, unknown = network.indicator.any(axis=1), np.flatnonzero(~network.known)
    size = min(max(2_000, 5 * positive.sum()), (len(unknown) + 1) // 2)
    sample = np.isin(range(network.n_nodes), np.random.default_rng(seed).choice(unknown, size, replace=False))
    names = ["like the examples", "unlike them"]
    fit = ensemble(network.with_labels(np.where(positive, *names), known=positive | sample, classes=names), seed)
    chances = fit.verdict.chances[:, 0].copy()
    chances[fit.verdict.rows] = fit.verdict.held_out[:, 0]
    return rankdata(chances) / (network.n_nodes + 1), fit
