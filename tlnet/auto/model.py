"""`AutoClassifier`: the target's own ensemble, then the sources' advice."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from tlnet.auto import reasons, transfer
from tlnet.auto.ensemble import ensemble, likeness
from tlnet.auto.verdict import Verdict
from tlnet.classifiers.base import NetworkClassifier, in_informed_component
from tlnet.network import Network
from tlnet.review.explanation import Explanation
from tlnet.threads import one_thread


class AutoClassifier(NetworkClassifier):
    """Many cheap views of a network, blended by how well each predicts known nodes that it was not shown.

    With a few hundred labels, trees and then a small perceptron correct the blend. There is nothing to tune.
    `fit(target, source=...)` takes one network, or several in a list or a dict by name; a source that shares the
    target's classes lends its model, and the target then needs no labels. If only examples of one class are known,
    `scores_` ranks the other nodes by likeness to them. This method is tlnet's own, and is in neither paper;
    `docs/auto-classifier.md` describes it.

    Attributes
    ----------
    weights_ : Series by view
        The scores are the softmax of the views' sum with these weights. See `explain`.
    sources_ : DataFrame by source
        What each shares with the target, and how far it is trusted; see `docs/transfer.md`.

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

    def explain(self, node: Any = None) -> Any:
        """How much each view counted, the most first; or, given a node's id, why that node got its label.

        For the whole network, `weight` is a view's weight and `share` its part of the scores' spread over the
        classes. `alone` is how often its best class was right on the held-out known nodes. Views overlap, so a good
        one gets no weight where another says the same. A source's views are listed under its name.

        For a node, the result has the `views`, known `neighbours` and `features` that spoke most for its best class.
        """
        check_is_fitted(self, "scores_")
        if node is None:
            return self._views.sort_values("share", ascending=False, kind="stable")
        return self._explain_node(node)

    def _task(self, target: Network, source: Any) -> tuple[Network, np.ndarray]:
        return transfer.task(target, _by_name(source))

    def _score(self, target: Network, source: Any) -> np.ndarray:
        fixed = int(self.random_state) if isinstance(self.random_state, Integral) else None
        seed = check_random_state(self.random_state).randint(2**31 - 1) if fixed is None else fixed
        own, known = ensemble(target, seed) if target.indicator.any() else None, target.known.to_numpy()
        # The sources' models are remembered, so they need a seed that recurs.
        advice = transfer.advise(target, _by_name(source), None if own is None else own.verdict, fixed or 0)
        self._verdict, self.sources_, self._lent = advice.verdict, advice.sources, advice.kept < 1
        scores = advice.verdict.chances.copy()
        scores[~self._reached(target)] = self.prior_
        self.positives_only_ &= not self._lent
        if not self._lent and self.prior_[self.prior_ > 0].tolist() == [1] and not known.all():
            ranks, own = likeness(target, seed)
            scores = np.outer(ranks, self.prior_)
            self._verdict = Verdict(scores, np.zeros(0, dtype=int), scores[:0])
        tables = [] if own is None else [own.views * [advice.kept, advice.kept, 1]]
        self._own, self._views = own, pd.concat([*tables, advice.views] if self._lent else tables)
        self.weights_ = self._views["weight"]
        scores[known] = target.indicator[known]
        return scores

    def _reached(self, target: Network) -> np.ndarray:
        # A source's model scores every node, by its role if by nothing else.
        return in_informed_component(target) | self._lent

    def _held_out(self, enough: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        return self._verdict.rows, self._verdict.held_out

    @one_thread()
    def _explain_node(self, node: Any) -> Explanation:
        target = self.network_
        if node not in target.nodes:
            raise ValueError(f"{node!r} is not a node of the network.")
        i, chosen = target.nodes.get_loc(node), self._chosen()
        best = int(np.lexsort((self.scores_.iloc[i], chosen[i]))[-1])
        labels = self.classes_[chosen[i]].tolist()
        label = None if self.positives_only_ and not labels else labels if target.multilabel else labels[0]

        terms = pd.DataFrame(columns=self.classes_, dtype=float) if self._own is None else self._own.terms(i)
        if self._lent:
            terms.loc["sources"] = np.log(self._verdict.chances[i] + 1e-9) - terms.sum()
        # With examples of one class only, the fit is of those examples against the other nodes.
        network = target if self._own is None else self._own.network
        column = best if network is target else 0
        return Explanation(
            target,
            node,
            label,
            float(self.predict_proba().iloc[i, best]),
            reasons.view_table(terms[: 0 if self.no_evidence_.iloc[i] else None], column),
            reasons.neighbour_table(target, i),
            reasons.feature_table(network, i, column),
        )

    def _repr_html_(self) -> str:
        tables = [self.explain(), self.sources_] if hasattr(self, "scores_") else []
        return super()._repr_html_() + "".join(t.to_html(float_format="{:.2f}".format) for t in tables if len(t))


def _by_name(source: Any) -> dict[str, Network]:
    """The sources under distinct names: a dict's keys, else their own names, else their numbers."""
    if not isinstance(source, Mapping | list | tuple):
        source = [] if source is None else [source]
    networks = list(source.values() if isinstance(source, Mapping) else source)
    for network in networks:
        if not isinstance(network, Network):
            raise TypeError(f"source takes a tlnet.Network or a list of them, not {type(network).__name__}.")
    given = list(source) if isinstance(source, Mapping) else [network.name or "source" for network in networks]
    names = [f"{name} {i + 1}" if given.count(name) > 1 else str(name) for i, name in enumerate(given)]
    return dict(zip(names, networks, strict=True))
