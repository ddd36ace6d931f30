"""The catalog of real networks, and seeded generators."""

from tlnet.datasets.by_name import resolve
from tlnet.datasets.download import DataUnavailable, catalog, fetch
from tlnet.datasets.real import load, public_splits
from tlnet.datasets.synthetic import BUILT_IN, generate, random_graph_like

__all__ = [
    "BUILT_IN",
    "DataUnavailable",
    "catalog",
    "fetch",
    "generate",
    "load",
    "public_splits",
    "random_graph_like",
    "resolve",
]
