"""Node features on one scale, whatever units they came in. No other place in tlnet scales them."""

from typing import Any

import numpy as np
from scipy import sparse

from tlnet.memo import once
from tlnet.network import Network

# How many mostly zero columns make a vocabulary: if they hold small counts, and whatever they hold.
FEW_WORDS, MAX_AMOUNTS = 12, 100
# A measurement is cut off this many times as far from its median as its 95th percentile of distance.
REACH = 2.5


def unit_rows(X: Any, power: float = 1.0) -> Any:
    """X with each row divided by its length, or by a power of it. A row of zeros stays so."""
    squares = X.power(2).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)
    scale = np.where(squares > 1e-14, squares, np.inf) ** (-power / 2)
    return sparse.diags_array(scale, format="csr") @ X if sparse.issparse(X) else X * scale[:, None]


@once
def scaled_features(network: Network, idf: bool = False) -> sparse.csr_array | None:
    """The network's features by `scale_features`, or None if it has none."""
    return None if network.features is None else scale_features(network.features, idf)


def scale_features(X: sparse.csr_array, idf: bool = True) -> sparse.csr_array:
    """Features in rows about one long.

    `measurements` become robust z-scores. The other columns mark or count words and categories: they are damped
    by a logarithm, weighted by rarity if `idf`, and scaled to unit rows. Each of the two kinds then weighs as
    much as its share of the entries.

    Examples
    --------
    >>> spending = sparse.csr_array([[0], [0], [0], [100], [9000]])
    >>> scale_features(spending).toarray().ravel().argsort(kind="stable").tolist()
    [0, 1, 2, 3, 4]
    """
    X = sparse.csr_array(X, dtype=float)
    (n, d), columns, (filled, varies) = X.shape, X.indices, _profile(X)
    measured = _measured(X, filled, varies)
    # A column with one value, whatever that is, says yes or no.
    data = np.where(varies[columns], np.sign(X.data) * np.log1p(np.abs(X.data)), np.log(2))
    rarity = 1 + np.log((1 + n) / (1 + filled)) if idf else 1
    scaled = unit_rows(sparse.csr_array((data * (rarity * ~measured)[columns], columns, X.indptr), X.shape))
    if measured.any():
        Z = np.column_stack([_z_scores(column) for column in X[:, measured].toarray(order="F").T])
        # A zero in a measurement is an entry too.
        share = Z.size / (Z.size + filled[~measured].sum())
        place = sparse.eye_array(d, format="csr")[measured]
        scaled = np.sqrt(1 - share) * scaled + sparse.csr_array(Z * np.sqrt(share / Z.shape[1])) @ place
    return scaled.astype(np.float32)


def measurements(X: sparse.csr_array) -> np.ndarray:
    """Which columns measure something, such as an age or an amount spent, and do not mark or count a word.

    Their non-zero values vary. Mostly zero columns may form a vocabulary, of small counts or of weights such as
    TF-IDF. Beside one, such a column is a measurement only if its values are of another order of size.
    """
    return _measured(X, *_profile(X))


def _measured(X: sparse.csr_array, filled: np.ndarray, varies: np.ndarray) -> np.ndarray:
    if not varies.any():
        return varies
    n, d = X.shape
    rare, ones = (filled > 0) & (filled <= n / 2), np.bincount(X.indices[X.data == 1], minlength=d)
    if (rare & (ones >= filled / 2)).sum() < FEW_WORDS and (rare & varies).sum() <= MAX_AMOUNTS:
        return varies
    size = np.bincount(X.indices, np.log10(np.abs(X.data) + 1e-300), d) / np.maximum(filled, 1)
    stands_out = rare & varies & (np.abs(size - np.median(size[rare])) > 1)
    return (varies & ~rare) | (stands_out & (stands_out.sum() <= MAX_AMOUNTS))


def _profile(X: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each column's number of non-zero values, and whether these differ."""
    some = np.zeros(X.shape[1])
    some[X.indices] = X.data
    filled, unusual = (np.bincount(c, minlength=len(some)) for c in (X.indices, X.indices[X.data != some[X.indices]]))
    return filled, unusual > 0


def _z_scores(x: np.ndarray) -> np.ndarray:
    """A measurement with mean 0 and spread 1: on a log scale if it has a long tail, and with outliers drawn in."""
    low, middle, high = np.quantile(x[x != 0], [0.1, 0.5, 0.9])
    long_tail = high > 3 * max(low, 0) and high - middle > 1.5 * (middle - low)
    if long_tail or high > 30 * low > 0:
        # arcsinh is a logarithm that lets zeros and negative numbers through. It bends well under the small values.
        x = np.arcsinh(10 * x / np.quantile(np.abs(x[x != 0]), 0.02))
    centre = np.median(x)
    distance = np.abs(x - centre)
    reach = REACH * np.quantile(distance[distance > 0], 0.95, method="lower")
    x = np.clip(x - centre, -reach, reach) / reach
    return (x - x.mean()) / x.std()
