"""Node features on one scale, whatever units they came in."""

import numpy as np
from scipy import sparse

from tlnet.network import Network


def scaled_features(network: Network) -> sparse.csr_array | None:
    """The features with rows about one long, computed once for all splits; None if there are none.

    Columns that are mostly zero or only 0/1 are counts, such as words: a long text says no more than a short
    one, so their rows are scaled to length one. The others are measurements, and are standardised.
    """

    def scale() -> sparse.csr_array | None:
        X = network.features
        if X is None:
            return None
        n, d = X.shape
        filled, not_one = (
            np.bincount(X.indices, minlength=d),
            np.bincount(X.indices[X.data != 1], minlength=d),
        )
        measured = (filled > n / 2) & (not_one > 0)
        if not measured.any():
            return unit_rows(X)
        values = X[:, measured].toarray()
        values = (values - values.mean(axis=0)) / np.where(
            np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf
        )
        return sparse.hstack([unit_rows(X[:, ~measured]), values / np.sqrt(measured.sum())], format="csr")

    return network.memo.get("scaled features", scale)


def unit_rows(X: sparse.csr_array) -> sparse.csr_array:
    """Each row scaled to length one; a row of zeros stays as it is."""
    lengths = np.repeat(np.sqrt(X.power(2).sum(axis=1)), np.diff(X.indptr))
    return sparse.csr_array((X.data / lengths, X.indices.copy(), X.indptr.copy()), shape=X.shape)
