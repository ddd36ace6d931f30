"""What all classifiers share: from a method's raw scores to probabilities and labels."""

from collections.abc import Mapping
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from tlnet.matrices import by_node
from tlnet.network import Network
from tlnet.review import doubt
from tlnet.review.assessment import Assessment, assess
from tlnet.review.calibration import Calibration, calibrate
from tlnet.review.held_out import Answers, HeldOut, best_classes, folds_to_hide
from tlnet.review.sampling import sampling
from tlnet.threads import one_thread

# Fewer labels than this may all be of one class by chance.
MANY_OF_ONE_CLASS = 10


class NetworkClassifier(BaseEstimator):
    """A transductive classifier: `fit` infers every unlabelled node of the network it is given.

    A method implements `_score`, and may override `_reached` and `_strengths`. All that needs probabilities is
    learned from `_held_out`, on first use, by `tlnet.review`.

    Attributes
    ----------
    scores_ : DataFrame, nodes × classes
        The method's own raw scores.
    no_evidence_ : boolean Series
        The nodes about which the method learned nothing. They get the class prior.
    prior_ : Series
        The share of the known nodes that has each class.
    positives_only_ : bool
        Whether only examples of one class are known. Then the others get no label and no probability: see `scores_`.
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
        one_class = prior[prior > 0].tolist() == [1]
        self.positives_only_ = bool(one_class and (len(prior) == 1 or known.sum() >= MANY_OF_ONE_CLASS))
        self.scores_ = self._frame(self._score(target, source))
        self.no_evidence_ = pd.Series(~(self._reached(target) | known), target.nodes, name="no evidence")
        self._refits: list[np.ndarray] = []
        self._calibration: Calibration | None = None
        return self

    def predict(self, n_labels: Any = None) -> pd.Series | pd.DataFrame:
        """A Series of labels by node id; for a multi-label network, a boolean DataFrame.

        `n_labels` (one number, or one for each node) gives every unknown node of a multi-label network that
        many of its best classes. Without it, a rule learned from the known nodes decides how many.
        Known labels come back unchanged.
        """
        chosen, target = self._chosen(n_labels), self.network_
        if target.multilabel:
            return self._frame(chosen)
        if self.positives_only_:
            return target.labels
        return pd.Series(target.classes.take(chosen.argmax(axis=1)), target.nodes, name="label")

    def predict_proba(self) -> pd.DataFrame:
        """Nodes × classes, calibrated: of the answers given 0.8, about 80% are right, whatever the method.

        Single-label rows sum to one; a multi-label entry is the chance of that label.
        """
        check_is_fitted(self, "scores_")
        if self.positives_only_:
            return self._frame(self._with_known(np.full(self.scores_.shape, np.nan)))
        proba = self._calibrated().probabilities(self._evidence(), np.arange(self.network_.n_nodes))
        return self._frame(self._with_known(proba))

    @one_thread()
    def predict_sets(self, coverage: float = 0.9) -> pd.DataFrame:
        """A boolean DataFrame of each node's plausible classes, which hold the truth for this share of the unknown."""
        held, proba = self.held_out(), self.predict_proba().to_numpy()
        sets = doubt.prediction_sets(held, sampling(self.network_).weights, proba, coverage)
        return self._frame(self._with_known(sets | self._chosen()))

    @one_thread()
    def assess(self, sample: Any = None) -> Assessment:
        """The accuracy to expect on the unknown nodes, by cut-off and by class; NaN where the labels cannot tell.

        `sample` names known nodes that were drawn at random, such as an earlier `to_label`, to judge by those alone.
        """
        return assess(self.held_out(), self._answers(), sample, self.positives_only_)

    def least_certain(self) -> pd.Series:
        """Each unknown node's `confidence` in its answer: the nodes with no evidence first, then the lowest."""
        return doubt.least_certain(self._answers(), self.no_evidence_.to_numpy())

    def suspects(self) -> pd.DataFrame:
        """All known nodes, the likeliest wrong label first, with the `probability` that it got while hidden."""
        return doubt.suspects(self.held_out())

    @one_thread()
    def held_out(self) -> HeldOut:
        """The answers for the known nodes, each from a fit that was not shown its label."""
        check_is_fitted(self, "scores_")
        rows, strengths = self._held_out()
        proba = self._calibrated().probabilities(strengths, rows)
        counts = self._n_labels(proba) if self.network_.multilabel else None
        return HeldOut(self.network_, rows, proba, best_classes(strengths, self.prior_.to_numpy(), counts))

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

    def _score(self, target: Network, source: Any) -> np.ndarray:
        """The raw (nodes, classes) scores, larger for likelier classes."""
        raise NotImplementedError

    def _reached(self, target: Network) -> np.ndarray:
        """The nodes that some evidence reached: by default, those with a score that is not zero."""
        return self.scores_.to_numpy().any(axis=1)

    def _strengths(self) -> np.ndarray:
        """The scores as non-negative numbers in the same order, which most methods' scores already are."""
        scores = self.scores_.to_numpy(dtype=float)
        return expit(scores) if (scores < 0).any() else scores

    def _held_out(self, enough: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the known nodes, or of `enough`, and their strengths from fits that were not shown them."""
        target = self.network_
        hidden = [] if self.positives_only_ else folds_to_hide(target, enough)
        for rows in hidden[len(self._refits) :]:
            shown = target.keep_labels(~np.isin(np.arange(target.n_nodes), rows))
            self._refits.append(self._for_refit().fit(shown, source=self._source)._evidence()[rows])
        if not hidden:
            return np.zeros(0, dtype=int), np.zeros((0, len(self.classes_)))
        return np.concatenate(hidden), np.concatenate(self._refits[: len(hidden)])

    def _for_refit(self) -> Self:
        """An unfitted copy to score held-out nodes with."""
        return clone(self)

    def _n_labels(self, proba: np.ndarray | None = None) -> np.ndarray:
        """How many labels each node, or each row of `proba`, gets when the user does not say."""
        return self._calibrated().n_labels(self.predict_proba().to_numpy() if proba is None else proba)

    @one_thread()
    def _calibrated(self) -> Calibration:
        # On demand, because it costs more than the fit and most calls of `predict` do not need it.
        if self._calibration is None:
            self._calibration = calibrate(self.network_, self.prior_.to_numpy(), self._held_out)
        return self._calibration

    def _evidence(self) -> np.ndarray:
        """The strengths, with rows of zeros where there is no evidence."""
        return np.where(self.no_evidence_.to_numpy()[:, None], 0, self._strengths())

    def _chosen(self, n_labels: Any = None) -> np.ndarray:
        """`predict` as a (nodes, classes) mask."""
        check_is_fitted(self, "scores_")
        target, counts = self.network_, None if n_labels is None else self._counts(n_labels)
        if not target.multilabel and counts is not None and (counts[~target.known.to_numpy()] != 1).any():
            raise ValueError("n_labels is for multi-label networks; here every node has one label.")
        if self.positives_only_:
            return target.indicator.copy()
        if target.multilabel and counts is None:
            counts = self._n_labels()
        scores = np.where(self.no_evidence_.to_numpy()[:, None], 0, self.scores_.to_numpy())
        return self._with_known(best_classes(scores, self.prior_.to_numpy(), counts))

    def _answers(self) -> Answers:
        """The probabilities and labels of the unknown nodes."""
        proba, rows = self.predict_proba().to_numpy(), np.flatnonzero(~self.network_.known)
        return Answers(self.network_, rows, proba[rows], self._chosen()[rows])

    def _with_known(self, answers: np.ndarray) -> np.ndarray:
        known = self.network_.known.to_numpy()
        answers[known] = self.network_.indicator[known]
        return answers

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
