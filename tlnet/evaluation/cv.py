"""Every form of `compare`'s `cv`, turned into positions in the whole network."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit

from tlnet.evaluation.splits import NetworkCV, NetworkSplitter, PerClassSplits, Split
from tlnet.network import Network

PUBLIC = ("public", "public+validation")


def make_splits(network: Network, cv: Any, labelled: Any, random_state: int) -> dict[tuple[float, int], Split]:
    """The known nodes to show and to score, by share of labels and split number."""
    if isinstance(cv, Integral):
        cv = NetworkCV(None, int(cv), random_state)
    if isinstance(cv, NetworkSplitter):
        shares = [cv.labelled] if labelled is None else np.atleast_1d(labelled).tolist()
        made = {share: list(type(cv)(share, cv.n_splits, cv.random_state).split(network)) for share in shares}
    elif labelled is None:
        made = {None: _given(network, cv)}
    else:
        raise ValueError("This cv decides the share of labels itself; leave out `labelled`.")
    splits, known = {}, network.known.to_numpy()
    for share, pairs in made.items():
        pairs = [(shown[known[shown]], scored[known[scored]]) for shown, scored in pairs]
        if not pairs or not all(len(scored) for _, scored in pairs):
            raise ValueError("Every split must score at least one node whose label is known.")
        share = share or float(f"{np.mean([len(shown) for shown, _ in pairs]) / known.sum():.2g}")
        for number, (shown, scored) in enumerate(pairs):
            if np.isin(scored, shown, kind="table").any():
                raise ValueError(f"Split {number} scores nodes whose labels it also shows.")
            splits[share, number] = shown, scored
    return splits


def _given(network: Network, cv: Any) -> list[Split]:
    if isinstance(cv, str):
        return _public(network, cv)
    if isinstance(cv, PerClassSplits):
        return list(cv.split(network))
    if hasattr(cv, "split"):
        # scikit-learn's splitters divide whatever rows they get. Any other may name nodes, so it gets every row.
        divides = type(cv).__module__.startswith("sklearn.") and not isinstance(cv, PredefinedSplit)
        if isinstance(cv, PredefinedSplit) and len(cv.test_fold) != network.n_nodes:
            raise ValueError(f"PredefinedSplit needs a fold for each of the network's {network.n_nodes:,} nodes.")
        rows = np.flatnonzero(network.known) if divides else np.arange(network.n_nodes)
        y = np.where(network.known, network.indicator.argmax(axis=1), -1)[rows]
        return [(rows[shown], rows[scored]) for shown, scored in cv.split(rows[:, None], y)]
    pairs: list[Any] = list(cv) if np.iterable(cv) else [[]]
    if not all(np.iterable(pair) and [*map(np.iterable, pair)] == [True, True] for pair in pairs):
        raise ValueError('cv is a number of folds, a splitter, "public", or a list of (shown, scored) nodes.')
    return [(_positions(network, shown), _positions(network, scored)) for shown, scored in pairs]


def _positions(network: Network, nodes: Any) -> np.ndarray:
    """From ids or a mask. Whole numbers are positions only in a network that has no such ids."""
    given = nodes if isinstance(nodes, pd.Series | np.ndarray) else pd.Index(list(nodes), tupleize_cols=False)
    if given.dtype.kind in "iu" and network.nodes.inferred_type in ("string", "mixed"):
        if len(given) and not 0 <= given.min() <= given.max() < network.n_nodes:
            raise ValueError(f"A split's positions must lie from 0 to {network.n_nodes - 1:,}. Or give the nodes' ids.")
        return np.unique(given)
    return np.flatnonzero(network.mask(given))


def _public(network: Network, cv: str) -> list[Split]:
    from tlnet.datasets import load, public_splits

    if cv not in PUBLIC:
        raise ValueError(f"As text, cv is one of {PUBLIC}, not {cv!r}.")
    splits = public_splits(network.name or "this network")
    if not load(str(network.name)).nodes.equals(network.nodes):
        raise ValueError(f"The public splits are for all the nodes of the catalog's {network.name}, in their order.")
    return [(train if cv == "public" else np.r_[train, validation], test) for train, validation, test in splits]
