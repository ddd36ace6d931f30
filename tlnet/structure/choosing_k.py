"""The paper's way to choose the number k of latent features (III-B2): the quality score Q."""

from collections.abc import Sequence

import numpy as np

from tlnet.network import Network

K_GRID = (2, 10, 20, 30, 50, 70, 90, 110, 130, 150)


def quality(F_t: np.ndarray, target: Network) -> float:
    """Q of Eq. (35): Σ_c (1 / N_c) Σ_{i, j in class c} (F_t F_tᵀ)_ij, over the known nodes.

    The inner sum is the squared length of the sum of the class's rows, so Eq. (34) is never formed.
    """
    known = target.known.to_numpy()
    Y = target.indicator[known].astype(float)
    return float((np.square(Y.T @ F_t[known]).sum(axis=1) / np.maximum(Y.sum(axis=0), 1)).sum())


def paper_rule(Q: Sequence[float]) -> int:
    """The position of the highest interior local maximum of Q, or of the largest Q if there is none.

    Examples
    --------
    >>> paper_rule([9, 4, 5, 3]), paper_rule([9, 5, 4, 3])
    (2, 0)
    """
    peaks = [i for i in range(1, len(Q) - 1) if Q[i - 1] < Q[i] >= Q[i + 1]]
    return max(peaks or range(len(Q)), key=lambda i: Q[i])
