"""The three tables of `AutoClassifier.explain(node)`: the views, known nodes and features that spoke for a class."""

import numpy as np
import pandas as pd

from tlnet.auto.descriptions import propagated
from tlnet.auto.folds import Folds
from tlnet.auto.learners import Regression
from tlnet.network import Network
from tlnet.structure.scaling import scaled_features

N_ROWS = 10


def view_table(terms: pd.DataFrame, chosen: int) -> pd.DataFrame:
    """From one node's terms, views × classes: what each adds to the `chosen` class's log odds against the next best."""
    rival = np.where(np.arange(terms.shape[1]) == chosen, -np.inf, terms.sum()).argmax()
    terms = terms[terms.max(axis=1) - terms.min(axis=1) > 0.005]
    columns = {"support": terms.iloc[:, chosen] - terms.iloc[:, rival], "favours": terms.idxmax(axis=1)}
    return pd.DataFrame(columns).rename_axis("view").sort_values("support", ascending=False, kind="stable")


def neighbour_table(network: Network, node: int) -> pd.DataFrame:
    """The known nodes whose labels reach the node most strongly by propagation, and their share of all that do."""
    own = np.arange(network.n_nodes) == node
    reach = propagated(network, own.astype(np.float32)) * (network.known.to_numpy() & ~own)
    rows = np.argsort(-reach, kind="stable")[: min(N_ROWS, (reach > 0).sum())]
    labels = [network.classes[row].tolist() for row in network.indicator[rows]]
    columns = {
        "label": labels if network.multilabel else [label for (label,) in labels],
        "linked": network.adjacency[[node]].toarray()[0, rows] > 0,
        "influence": reach[rows] / reach.clip(0).sum(dtype=float),
    }
    return pd.DataFrame(columns, network.nodes[rows].rename("node"))


def feature_table(network: Network, node: int, chosen: int) -> pd.DataFrame:
    """The node's features that add most to the `chosen` class in a ridge regression on the known labels."""
    X, support, values = scaled_features(network), np.zeros(0), np.zeros(0)
    if X is not None and network.features is not None and network.indicator.any():
        w, _ = Regression("features", 1, X).fit(Folds(network, seed=0, hold_out=False))
        support, values = X[[node]].toarray()[0] * w[:, 0, chosen], network.features[[node]].toarray()[0]
    best = np.argsort(-support, kind="stable")[: min(N_ROWS, (support > 0).sum())]
    names = network.feature_names[best].rename("feature")
    return pd.DataFrame({"value": values[best], "support": support[best]}, names)
