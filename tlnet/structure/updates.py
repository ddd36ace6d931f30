"""The start and the update rules of the two solvers of Eq. (14).

With the other factors fixed, J is quadratic in F:  J = ⟨F H, F⟩ − 2 ⟨G, F⟩ + constant,
where G = P R Aᵀ and H = A RᵀR Aᵀ. For R the same holds with G = P F A and H = Aᵀ FᵀF A.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from tlnet.structure.propagation import Propagation

ROW_STEPS, A_STEPS = 3, 4
CANDIDATES_PER_SEED, HARMLESS_OVERLAP = 3, 0.3


@dataclass(frozen=True)
class Side:
    """One network's factors, with the k × k products FᵀF, RᵀR and FᵀPR that J and A depend on."""

    P: Propagation
    F: np.ndarray
    R: np.ndarray
    FF: np.ndarray
    RR: np.ndarray
    FPR: np.ndarray

    @classmethod
    def at(cls, P: Propagation, F: np.ndarray, R: np.ndarray) -> "Side":
        return cls(P, F, R, _inner(F, F), _inner(R, R), _inner(P @ F, R))

    def updated(self, A: np.ndarray, rules: "PaperRules | ProjectedGradient") -> "Side":
        """A step in F, then one in R. P is symmetric, so Pᵀ F is P F."""
        thin = A.astype(self.F.dtype)
        F = rules.update(self.F, (self.P @ self.R) @ thin.T, A @ self.RR @ A.T)
        PF, FF = self.P @ F, _inner(F, F)
        R = rules.update(self.R, PF @ thin, A.T @ FF @ A)
        return Side(self.P, F, R, FF, _inner(R, R), _inner(PF, R))


def _inner(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    return (X.T @ Y).astype(np.float64)


def _curvature(A: np.ndarray, sides: list[Side], beta: float) -> np.ndarray:
    """Σ FᵀF A RᵀR + β A. Half of J's gradient in A, Eq. (16), is this less Σ FᵀPR."""
    return sum(side.FF @ A @ side.RR for side in sides) + beta * A


def _unit_rows(X: np.ndarray) -> np.ndarray:
    X /= (X @ np.ones(X.shape[1], X.dtype))[:, None]
    return X


class PaperRules:
    """Rules (26) and (29)–(32) from a random start, with rows normalised after each update."""

    descends = False
    # An entry that reached zero could never grow again, and would divide by zero.
    floor = 1e-12

    def start(self, P: Propagation, k: int, rng: np.random.Generator, dtype: Any) -> list[np.ndarray]:
        return [_unit_rows(rng.random((P.n, k)).astype(dtype)) for _ in "FR"]

    def start_A(self, sides: list[Side], beta: float, rng: np.random.Generator) -> np.ndarray:
        return rng.random(sides[0].FF.shape)

    def update(self, F: np.ndarray, G: np.ndarray, H: np.ndarray) -> np.ndarray:
        """Rules (29)–(32): F ← F ∘ G / (F Fᵀ G)."""
        G /= F @ (F.T @ G) + self.floor**2
        G *= F
        return _unit_rows(np.maximum(G, self.floor, out=G))

    def update_A(self, A: np.ndarray, sides: list[Side], beta: float) -> np.ndarray:
        """Rule (26)."""
        return np.maximum(A * sum(side.FPR for side in sides) / _curvature(A, sides, beta), self.floor)


class ProjectedGradient:
    """Gradient steps, projected back onto the constraints, from communities grown around seed nodes.

    For any positive v, a symmetric non-negative H is at most the diagonal matrix of (H v) / v: this is the
    paper's Lemma 1. With those entries as inverse step sizes, each step minimises an upper bound that
    touches J, so J cannot rise. The choices of v below only even out the scales of the factors.
    """

    descends = True

    def start(self, P: Propagation, k: int, rng: np.random.Generator, dtype: Any) -> list[np.ndarray]:
        F = _communities(P, k, rng, dtype)
        return [F, F]

    def start_A(self, sides: list[Side], beta: float, rng: np.random.Generator) -> np.ndarray:
        return self.update_A(np.zeros_like(sides[0].FF), sides, beta)

    def update(self, F: np.ndarray, G: np.ndarray, H: np.ndarray) -> np.ndarray:
        diagonal = np.maximum(H.diagonal(), 0.1 * np.median(H.diagonal()) + 1e-12)
        v = diagonal**-0.5
        bound = np.maximum(H @ v / v, diagonal)
        F = F.copy()
        _descend_rows(F, G, H.astype(F.dtype), (1 / bound).astype(F.dtype), ROW_STEPS)
        return F

    def update_A(self, A: np.ndarray, sides: list[Side], beta: float) -> np.ndarray:
        pull = sum(side.FPR for side in sides)
        unit = (sum(np.outer(side.FF.diagonal(), side.RR.diagonal()) for side in sides) + beta + 1e-12) ** -0.5
        V = A + 0.1 * unit
        bound = _curvature(V, sides, beta) / V + 1e-20
        for _ in range(A_STEPS):
            A = np.maximum(A + (pull - _curvature(A, sides, beta)) / bound, 0)
        return A


SOLVERS: dict[str, PaperRules | ProjectedGradient] = {"projected": ProjectedGradient(), "paper": PaperRules()}


def _communities(P: Propagation, k: int, rng: np.random.Generator, dtype: Any) -> np.ndarray:
    """A first F: each node joins the seed that reaches it most strongly, largest community first.

    Seeds are random nodes, less those that spread much as an earlier seed does. If there are nodes that no
    seed reaches, they take the last column, since their rows must sum to one as well.
    """
    chance = np.where(np.diff(P.L.indptr) > 0, 1, 1e-9)
    candidates = rng.choice(P.n, min(P.n, CANDIDATES_PER_SEED * k), replace=False, p=chance / chance.sum())
    spread = np.zeros((P.n, len(candidates)), dtype)
    spread[candidates, range(len(candidates))] = 1
    spread = P @ (P @ spread)
    spread /= np.sqrt(np.einsum("ij,ij->j", spread, spread))
    overlap, closest, seeds = spread.T @ spread, np.full(len(candidates), HARMLESS_OVERLAP), []
    for _ in range(k):
        seeds.append(closest.argmin())
        closest = np.maximum(closest, overlap[seeds[-1]])
        closest[seeds[-1]] = np.inf
    reach = spread.take(seeds, axis=1)
    if k > 1 and not reach.any(axis=1).all():
        reach = reach[:, :-1]
    joined = np.where(reach.any(axis=1), reach.argmax(axis=1), k - 1)
    sizes = np.bincount(joined, minlength=k)
    sizes[reach.shape[1] :] = -1
    return np.eye(k, dtype=dtype)[np.argsort(np.argsort(-sizes, kind="stable"))[joined]]


@njit(cache=True, nogil=True, fastmath=True)
def _descend_rows(F: np.ndarray, G: np.ndarray, H: np.ndarray, step: np.ndarray, n_steps: int) -> None:
    """Projected gradient steps on each row f of F, for f H fᵀ − 2 g fᵀ with f ≥ 0 and Σ f = 1."""
    k = F.shape[1]
    zero, one = F.dtype.type(0), F.dtype.type(1)
    y = np.empty(k, F.dtype)
    for i in range(len(F)):
        f, g = F[i], G[i]
        for _ in range(n_steps):
            for c in range(k):
                y[c] = g[c]
            for j in range(k):
                if f[j] > 0:
                    weight, h = f[j], H[j]
                    for c in range(k):
                        y[c] -= weight * h[c]
            # Michelot's method finds the shift τ at which max(0, y − τ step) sums to one. It rises to it from
            # any shift below, such as the one that is right if the same entries stay positive.
            total, steps = zero, zero
            for c in range(k):
                y[c] = f[c] + step[c] * y[c]
                total += y[c] if f[c] > 0 else zero
                steps += step[c] if f[c] > 0 else zero
            tau = (total - one) / steps
            while True:
                total, steps = zero, zero
                for c in range(k):
                    active = y[c] > tau * step[c]
                    total += y[c] if active else zero
                    steps += step[c] if active else zero
                if (total - one) / steps <= tau:
                    break
                tau = (total - one) / steps
            total = zero
            for c in range(k):
                f[c] = max(y[c] - tau * step[c], zero)
                total += f[c]
            total = one / total
            for c in range(k):
                f[c] *= total
