"""Latent structure features (Fang, Yin and Zhu 2013, III-B): the joint factorisation of Eq. (14).

    J = ‖P_s − F_s A R_sᵀ‖² + ‖P_t − F_t A R_tᵀ‖² + β ‖A‖²

with every factor non-negative and each row of F and R summing to one.
"""

import warnings
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from tlnet.network import Network
from tlnet.structure.projected_gradient import ProjectedGradient
from tlnet.structure.propagation import Propagation
from tlnet.structure.rows import precision
from tlnet.structure.updates import PaperRules, Side
from tlnet.threads import one_thread

SOLVERS: dict[str, PaperRules | ProjectedGradient] = {"projected": ProjectedGradient(), "paper": PaperRules()}


@dataclass(frozen=True, eq=False)
class Factors:
    """F and R are (nodes, k) and A is (k, k). Without a source, `F_s` and `R_s` are None."""

    F_t: np.ndarray = field(repr=False)
    R_t: np.ndarray = field(repr=False)
    F_s: np.ndarray | None = field(repr=False)
    R_s: np.ndarray | None = field(repr=False)
    A: np.ndarray = field(repr=False)
    k: int
    n_iter: int
    _gains: np.ndarray = field(repr=False)
    _operators: list[Propagation] = field(repr=False)

    @property
    def objective(self) -> np.ndarray:
        """J after each iteration. Its constant ‖P‖², which no solver needs, is only computed here."""
        return sum(P.squared_norm for P in self._operators) - self._gains


@one_thread()
def factorize(
    target: Network,
    *,
    source: Network | None = None,
    k: int = 30,
    alpha: float = 0.9,
    beta: float = 0.5,
    max_iter: int = 200,
    tol: float = 1e-3,
    solver: str = "projected",
    affinity: str = "edges",
    sigma: float | None = None,
    random_state: int | None = None,
) -> Factors:
    """Minimise J of Eq. (14). It uses no labels, and swapping the two networks only swaps their factors.

    Parameters
    ----------
    source : the other network, or None for the control in which nothing is transferred
    k : the number of latent features, at most the number of nodes in the smaller network
    alpha, affinity, sigma : as for `Propagation`
    beta : the penalty on A
    tol : stop when an iteration lowers J by less than this share of all that has been gained
    solver : "projected" never increases J. "paper" runs rules (26) and (29)–(32) from a random start,
        always for `max_iter` iterations: J barely moves at first, so a tolerance would stop it too soon.

    Examples
    --------
    >>> from tlnet.datasets import generate
    >>> factors = factorize(generate(60), source=generate(80), k=4, random_state=0)
    >>> factors.F_t.shape, factors.F_s.shape, bool((np.diff(factors.objective) <= 0).all())
    ((60, 4), (80, 4), True)
    """
    if not isinstance(source, Network | None):
        raise TypeError(f"source must be one tlnet.Network or None, not {type(source).__name__}.")
    Ps = [Propagation.of(network, alpha, affinity, sigma) for network in (target, source) if network is not None]
    return minimize_J(Ps, k, beta, max_iter, tol, solver, random_state)


def minimize_J(
    Ps: list[Propagation], k: int, beta: float, max_iter: int, tol: float, solver: str, random_state: int | None
) -> Factors:
    """`factorize`, given [P_t, P_s] or [P_t]."""
    sizes = [P.n for P in Ps]
    if not isinstance(k, Integral) or not 1 <= k <= min(sizes):
        raise ValueError(f"k must be a whole number from 1 to the smaller network's {min(sizes):,} nodes, not {k!r}.")
    if solver not in SOLVERS:
        raise ValueError(f"solver must be one of {list(SOLVERS)}, not {solver!r}.")
    if not beta >= 0 or max_iter < 1:
        raise ValueError("beta must be zero or more, and max_iter at least 1.")
    rules, seed = SOLVERS[solver], np.random.default_rng(random_state).integers(2**32)
    sides, A = rules.start(Ps, k, beta, seed, precision(max(sizes) * k))
    gains: list[float] = []
    for _ in range(max_iter):
        new_sides = [rules.update(side, A) for side in sides]
        new_A = rules.update_A(A, new_sides, beta)
        new_gain = gain(new_sides, new_A, beta)
        progress = new_gain - gains[-1] if gains and solver == "projected" else np.inf
        # A step that cannot raise J in exact arithmetic may do so by rounding: that is the end.
        if progress < 0:
            break
        sides, A = new_sides, new_A
        gains.append(new_gain)
        if progress < tol * new_gain:
            break
    else:
        if solver == "projected" and tol > 0:
            warnings.warn(f"J was still falling after {max_iter} iterations.", ConvergenceWarning, stacklevel=3)
    F_s, R_s = (sides[1].F, sides[1].R) if len(sides) > 1 else (None, None)
    return Factors(sides[0].F, sides[0].R, F_s, R_s, A, int(k), len(gains), np.array(gains), Ps)


def gain(sides: list[Side], A: np.ndarray, beta: float) -> float:
    """‖P_s‖² + ‖P_t‖² − J, from k × k products alone: each side gives 2 ⟨FᵀPR, A⟩ − ⟨FᵀF A RᵀR, A⟩."""
    return float(sum(np.vdot(2 * s.FPR - s.FF @ A @ s.RR, A) for s in sides) - beta * np.vdot(A, A))


def lower_bound(target: Network, *, source: Network | None = None, k: int = 30, alpha: float = 0.9) -> float:
    """The J that no rank-k factorisation can beat: the squares of all but P's k largest eigenvalues.

    This is the Eckart–Young theorem. It needs every eigenvalue, so it is for networks small enough to be dense.
    """
    networks = [target] if source is None else [target, source]
    return float(sum(np.sum(Propagation.of(network, alpha).eigenvalues[k:] ** 2) for network in networks))
