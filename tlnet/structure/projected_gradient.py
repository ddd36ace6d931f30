"""Our way to minimise J of Eq. (14): gradient steps, projected back onto the constraints, that cannot raise J.

With the other factors fixed, J is quadratic in F:  J = ⟨F H, F⟩ − 2 ⟨G, F⟩ + constant,
where G = P R Aᵀ and H = A RᵀR Aᵀ. For R the same holds with G = P F A and H = Aᵀ FᵀF A.

For any positive v, a symmetric non-negative H is at most the diagonal matrix of (H v) / v: this is the paper's
Lemma 1. With those entries as inverse step sizes, each step minimises an upper bound that touches J. The choices
of v below only even out the scales of the factors.
"""

from typing import Any

import numpy as np

from tlnet.structure.compiled import compiled
from tlnet.structure.propagation import Propagation
from tlnet.structure.updates import Side

ROW_STEPS, A_STEPS = 3, 4
CANDIDATES_PER_SEED, HARMLESS_OVERLAP = 3, 0.3


class ProjectedGradient:
    """The same three steps as `PaperRules`."""

    def update(self, side: Side, A: np.ndarray) -> Side:
        P, thin = side.P, A.astype(side.F.dtype)
        F = _descend(side.F, P @ side.R @ thin.T, A @ side.RR @ A.T)
        PF = P @ F
        R = _descend(side.R, PF @ thin, A.T @ (F.T @ F) @ A)
        return Side.of(P, F, R, PF)

    def update_A(self, A: np.ndarray, sides: list[Side], beta: float) -> np.ndarray:
        def curvature(A: np.ndarray) -> np.ndarray:
            """Half of J's gradient in A, Eq. (16), is this less Σ FᵀPR."""
            return sum(side.FF @ A @ side.RR for side in sides) + beta * A

        unit = (sum(np.outer(side.FF.diagonal(), side.RR.diagonal()) for side in sides) + beta + 1e-12) ** -0.5
        V = A + 0.1 * unit
        bound = curvature(V) / V + 1e-20
        for _ in range(A_STEPS):
            A = np.maximum(A + (sum(side.FPR for side in sides) - curvature(A)) / bound, 0)
        return A

    def start(self, Ps: list[Propagation], k: int, beta: float, seed: Any, dtype: Any) -> tuple[list[Side], np.ndarray]:
        """F and R are communities grown around seed nodes."""
        Fs = [_communities(P, k, np.random.default_rng(seed), dtype) for P in Ps]
        sides = [Side.of(P, F, F, P @ F) for P, F in zip(Ps, Fs, strict=True)]
        return sides, self.update_A(np.zeros((k, k)), sides, beta)


def _descend(F: np.ndarray, G: np.ndarray, H: np.ndarray) -> np.ndarray:
    diagonal = np.maximum(H.diagonal(), 0.1 * np.median(H.diagonal()) + 1e-12)
    v = diagonal**-0.5
    bound = np.maximum(H @ v / v, diagonal)
    F = F.copy()
    _descend_rows(F, G, H.astype(F.dtype), (1 / bound).astype(F.dtype), ROW_STEPS)
    return F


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


@compiled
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
