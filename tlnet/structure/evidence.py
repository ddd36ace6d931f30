"""Our way to choose k and the weight of F: how much likelier each choice makes the known labels."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.linalg import solve_triangular
from scipy.special import logsumexp, softmax

from tlnet.network import Network

# The weights that F may get, and their chances before any label is seen: most likely F is of no use.
WEIGHTS = np.array([0.0, 0.25, 0.5, 1.0])
PRIOR = np.array([0.85, 0.05, 0.05, 0.05])
NOISE = 0.3
MAX_WITNESSES = 400
N_TOPICS = 16


def weightings(F: np.ndarray, X: sparse.csr_array | None, n_classes: int) -> list[np.ndarray]:
    """Two ways to weight F's columns, both free of labels and with rows about one long.

    The first treats every factor alike. The second lets factors whose nodes have similar features share
    their weight, so that a label in one community also speaks for the communities that resemble it.
    """
    candidates = [F]
    if X is not None:
        sizes = F.sum(axis=0, dtype=float)
        content = ((X.T @ F).T - np.outer(sizes, X.mean(axis=0))) / (sizes[:, None] + 1)
        # F @ content is every node's community content. Its main directions need only k × k algebra.
        values, vectors = np.linalg.eigh(content @ content.T)
        root = vectors * np.sqrt(np.maximum(values, 0))
        main = np.linalg.eigh(root.T @ (F.T @ F) @ root)[1][:, -max(N_TOPICS, n_classes) :]
        candidates.append(F @ (root @ main).astype(F.dtype))
    for i, S in enumerate(candidates):
        # Halfway to unit length: a node that belongs to no community keeps a short row.
        lengths = np.sqrt(np.einsum("ij,ij->i", S, S))[:, None]
        candidates[i] = S / ((lengths + lengths.mean()) / 2 + 1e-12)
    return candidates


def log_evidence(target: Network, X: sparse.csr_array | None, candidates: Sequence[np.ndarray]) -> np.ndarray:
    """How much likelier the known labels are with each candidate S at each of `WEIGHTS` than without it.

    The labels are modelled as a linear function of the features and of w S, with Gaussian coefficients and
    noise, so that their covariance is proportional to X Xᵀ + w² S Sᵀ + NOISE · I plus a constant. Averaging
    over the coefficients charges for complexity, which is why no labels need holding out.
    Returns the log Bayes factors, (candidates, weights).
    """
    known = np.flatnonzero(target.known)
    known = known[np.linspace(0, len(known) - 1, min(len(known), MAX_WITNESSES)).astype(int)]
    Y = target.indicator[known] - target.indicator[known].mean(axis=0)
    outputs = np.count_nonzero(Y.any(axis=0)) - (not target.multilabel)
    evidence = np.zeros((len(candidates), len(WEIGHTS)))
    if outputs < 1:
        return evidence
    covariance = NOISE * np.eye(len(known)) + 10 + (0 if X is None else (X[known].astype(float) @ X[known].T).toarray())
    whiten = solve_triangular(np.linalg.cholesky(covariance), np.eye(len(known)), lower=True)
    Y = whiten @ Y
    for row, candidate in zip(evidence, candidates, strict=True):
        # S adds a term of low rank, so one small eigenproblem serves every weight (Woodbury's identity).
        S = whiten @ candidate[known]
        values, vectors = np.linalg.eigh(S.T @ S)
        growth = 1 + np.outer(WEIGHTS**2, values)
        explained = (WEIGHTS[:, None] ** 2 / growth) @ np.square(vectors.T @ (S.T @ Y)).sum(axis=1)
        misfit = (len(known) - 1) * np.log1p(-explained / np.square(Y).sum())
        row[:] = -outputs / 2 * (misfit + np.log(growth).sum(axis=1))
    return evidence


def best_supported(evidence: np.ndarray) -> tuple[int, float]:
    """The candidate with the most evidence, and the posterior mean of the weight.

    The weight's posterior averages over all candidates, so that the luckiest of many does not inflate it.
    """
    best = int(logsumexp(evidence[:, 1:], axis=1).argmax())
    return best, float(softmax(logsumexp(evidence, axis=0) + np.log(PRIOR)) @ WEIGHTS)
