"""What all classifiers share: from a method's raw scores to probabilities and labels."""

from collections.abc import Mapping
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from tlnet.classifiers.calibration import Calibration, held_out_folds
from tlnet.matrices import by_node
from tlnet.network import Network
from tlnet.threads import one_thread


class NetworkClassifier(BaseEstimator):
    """A transductive classifier: `fit` infers every unlabelled node of the network it is given.

    A method implements `_score`. It may override `_reached`, `_probabilities` and `_n_labels`.

    Attributes
    ----------
    scores_ : DataFrame, nodes × classes
        The method's own raw scores.
    no_evidence_ : boolean Series
        The nodes about which the method learned nothing. They get the class prior.
    prior_ : Series
        The share of the known nodes that has each class.
    classes_, network_
    """

    @one_thread()
    def fit(self, target: Network, *, source: Any = None) -> Self:
        """Infer the unknown labels of `target`. Methods that do not transfer ignore `source`."""
        if not isinstance(target, Network):
            raise TypeError(f"fit takes a tlnet.Network, not {type(target).__name__}.")
        target, prior = self._task(target, source)
        known = target.known.to_numpy()
        self.network_, self.classes_, self._source = target, target.classes, source
        self.prior_ = pd.Series(prior, target.classes, name="prior")
        self.scores_ = self._frame(self._score(target, source))
        self.no_evidence_ = pd.Series(~(self._reached(target) | known), target.nodes, name="no evidence")
        self._calibration: Calibration | None = None
        return self

    def predict_proba(self) -> pd.DataFrame:
        """Nodes × classes. Single-label rows sum to one; a multi-label entry is the chance of that label."""
        check_is_fitted(self, "scores_")
        target, known = self.network_, self.network_.known.to_numpy()
        proba = np.array(self._probabilities(), dtype=float)
        proba[self.no_evidence_.to_numpy()] = self.prior_.to_numpy()
        proba[known] = target.indicator[known]
        return self._frame(proba)

    def predict(self, n_labels: Any = None) -> pd.Series | pd.DataFrame:
        """A Series of labels by node id; for a multi-label network, a boolean DataFrame.

        `n_labels` (one number, or one for each node) gives every unknown node of a multi-label network that
        many of its best classes. Without it, a rule learned from the known nodes decides how many.
        Known labels come back unchanged.
        """
        check_is_fitted(self, "scores_")
        target, known = self.network_, self.network_.known.to_numpy()
        if not target.multilabel:
            if n_labels is not None and (self._counts(n_labels)[~known] != 1).any():
                raise ValueError("n_labels is for multi-label networks; here every node has one label.")
            scores, by_prior = self._ranking_scores()
            best = by_prior[scores.argmax(axis=1)]
            best[known] = target.indicator[known].argmax(axis=1)
            return pd.Series(target.classes.take(best), target.nodes, name="label")
        counts = self._n_labels() if n_labels is None else self._counts(n_labels)
        scores, by_prior = self._ranking_scores()
        ranked = by_prior[np.argsort(-scores, axis=1, kind="stable")]
        chosen = np.empty(ranked.shape, dtype=bool)
        np.put_along_axis(chosen, ranked, np.arange(ranked.shape[1]) < counts[:, None], axis=1)
        chosen[known] = target.indicator[known]
        return self._frame(chosen)

    def class_counts(self) -> pd.DataFrame:
        """For each class, how many nodes were known to have it and how many others were given it."""
        predicted, target = self.predict(), self.network_
        predicted = predicted[~target.known.to_numpy()]
        counts = predicted.sum() if target.multilabel else predicted.value_counts()
        table = pd.DataFrame({"known": target.indicator.sum(axis=0)}, target.classes.rename("class"))
        table["predicted"] = counts.reindex(table.index, fill_value=0)
        return table.sort_values("known", ascending=False, kind="stable")

    def _task(self, target: Network, source: Any) -> tuple[Network, np.ndarray]:
        """The network to fit, and the prior chance of each of its classes."""
        if not target.indicator.any():
            raise ValueError("The network has no known labels. Label at least one node.")
        return target, target.indicator[target.known.to_numpy()].mean(axis=0)

    def _held_out(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions of some known nodes, and the `_strengths` that each got from a fit that was not shown it."""
        target, rows, strengths = self.network_, [np.zeros(0, int)], [np.zeros((0, len(self.classes_)))]
        for hidden in held_out_folds(target):
            model = self._for_refit().fit(target.keep_labels(target.known.to_numpy() & ~hidden), source=self._source)
            rows.append(np.flatnonzero(hidden))
            strengths.append(model._strengths()[hidden])
        return np.concatenate(rows), np.concatenate(strengths)

    def _score(self, target: Network, source: Any) -> np.ndarray:
        """The raw (nodes, classes) scores, larger for likelier classes."""
        raise NotImplementedError

    def _reached(self, target: Network) -> np.ndarray:
        """The nodes that some evidence reached: by default, those with a score that is not zero."""
        return self.scores_.to_numpy().any(axis=1)

    def _strengths(self) -> np.ndarray:
        """The scores as non-negative numbers in the same order, which most methods' scores already are."""
        return self.scores_.to_numpy(dtype=float)

    def _probabilities(self) -> np.ndarray:
        """Probabilities in the order of the scores."""
        scores = self._strengths()
        if self.network_.multilabel:
            return self._calibrated().probabilities(scores, self.network_)
        totals = scores.sum(axis=1, keepdims=True)
        return scores / np.where(totals > 0, totals, 1)

    def _n_labels(self) -> np.ndarray:
        """How many labels each node of a multi-label network gets when the user does not say."""
        return self._calibrated().n_labels(self.predict_proba().to_numpy())

    def _calibrate(self) -> Calibration:
        """Learn what multi-label scores mean, by hiding some known nodes and scoring them again."""
        target, trials = self.network_, []
        for hidden in held_out_folds(target):
            shown = target.keep_labels(target.known.to_numpy() & ~hidden)
            model = self._for_refit().fit(shown, source=self._source)
            trials.append((model._strengths(), shown, hidden & ~model.no_evidence_.to_numpy()))
        return Calibration(target, trials)

    def _for_refit(self) -> Self:
        """An unfitted copy to score held-out nodes with."""
        return clone(self)

    @one_thread()
    def _calibrated(self) -> Calibration:
        # On demand, because it costs more than the fit and `predict(n_labels=...)` does not need it.
        if self._calibration is None:
            self._calibration = self._calibrate()
        return self._calibration

    def _ranking_scores(self) -> tuple[np.ndarray, np.ndarray]:
        """The scores with the commonest class first, so that ties and lack of evidence go to the prior."""
        by_prior = np.argsort(-self.prior_.to_numpy(), kind="stable")
        scores = self.scores_.to_numpy().take(by_prior, axis=1)
        scores[self.no_evidence_.to_numpy()] = 0
        return scores, by_prior

    def _counts(self, n_labels: Any) -> np.ndarray:
        target = self.network_
        if isinstance(n_labels, pd.Series | Mapping):
            n_labels = by_node(pd.Series(n_labels), target.nodes, "label counts")
        counts = np.asarray(n_labels, dtype=float)
        if counts.shape not in ((), (target.n_nodes,)):
            raise ValueError(f"n_labels needs one number, or one for each of the {target.n_nodes:,} nodes.")
        counts = np.where(target.known, 0, counts)
        if not ((counts >= 0) & (counts <= len(target.classes)) & (counts % 1 == 0)).all():
            raise ValueError(f"n_labels must be a whole number from 0 to {len(target.classes)} for every unknown node.")
        return counts

    def _frame(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, self.network_.nodes, self.network_.classes, copy=False)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        """In a notebook: the settings and, once fitted, how many nodes each class was given."""
        if not hasattr(self, "scores_"):
            return {"text/plain": repr(self)}
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        title = f"<code>{escape(repr(self))}</code>"
        if not hasattr(self, "scores_"):
            return title
        return (
            f"<p>{title} fitted on {escape(repr(self.network_))}.<br>"
            f"Nodes that no evidence reached: {self.no_evidence_.sum():,}.</p>"
            f"{self.class_counts().to_html(max_rows=20)}"
        )


def in_informed_component(target: Network) -> np.ndarray:
    """The nodes whose component has a known label or a feature: all that a method using both can reach."""
    informed, components = target.known.to_numpy(), target.components
    if target.features is not None:
        informed = informed | (np.diff(target.features.indptr) > 0)
    return (np.bincount(components, informed) > 0)[components]
