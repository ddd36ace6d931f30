"""Node features on one scale, whatever units they came in."""

from typing import Any

import numpy as np
from scipy import sparse

from tlnet.network import Network

MAX_Z_SCORE = 5


def unit_rows(X: Any, power: float = 1.0) -> Any:
    """X with each row divided by its length, or by a power of it. A row of zeros stays so."""
    squares = X.power(2).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)
    scale = np.where(squares > 1e-14, squares, np.inf) ** (-power / 2)
    return sparse.diags_array(scale, format="csr") @ X if sparse.issparse(X) else X * scale[:, None]


def scale_features(X: sparse.csr_array, idf: bool = True) -> sparse.csr_array:
    """Features on one scale, whatever their units.

    A column that most nodes fill, with more than one value, is a measurement and becomes a z-score. The other
    columns are counts: they are damped by a logarithm, weighted by rarity if `idf`, and scaled to unit rows.
    Each kind then weighs as much as its share of the entries.
    """
    (n, d), columns = X.shape, X.indices
    filled, low, high = np.bincount(columns, minlength=d), np.full(d, np.inf), np.full(d, -np.inf)
    np.minimum.at(low, columns, X.data)
    np.maximum.at(high, columns, X.data)
    measured = (filled > n / 2) & (high > low)
    # A column with one value, whatever that is, says yes or no.
    data = np.where((high == low)[columns], np.log(2), np.sign(X.data) * np.log1p(np.abs(X.data)))
    rarity = 1 + np.log((1 + n) / (1 + filled)) if idf else 1
    scaled = unit_rows(sparse.csr_array((data * (rarity * ~measured)[columns], columns, X.indptr), X.shape))
    if measured.any():
        share, Z = filled[measured].sum() / filled.sum(), X[:, measured].toarray()
        Z = np.clip((Z - Z.mean(axis=0)) / Z.std(axis=0), -MAX_Z_SCORE, MAX_Z_SCORE)
        place = sparse.eye_array(d, format="csr")[measured]
        scaled = np.sqrt(1 - share) * scaled + sparse.csr_array(Z * np.sqrt(share / Z.shape[1])) @ place
    return scaled.astype(np.float32)


def scaled_features(network: Network) -> sparse.csr_array | None:
    """The network's features by `scale_features` without `idf`, computed once for all splits; or None."""
    X = network.features
    return None if X is None else network.memo.get("scaled features", lambda: scale_features(X, idf=False))
