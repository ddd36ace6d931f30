"""The iterative classification algorithm: Algorithm 2 without structure features, and our refits around it."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from tlnet.classifiers.algorithm_2 import Outcome, algorithm_2
from tlnet.classifiers.base import NetworkClassifier, in_informed_component
from tlnet.classifiers.local import LocalClassifier
from tlnet.classifiers.sweep import AGGREGATES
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
        published = {"classifier": LogisticRegression(max_iter=1000), "refits": 0, "scale_features": False}
        return cls(**published | params)

    def _score(self, target: Network, source: Any) -> np.ndarray:
        if self.aggregate not in AGGREGATES:
            raise ValueError(f"aggregate must be one of {AGGREGATES}, not {self.aggregate!r}.")
        if self.max_iter < 1 or self.refits < 0:
            raise ValueError("max_iter must be at least 1, and refits zero or more.")
        rng = np.random.default_rng(self.random_state)
        default = LogisticRegression(C=C, solver="newton-cg", warm_start=True)
        f = LocalClassifier(default if self.classifier is None else self.classifier, target, int(rng.integers(2**31)))
        X = scaled_features(target) if self.scale_features else target.features
        X = FEATURE_LENGTH * X.astype(float) if self.scale_features and X is not None else X
        run = partial(algorithm_2, f=f, X=X, aggregate=self.aggregate, rng=rng, **self._networks(target, source))

        if self.refits:
            outcome = _with_refits(run, target, self.refits, self.max_iter)
        else:
            outcome = run(observed=target.indicator.copy(), max_iter=self.max_iter)

        self.n_iter_, self.converged_, known = outcome.n_iter, not outcome.n_changed, target.known.to_numpy()
        # A few nodes that flip back and forth for ever are normal for ICA, and no cause for alarm.
        if outcome.n_changed > 0.01 * (~known).sum():
            message = f"{outcome.n_changed:,} labels still changed in sweep {self.max_iter}; max_iter allows more."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        proba = expit(outcome.log_odds) if target.multilabel else softmax(outcome.log_odds, axis=1)
        proba[~self._reached(target)] = self.prior_
        proba[known] = target.indicator[known]
        return proba

    def _networks(self, target: Network, source: Any) -> dict[str, Any]:
        """The arguments of `algorithm_2` for its lines 1 to 3, which plain ICA skips."""
        return {"G_s": None, "G_t": target, "propagation": Propagation.of, "structure_features": None}

    def _reached(self, target: Network) -> np.ndarray:
        return in_informed_component(target)


def _with_refits(run: Callable[..., Outcome], target: Network, refits: int, max_iter: int) -> Outcome:
    """Our improvement: run Algorithm 2 again and again, each time observing the labels that the last run predicted.

    The first guess comes from the nodes' own features or, if there are none, from label spreading.
    """
    if target.features is not None:
        Y = run(observed=np.zeros_like(target.indicator), max_iter=0).Y
    else:
        spread = Propagation.of(target) @ target.indicator.astype(np.float32)
        best = (spread.argmax(axis=1)[:, None] == np.arange(spread.shape[1])) & (spread > 0)
        Y = np.where(target.known.to_numpy()[:, None], target.indicator, best)
    for _ in range(refits):
        outcome = run(observed=Y, max_iter=max_iter)
        Y = outcome.Y
    return outcome
