"""tlnet: classify the nodes of a network from a few known labels."""

import time
from importlib import import_module
from typing import Any

__version__ = "0.2.0"
_IMPORTED_AT = time.time()  # source that is newer than this may not be the code that runs

# Each name is imported on first use, so that a command or a small script pays only for what it touches.
_HOMES = {
    "Network": "network",
    "read_network": "io",
    "from_affiliations": "io",
    "snowball": "io",
    "Propagation": "structure.propagation",
    "factorize": "structure.factorization",
    "compare": "evaluation",
    "summarize": "evaluation",
    "paper_table": "evaluation",
    "PerClassSplits": "evaluation",
    "NetworkCV": "evaluation",
    "RandomSplits": "evaluation",
    "LabelSpreading": "classifiers.label_spreading",
    "ICA": "classifiers.ica",
    "PICA": "classifiers.pica",
    "TrICA": "classifiers.trica",
    "WvRN": "classifiers.wvrn",
    "SCRN": "classifiers.scrn",
    "EdgeCluster": "classifiers.edge_cluster",
    "suggest": "auto.suggest",
    "Prior": "classifiers.baselines",
    "Random": "classifiers.baselines",
    "AutoClassifier": "auto.model",
}
_PACKAGES = ("memo", "io", "datasets", "structure", "evaluation", "review", "classifiers", "plots", "report")
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"tlnet.{_HOMES[name]}"), name)
    if name in _PACKAGES:
        return import_module(f"tlnet.{name}")
    raise AttributeError(f"module 'tlnet' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_HOMES, *_PACKAGES, "__version__"]
