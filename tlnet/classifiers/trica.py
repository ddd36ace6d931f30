"""Transfer learning for ICA: what line 2 of Algorithm 2 computes, and how k and the weight of F are chosen."""

from collections.abc import Callable
from functools import cache, partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd

from tlnet.classifiers.ica import FEATURE_LENGTH, ICA
from tlnet.memo import remember
from tlnet.network import Network
from tlnet.structure import choosing_k, evidence
from tlnet.structure.factorization import minimize_J
from tlnet.structure.propagation import Propagation
from tlnet.structure.scaling import scaled_features

AUTO_GRID = (2, 10, 30, 70, 150)
# The largest F that a search for k will try.
MAX_ENTRIES = 40_000_000


class TrICA(ICA):
    """ICA with latent structure features F, learned jointly from the target and a source network.

    `TrICA.as_published()` is the paper's algorithm. Plain `TrICA()` has a solver that never increases J, and
    lets the known labels decide k and how much F counts. With no source, the target is factorised alone.

    Parameters
    ----------
    k : a number; "auto" for the k that the known labels support best; "paper" for the rule on Q
    weight : "auto" to weight F by the evidence of the known labels, or a number to multiply F by
    beta, solver, alpha, affinity, sigma : as for `factorize`
    factor_iter, factor_tol : its `max_iter` and `tol`. Classifying gains nothing from a tighter fit.
    classifier, aggregate, refits, scale_features, max_iter : as for `ICA`

    Attributes
    ----------
    k_, weight_ : what was chosen
    F_ : DataFrame, nodes × k
    k_scores_ : Series by k, of Q under the paper's rule and of the log evidence otherwise

    Fang, Yin and Zhu (2013), Algorithm 2.

    Examples
    --------
    >>> from tlnet.datasets import generate
    >>> target = generate(200, n_features=50).keep_labels(range(40))
    >>> TrICA(k=10, random_state=0).fit(target, source=generate(100)).F_.shape
    (200, 10)
    """

    weight_: float

    def __init__(
        self,
        classifier: Any = None,
        *,
        k: int | str = "auto",
        weight: float | str = "auto",
        beta: float = 0.5,
        solver: str = "projected",
        factor_iter: int = 200,
        factor_tol: float = 1e-2,
        alpha: float = 0.9,
        affinity: str = "edges",
        sigma: float | None = None,
        aggregate: str = "proportion",
        refits: int = 2,
        scale_features: bool = True,
        max_iter: int = 20,
        random_state: int | None = None,
    ) -> None:
        self.classifier, self.k, self.weight, self.beta, self.solver = classifier, k, weight, beta, solver
        self.factor_iter, self.factor_tol = factor_iter, factor_tol
        self.alpha, self.affinity, self.sigma = alpha, affinity, sigma
        self.aggregate, self.refits, self.scale_features = aggregate, refits, scale_features
        self.max_iter, self.random_state = max_iter, random_state

    @classmethod
    def as_published(cls, **params: Any) -> Self:
        """Rules (26) and (29)–(32) for 200 iterations, k by the rule on Q, F unscaled, and the paper's ICA."""
        return super().as_published(**{"solver": "paper", "k": "paper", "weight": 1.0, **params})

    def _networks(self, target: Network, source: Any) -> dict[str, Any]:
        if not isinstance(source, Network | None):
            raise TypeError(f"TrICA's source is one tlnet.Network or None, not {type(source).__name__}.")
        if self.weight != "auto" and not (isinstance(self.weight, Real) and float(self.weight) >= 0):
            raise ValueError(f'weight must be "auto" or a number, zero or more, not {self.weight!r}.')
        # Cached, so that the refits share one answer.
        propagation = cache(partial(Propagation.of, alpha=self.alpha, affinity=self.affinity, sigma=self.sigma))
        features = cache(partial(self._structure_features, target))
        return {"G_s": source, "G_t": target, "propagation": propagation, "structure_features": features}

    def _structure_features(self, target: Network, P_s: Propagation | None, P_t: Propagation) -> np.ndarray:
        """Line 2: F_t of Eq. (14), for the k that is given or chosen, times its weight."""
        Ps = [P_t] if P_s is None else [P_t, P_s]
        factors = {k: self._F_t(Ps, k) for k in self._grid([P.n for P in Ps])}
        if self.k == "paper":
            self.k_scores_ = pd.Series({k: choosing_k.quality(F, target) for k, F in factors.items()}, name="Q")
            k = self.k_scores_.index[choosing_k.paper_rule(self.k_scores_.tolist())]
            factors = {k: factors[k]}
        self.k_ = next(iter(factors))
        if "auto" in (self.k, self.weight):
            weighted = self._by_evidence(target, Ps, factors)
        self.F_ = pd.DataFrame(factors[self.k_], target.nodes, copy=True)
        if self.weight == "auto":
            return weighted
        self.weight_ = float(self.weight)
        return self.weight_ * factors[self.k_]

    def _F_t(self, Ps: list[Propagation], k: int) -> np.ndarray:
        """One factorisation serves every split and, as J treats the two networks alike, both directions."""
        pair = sorted(Ps, key=lambda P: P.key)

        def both() -> tuple[np.ndarray, Any]:
            factors = minimize_J(pair, k, self.beta, self.factor_iter, self.factor_tol, self.solver, self.random_state)
            return factors.F_t, factors.F_s

        return self._once("F", pair, k, both)[pair.index(Ps[0])]

    def _by_evidence(self, target: Network, Ps: list[Propagation], factors: dict[int, np.ndarray]) -> np.ndarray:
        """Our improvement: set `k_` and `weight_` by the evidence of the known labels, and return F so weighted."""
        X, n_classes = scaled_features(target), len(target.classes)
        candidates = [
            (k, S)
            for k, F in factors.items()
            for S in self._once(("weightings", n_classes), Ps, k, partial(evidence.weightings, F, X, n_classes))
        ]
        support = evidence.log_evidence(target, X, [S for _, S in candidates])
        best, self.weight_ = evidence.best_supported(support)
        if self.k != "paper":
            by_k = pd.Series(support[:, 1:].max(axis=1), [k for k, _ in candidates], name="log evidence")
            self.k_scores_ = by_k.groupby(level=0).max()
        self.k_, S = candidates[best]
        # A weight of one makes S as long as the features or, if there are none, half a relational row.
        return (0.5 if X is None else FEATURE_LENGTH) * self.weight_ * S

    def _once(self, what: Any, Ps: list[Propagation], k: int, compute: Callable[[], Any]) -> Any:
        """Only a whole-number seed repeats, so only then can a result serve other fits."""
        settings = (k, self.beta, self.factor_iter, self.factor_tol, self.solver, self.random_state)
        key = (what, *(P.key for P in Ps), *settings)
        return remember(key, compute) if isinstance(self.random_state, Integral) else compute()

    def _grid(self, sizes: list[int]) -> list[Any]:
        if not isinstance(self.k, str):
            return [self.k]
        if self.k not in ("auto", "paper"):
            raise ValueError(f'k must be a whole number, "auto" or "paper", not {self.k!r}.')
        cap = min(*sizes, MAX_ENTRIES // max(sizes))
        return [k for k in (AUTO_GRID if self.k == "auto" else choosing_k.K_GRID) if k <= cap] or [1]

    def _for_refit(self) -> Self:
        return super()._for_refit().set_params(k=self.k_)
