"""The social features of a classifier: those it was given, or those of its own edge clustering."""

from typing import Any

import pandas as pd
from scipy import sparse

from tlnet.matrices import as_csr, by_node
from tlnet.memo import once
from tlnet.network import Network
from tlnet.structure.edge_clusters import social_features

_clustered_once = once(social_features)


def social_features_for(model: Any, target: Network) -> sparse.csr_array:
    """SF by the model's `social_features`, `n_clusters` and `random_state`; a seeded clustering is done once."""
    given, n_clusters, seed = model.social_features, model.n_clusters, model.random_state
    if given is None:
        return _clustered_once(target, n_clusters, random_state=seed)
    if isinstance(given, pd.DataFrame):
        given = by_node(given, target.nodes, "social features")
    SF = as_csr(given, "social features")
    if SF.shape[0] != target.n_nodes or (SF.data < 0).any():
        raise ValueError(
            f"The social features need a row of counts, none negative, for each of {target.n_nodes:,} nodes."
        )
    return SF
