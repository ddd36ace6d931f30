"""Generated networks on which one simple method is close to the best possible, and a blend can lose its way."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

from tlnet import Network
from tlnet.datasets import generate


def random_links(n, rng):
    return sparse.coo_array((np.ones(3 * n), rng.integers(n, size=(2, 3 * n))), shape=(n, n))


def quantiles(x, k):
    return np.searchsorted(np.quantile(x, np.arange(1, k) / k), x)


def regions(points, k, rng):
    """The nearest of k random centres."""
    return np.square(points[:, None] - rng.random((k, 2))).sum(axis=2).argmin(axis=1)


def roads(rng, n=20_000, n_noise=0):
    """Points in a square, each linked to its five nearest, in six regions."""
    points, noise = rng.random((n, 2)), rng.normal(size=(n, n_noise)) if n_noise else None
    return Network(kneighbors_graph(points, 5), regions(points, 6, rng), noise)


def grid(rng, side=100):
    line, points = sparse.eye_array(side, k=1), np.indices((side, side)).reshape(2, -1).T / side
    return Network(sparse.kronsum(line, line), regions(points, 4, rng))


def path(rng, n=20_000, k=2):
    return Network(sparse.eye_array(n, k=1), np.arange(n) * k // n)


def communities(rng, **options):
    return generate(1500, 4500, 6, homophily=0.85, random_state=int(rng.integers(10**6)), **options)


def one_column(rng, n=2000, k=2, flag=False, noise_flags=False):
    """The class is a quantile of one column, or with `flag` the column itself. Fifty others and the links are noise."""
    x, noise = rng.normal(size=n), rng.normal(size=(n, 50))
    labels = quantiles(x, k)
    X = np.column_stack([labels if flag else x, noise > 0.5 if noise_flags else noise])
    return Network(random_links(n, rng), labels, X)


def money(rng, n=2000, k=3):
    """Eight log-normal columns; the class is a quantile of a noisy sum of their logarithms."""
    Z = rng.normal(size=(n, 8))
    labels = quantiles(Z @ rng.normal(size=8) + 0.7 * rng.normal(size=n), k)
    return Network(random_links(n, rng), labels, np.exp(5 + 2 * Z))


def embeddings(rng, n=3000, d=768, signal=0.12):
    """Five classes, which differ in none of the 30 largest directions."""
    labels, Z = rng.integers(5, size=n), rng.normal(size=(n, d))
    Z[:, :30] *= 10
    Z[:, 30:] += signal * rng.normal(size=(5, d - 30))[labels]
    return Network(random_links(n, rng), labels, Z @ np.linalg.qr(rng.normal(size=(d, d)))[0])


def payments(rng, n=2000):
    """Payers mostly send and payees mostly receive. Without the arcs' direction their degrees are alike."""
    payer = rng.random(n) < 0.5
    ends = [rng.choice(n, 4 * n, p=w / w.sum()) for w in (np.where(payer, 0.85, 0.15), np.where(payer, 0.15, 0.85))]
    return Network(sparse.coo_array((np.ones(4 * n), ends), shape=(n, n)), payer.astype(int), directed=True)


# By name: a function of a random generator, and the number of labels to show.
CASES = {
    "roads": (roads, 40),
    "roads, ten noise columns": (partial(roads, n_noise=10), 40),
    "grid": (grid, 20),
    "path": (path, 10),
    "path, five classes": (partial(path, k=5), 10),
    "communities": (communities, 24),
    "communities, noise words": (partial(communities, n_features=300, topical=0), 24),
    "one column": (one_column, 30),
    "one column, four classes": (partial(one_column, k=4), 300),
    "one flag among measurements": (partial(one_column, flag=True), 60),
    "one flag among flags": (partial(one_column, flag=True, noise_flags=True), 60),
    "money": (money, 100),
    "money, few labels": (money, 25),
    "embeddings": (embeddings, 300),
    "embeddings, few labels": (partial(embeddings, signal=0.2), 100),
    "embeddings, many labels": (partial(embeddings, signal=0.06), 1500),
    "payments": (payments, 40),
}
