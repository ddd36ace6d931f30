"""`AutoClassifier`: the views, the sources' gifts and the blend, put together."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from tlnet.classifiers.auto.blend import Guess, blend, default_guesses
from tlnet.classifiers.auto.folds import Folds
from tlnet.classifiers.auto.self_training import Pupil, revised, self_train
from tlnet.classifiers.auto.transfer import Gift, advised_rounds, gift
from tlnet.classifiers.auto.views import PRIOR, views, weighted_sum
from tlnet.classifiers.base import NetworkClassifier, in_informed_component
from tlnet.evaluation.experiment import source_list
from tlnet.network import Network

# Multi-label scores are divided by this power of each class's share, or rare classes are hardly ever chosen.
RARE_CLASS_LIFT = 0.2


class AutoClassifier(NetworkClassifier):
    """Many cheap views of a network, blended by how well each predicts known nodes that it was not shown.

    There is nothing to tune. `fit(target, source=...)` takes one network, or several in a list or a dict by
    name. A source suggests weights for the views and how far to self-train, and lends its own model if it shares
    features and classes with the target. The target's labels decide how far to trust it. This method is tlnet's
    own, and is in neither paper; `docs/auto-classifier.md` describes it.

    Attributes
    ----------
    weights_ : Series by view
        The scores are the softmax of the views' sum with these weights. See `explain`.
    sources_ : DataFrame by source
        `likeness` to the target, judged without labels; the numbers of shared features and classes; and
        `trust`, the chance that a guess of its at the weights is right, before and after seeing the labels.

    Examples
    --------
    >>> from tlnet.datasets import generate
    >>> truth = generate(300, n_classes=3, homophily=0.95)
    >>> model = AutoClassifier().fit(truth.keep_labels(range(30)))
    >>> bool((model.predict() == truth.labels).mean() > 0.9)
    True
    >>> model.explain().columns.tolist()
    ['weight', 'share', 'alone']
    """

    def __init__(self, *, random_state: Any = 0) -> None:
        self.random_state = random_state

    def explain(self) -> pd.DataFrame:
        """How much each view counted, the most first. A source's model is listed under the source's name.

        `weight` is its weight in the blend and `share` its part of the scores' spread over the classes.
        `alone` is how often its best class was right on the held-out known nodes, or NaN for the two views that
        were self-trained with all of them shown. Views overlap, so a good one gets no weight where another says
        the same. For the trust in each source, see `sources_`.
        """
        check_is_fitted(self, "scores_")
        return self._explanation.sort_values("share", ascending=False, kind="stable")

    def _score(self, target: Network, source: Any) -> np.ndarray:
        sources, n, seed = _by_name(source), target.n_nodes, self.random_state
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1))
        folds = Folds.cross_validation(target, np.random.default_rng(seed))
        found = views(target, folds, seed)
        gifts = {name: gift(net, name, target, folds, list(found), seed) for name, net in sources.items()}
        guesses, covered = default_guesses(list(found)), np.zeros(folds.prior.shape[1], dtype=bool)
        leeway = [1.0] * len(found)
        for offer in gifts.values():
            found, guesses, covered = found | offer.views, guesses + offer.guesses, covered | offer.covered
            leeway += [offer.skill] * len(offer.views)

        teachable = folds.teachable(covered)
        X, Y = np.stack([view[n:][teachable] for view in found.values()]), folds.truth[teachable]
        blended, chances = blend(list(found), X, Y, guesses, np.array(leeway))
        weights, possible = dict(zip(found, blended, strict=True)), (folds.share[0] > 0) | covered
        if (rounds := advised_rounds(guesses, chances, target)) is not None:
            found |= self_train(Pupil(target, folds, found, weights, possible, seed), rounds)
            weights = revised(weights, rounds[-1])
        self.weights_ = pd.Series(weights, name="weight").rename_axis("view")
        self._explanation = _view_table(self.weights_, found, X, Y)
        self.sources_ = _source_table(target, sources, gifts, guesses, chances)

        total = weighted_sum(found, weights) - (RARE_CLASS_LIFT if target.multilabel else 0) * found[PRIOR]
        total = np.where(possible, total, -np.inf)
        scores = softmax(total.astype(float), axis=1)[:, : len(target.classes)]
        self._out_of_fold = folds.hidden, scores[n:]

        scores, known = scores[:n], target.known.to_numpy()
        scores[~self._reached(target)] = self.prior_
        scores[known] = target.indicator[known]
        return scores

    def _reached(self, target: Network) -> np.ndarray:
        return in_informed_component(target)

    def _held_out(self, enough: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        return self._out_of_fold

    def _repr_html_(self) -> str:
        tables = [self.explain(), self.sources_] if hasattr(self, "scores_") else []
        return super()._repr_html_() + "".join(t.to_html(float_format="{:.2f}".format) for t in tables if len(t))


def _by_name(source: Any) -> dict[str, Network]:
    """The sources under distinct names: a dict's keys, else their own names, else their numbers."""
    networks = source_list(source)
    for network in networks:
        if not isinstance(network, Network):
            raise TypeError(f"source takes a tlnet.Network or a list of them, not {type(network).__name__}.")
    given = list(source) if isinstance(source, Mapping) else [network.name or "source" for network in networks]
    names = [f"{name} {i + 1}" if given.count(name) > 1 else str(name) for i, name in enumerate(given)]
    return dict(zip(names, networks, strict=True))


def _view_table(weights: pd.Series, found: dict[str, np.ndarray], X: np.ndarray, Y: np.ndarray) -> pd.DataFrame:
    spread = weights * [view[:: 1 + len(view) // 5_000].std(axis=1).mean() for view in found.values()]
    hits = Y[np.arange(len(Y)), X.argmax(axis=2)] > 0
    alone = pd.Series(hits.mean(axis=1), weights.index[: len(X)]) if len(Y) else np.nan
    return weights.to_frame().assign(share=spread / (spread.sum() or 1), alone=alone)


def _source_table(
    target: Network,
    sources: dict[str, Network],
    gifts: dict[str, Gift],
    guesses: list[Guess],
    chances: np.ndarray,
) -> pd.DataFrame:
    odds, rows = np.array([guess.odds for guess in guesses]), []
    for name, source in sources.items():
        its = [guess.source == name for guess in guesses]
        shared = len(target.shared_features(source)), len(target.shared_classes(source))
        rows.append((gifts[name].likeness, *shared, odds[its].sum() / odds.sum(), chances[its].sum()))
    columns = ["likeness", "shared features", "shared classes", "trust before", "trust"]
    return pd.DataFrame(rows, pd.Index(list(sources), name="source"), columns)
