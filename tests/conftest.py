import os

import matplotlib
import numpy as np
import pytest
from hypothesis import settings

import tlnet

matplotlib.use("Agg")
settings.register_profile("tlnet", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("tlnet")


@pytest.fixture(scope="session")
def real():
    """`load`, for tests that need the real networks and must never download them."""
    if not os.environ.get("TLNET_DATA"):
        pytest.skip("TLNET_DATA is not set.")
    return tlnet.datasets.load


@pytest.fixture(scope="session")
def random_network():
    """A small weighted network with features, in which the last two nodes are isolated."""

    def make(seed=0, n=30, multilabel=False, features=True):
        rng = np.random.default_rng(seed)
        W = np.triu(rng.uniform(0.5, 3, (n, n)) * (rng.random((n, n)) < 4 / n), 1)
        W[:, -2:] = 0
        labels = np.eye(3, dtype=bool)[np.arange(n) % 3]
        labels = labels | (rng.random((n, 3)) < 0.3) if multilabel else labels.argmax(axis=1)
        return tlnet.Network(W + W.T, labels, rng.poisson(0.4, (n, 8)) if features else None)

    return make


@pytest.fixture(scope="session")
def dense_P():
    def invert(W, alpha):
        scale = np.array([d**-0.5 if d else 0 for d in W.sum(axis=1)])
        return np.linalg.inv(np.eye(len(W)) - alpha * scale[:, None] * W * scale)

    return invert
