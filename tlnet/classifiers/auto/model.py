"""`AutoClassifier`."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from tlnet.classifiers.auto.blend import fit_weights
from tlnet.classifiers.auto.folds import Folds
from tlnet.classifiers.auto.views import first_views
from tlnet.classifiers.base import NetworkClassifier
from tlnet.classifiers.calibration import Calibration
from tlnet.network import Network


class AutoClassifier(NetworkClassifier):
    """Many cheap views of a network, blended by what its known nodes say of each."""

    def __init__(self, *, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def explain(self) -> pd.DataFrame:
        """How much each view counted."""
        return pd.DataFrame({"weight": self.weights_, "share": self.weights_ / self.weights_.sum()})

    def _score(self, target: Network, source: Any) -> np.ndarray:
        seed = self.random_state or 0
        folds = Folds(target.indicator, np.random.default_rng(seed))
        views = dict(first_views(target, folds, seed))
        X = np.stack([view[folds.hidden, folds.copy] for view in views.values()]).astype(float)
        w, _ = fit_weights(X, folds.truth, np.full(len(X), 0.2), 0.25 * np.eye(len(X)))
        self.weights_ = pd.Series(w, list(views))
        absent = 20.0 * (folds.counts[0] == 0)
        self._held_out = folds.hidden, softmax(np.tensordot(w, X, 1) - absent, axis=1)
        return softmax(
            sum(weight * view[:, 0] for weight, view in zip(w, views.values(), strict=True)) - absent, axis=1
        )

    def _reached(self, target: Network) -> np.ndarray:
        seeds = target.known.to_numpy()
        if target.features is not None:
            seeds = seeds | (np.diff(target.features.indptr) > 0)
        return np.isin(target.components, target.components[seeds])

    def _calibrate(self) -> Calibration:
        rows, held_out = self._held_out
        scores, mask = self.scores_.to_numpy(copy=True), np.zeros(self.network_.n_nodes, dtype=bool)
        scores[rows], mask[rows] = held_out, True
        return Calibration(self.network_, [(scores, self.network_, mask)])
