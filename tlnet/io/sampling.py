"""Snowball sampling: a piece of a large network that keeps its neighbourhoods."""

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from tlnet.network import Network


def snowball(network: Network, n_nodes: int, random_state: int | None = 0) -> Network:
    """Exactly `n_nodes` nodes and the edges among them: a random node, its neighbours, theirs, and so on.

    When a component is used up, sampling starts again from a random node outside it.

    Examples
    --------
    >>> from tlnet.datasets import generate
    >>> snowball(generate(1000), 50).n_nodes
    50
    """
    if not 1 <= n_nodes <= network.n_nodes or n_nodes % 1:
        raise ValueError(f"n_nodes must be a whole number from 1 to {network.n_nodes:,}, not {n_nodes!r}.")
    # Shuffled, so that the file's order does not decide which nodes of the last wave get in.
    order = np.random.default_rng(random_state).permutation(network.n_nodes)
    components = network.components[order]
    starts = np.sort(np.unique(components, return_index=True)[1])
    whole = starts[np.cumsum(np.bincount(components)[components[starts]]) <= n_nodes]
    taken = np.isin(components, components[whole])
    if missing := int(n_nodes - taken.sum()):
        shuffled = network.adjacency[order][:, order].sorted_indices()
        taken[breadth_first_order(shuffled, starts[len(whole)], return_predecessors=False)[:missing]] = True
    return network.subnetwork(taken[np.argsort(order)])
