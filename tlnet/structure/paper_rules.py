"""The paper's way to minimise J of Eq. (14): multiplicative rules from a random start."""

from dataclasses import dataclass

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


def step(sides: list[Side], A: np.ndarray, beta: float) -> tuple[list[Side], np.ndarray]:
    """One iteration of rules (29)–(32) and (26), on the target and the source alike. `*` and `/` go entry by entry.

    P is symmetric, so the paper's Pᵀ is P. Normalising the rows keeps the constraints of Eq. (14).
    """
    updated = []
    for side in sides:
        P, F, R = side.P, side.F, side.R
        PRA = P @ R @ A.T.astype(F.dtype)
        F = _constrained(F * PRA / (F @ (F.T @ PRA) + FLOOR**2))  # (29) for the source, (31) for the target
        PF = P @ F
        PFA = PF @ A.astype(F.dtype)
        R = _constrained(R * PFA / (R @ (R.T @ PFA) + FLOOR**2))  # (30) for the source, (32) for the target
        updated.append(Side.of(P, F, R, PF))
    A = A * sum(s.FPR for s in updated) / (sum(s.FF @ A @ s.RR for s in updated) + beta * A)  # (26)
    return updated, np.maximum(A, FLOOR)


def start(Ps: list[Propagation], k: int, beta: float, seed: int, dtype: type) -> tuple[list[Side], np.ndarray]:
    """Random factors. Each network draws from the same seed, so that their order does not matter."""
    sides = []
    for P in Ps:
        F, R = map(normalized, np.random.default_rng(seed).random((2, P.n, k)).astype(dtype))
        sides.append(Side.of(P, F, R, P @ F))
    return sides, np.random.default_rng(seed).random((k, k))


def _constrained(X: np.ndarray) -> np.ndarray:
    return normalized(np.maximum(X, FLOOR, out=X))
