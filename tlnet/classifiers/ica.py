"""The iterative classification algorithm: lines 4 to 15 of Algorithm 2."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from tlnet.classifiers.base import NetworkClassifier, in_informed_component
from tlnet.classifiers.local import LocalClassifier
from tlnet.classifiers.sweep import AGGREGATES, linear_sweep, relabel, relational_features, sweep
from tlnet.network import Network
from tlnet.structure.propagation import Propagation
from tlnet.structure.scaling import scaled_features

# The length of a row of features beside relational features of at most one, and the matching penalty.
FEATURE_LENGTH, C = 2.5, 8.0


class ICA(NetworkClassifier):
    """Classify each node from its own features and its neighbours' labels, again and again until they settle.

    Parameters
    ----------
    classifier : any scikit-learn classifier; logistic regression by default
    aggregate : "proportion", "count" or "mode" of the neighbours' labels
    refits : how often to train on relational features filled in by predictions. With 0 the classifier is
        trained once, on known neighbours only, of which most nodes have none when labels are few.
    scale_features : whether to bring the features to one scale first; see `scaled_features`
    max_iter : the cap on sweeps after each training

    Attributes
    ----------
    n_iter_ : the sweeps after the last training
    converged_ : whether the last sweep changed no label

    Neville and Jensen (2000); Sen et al. (2008); Fang, Yin and Zhu (2013), Algorithm 2.

    Examples
    --------
    >>> path = Network(np.eye(6, k=1), labels=["red", "red", None, None, "blue", "blue"])
    >>> ICA(random_state=0).fit(path).predict_proba().shape
    (6, 2)
    """

    def __init__(
        self,
        classifier: Any = None,
        *,
        aggregate: str = "proportion",
        refits: int = 2,
        scale_features: bool = True,
        max_iter: int = 20,
        random_state: int | None = None,
    ) -> None:
        self.classifier, self.aggregate, self.refits = classifier, aggregate, refits
        self.scale_features, self.max_iter, self.random_state = scale_features, max_iter, random_state

    @classmethod
    def as_published(cls, **params: Any) -> Self:
        """The paper's version: raw features, plain logistic regression, trained once on known neighbours."""
        return cls(
            **{
                "classifier": LogisticRegression(max_iter=1000),
                "refits": 0,
                "scale_features": False,
                **params,
            }
        )

    def _structure(self, target: Network, source: Any) -> Any:
        """Structure features to append to the nodes' own; plain ICA has none."""
        return None

    def _features(self, target: Network) -> Any:
        X = scaled_features(target) if self.scale_features else target.features
        return FEATURE_LENGTH * X.astype(float) if self.scale_features and X is not None else X

    def _score(self, target: Network, source: Any) -> np.ndarray:
        if self.aggregate not in AGGREGATES:
            raise ValueError(f"aggregate must be one of {AGGREGATES}, not {self.aggregate!r}.")
        if self.max_iter < 1 or self.refits < 0:
            raise ValueError("max_iter must be at least 1, and refits zero or more.")
        rng = np.random.default_rng(self.random_state)
        default = LogisticRegression(C=C, solver="newton-cg", warm_start=True)
        base = default if self.classifier is None else self.classifier
        blocks = [block for block in (self._features(target), self._structure(target, source)) if block is not None]
        W, known, unknown = target.adjacency, np.flatnonzero(target.known), np.flatnonzero(~target.known)
        state, scores = target.indicator.copy(), np.zeros(target.indicator.shape)
        f = LocalClassifier(base, target, blocks, int(rng.integers(2**31)))

        # Lines 4 to 7: a first label for every unknown node.
        if not self.refits:
            f.fit(relational_features(W, state, known, self.aggregate))
            scores[unknown] = f.log_odds(unknown, relational_features(W, state, unknown, self.aggregate))
            relabel(state, unknown, scores, target.multilabel)
        elif target.features is not None:
            # From the features alone: the scores, still all zero, stand in for the relational features.
            f.fit(scores[known])
            scores[unknown] = f.linear_form()[0][unknown] if f.is_linear else f.log_odds(unknown, scores[unknown])
            relabel(state, unknown, scores, target.multilabel)
        else:
            # With no features, from the labels that spread to each node.
            spread = Propagation.of(target) @ target.indicator.astype(np.float32)
            relabel(state, unknown[spread[unknown].any(axis=1)], spread.astype(float), False)

        # Lines 8 to 14: sweeps in a fresh random order, until no label changes.
        for _ in range(max(self.refits, 1)):
            if self.refits:
                f.fit(relational_features(W, state, known, self.aggregate))
            one_pass: Any = linear_sweep if f.is_linear else sweep
            classify = f.linear_form() if f.is_linear else f.log_odds
            changed, self.n_iter_ = len(unknown), 0
            while changed and self.n_iter_ < self.max_iter:
                order = rng.permutation(unknown)
                changed = one_pass(W, state, order, self.aggregate, classify, scores, target.multilabel)
                self.n_iter_ += 1
        self.converged_ = not changed
        # A few nodes that flip back and forth for ever are normal for ICA, and no cause for alarm.
        if changed > 0.01 * len(unknown):
            message = f"{changed:,} labels still changed in sweep {self.max_iter}; max_iter allows more."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        proba = expit(scores) if target.multilabel else softmax(scores, axis=1)
        proba[~self._reached(target)] = self.prior_
        proba[known] = target.indicator[known]
        return proba

    def _reached(self, target: Network) -> np.ndarray:
        return in_informed_component(target)
