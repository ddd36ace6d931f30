"""The paper's way to minimise J of Eq. (14): multiplicative rules from a random start."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tlnet.structure.propagation import Propagation
from tlnet.structure.rows import normalized

# An entry that reached zero could never grow again, and would divide by zero.
FLOOR = 1e-12


@dataclass(frozen=True)
class Side:
    """One network's P and factors, with the k × k products FᵀF, RᵀR and FᵀPR that J and A depend on."""

    P: Propagation
    F: np.ndarray
    R: np.ndarray
    FF: np.ndarray
    RR: np.ndarray
    FPR: np.ndarray

    @classmethod
    def of(cls, P: Propagation, F: np.ndarray, R: np.ndarray, PF: np.ndarray) -> "Side":
        return cls(P, F, R, *((X.T @ Y).astype(float) for X, Y in ((F, F), (R, R), (PF, R))))


class PaperRules:
    """The rules, which treat the target and the source alike. `*` and `/` go entry by entry."""

    def update(self, side: Side, A: np.ndarray) -> Side:
        """Rules (29) and (30) for the source, or (31) and (32) for the target.

        P is symmetric, so the paper's Pᵀ is P. Normalising the rows keeps the constraints of Eq. (14).
        """
        P, F, R, A = side.P, side.F, side.R, A.astype(side.F.dtype)
        PRA = P @ R @ A.T
        F = _constrained(F * PRA / (F @ (F.T @ PRA) + FLOOR**2))  # (29), (31)
        PF = P @ F
        PFA = PF @ A
        R = _constrained(R * PFA / (R @ (R.T @ PFA) + FLOOR**2))  # (30), (32)
        return Side.of(P, F, R, PF)

    def update_A(self, A: np.ndarray, sides: list[Side], beta: float) -> np.ndarray:
        """Rule (26), whose sums run over the two networks."""
        A = A * sum(s.FPR for s in sides) / (sum(s.FF @ A @ s.RR for s in sides) + beta * A)
        return np.maximum(A, FLOOR)

    def start(self, Ps: list[Propagation], k: int, beta: float, seed: Any, dtype: Any) -> tuple[list[Side], np.ndarray]:
        """Random factors. Each network draws from the same seed, so that their order does not matter."""
        sides = []
        for P in Ps:
            F, R = map(normalized, np.random.default_rng(seed).random((2, P.n, k)).astype(dtype))
            sides.append(Side.of(P, F, R, P @ F))
        return sides, np.random.default_rng(seed).random((k, k))


def _constrained(X: np.ndarray) -> np.ndarray:
    return normalized(np.maximum(X, FLOOR, out=X))
