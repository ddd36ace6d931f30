"""Run the peers of `reference/` again: `python benchmarks/peer_tables.py [NETWORK ...] [--write]`.

Prints each fresh figure beside the stored one; `--write` stores the fresh ones. It needs the extra `bench`.
"""

import sys
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import tlnet
from tlnet.structure.edge_clusters import social_features

REFERENCE = Path(__file__).parent / "reference"


def single_label(net):
    """Each peer as a function of a network. A peer knows only the classes up to the last that it was shown."""

    def run(peer, target):
        answer = peer(target.indicator.argmax(axis=1), np.flatnonzero(target.known))
        codes = answer.argmax(axis=1) if answer.ndim == 2 else answer
        return np.where(codes >= 0, net.classes[codes], None)

    W, X = net.adjacency.copy(), net.features.copy()
    methods = {kind: partial(peers.neural, kind, W, X) for kind in ("gcn", "appnp", "mlp")}
    methods["correct_and_smooth"] = partial(peers.correct_and_smooth, W, X)
    methods["diffusion"] = partial(peers.diffusion, W)
    return {name: partial(run, peer) for name, peer in methods.items()} | {"majority": tlnet.Prior()}


def multi_label(net):
    def run(peer, target):
        return peer(target.indicator, np.flatnonzero(target.known))

    W, embedding = net.adjacency, cache(lambda: peers.netmf(net.adjacency))
    SF = social_features(net, 1000, random_state=0)
    methods = {
        "netmf": lambda Y, known: peers.one_vs_rest(LogisticRegression(max_iter=1000), embedding(), Y, known),
        "scrn": partial(peers.vectorised_scrn, W, SF),
        "wvrn": partial(peers.vectorised_wvrn, W),
        "edgecluster": partial(peers.one_vs_rest, LinearSVC(), normalize(SF, "l1")),
    }
    return {name: partial(run, peer) for name, peer in methods.items()} | {"prior": tlnet.Prior()}


def main(words):
    chosen = [word for word in words if word != "--write"]
    for file, methods in (("peers_single_label.csv", single_label), ("peers_multi_label.csv", multi_label)):
        stored = pd.read_csv(REFERENCE / file, index_col=["dataset", "labelled", "method"])
        for name in stored.index.unique("dataset"):
            if chosen and name not in chosen:
                continue
            net, shares = tlnet.datasets.load(name), stored.loc[name].index.unique("labelled")
            results = tlnet.compare(methods(net), net, shares, 5, oracle=True, cache=False)
            cells = results.assign(dataset=name).groupby(stored.index.names)
            fresh = (100 * cells.mean().assign(sd=cells[stored.columns[0]].std())[list(stored)]).round(1)
            print(fresh.join(stored, rsuffix=", stored").to_string(), end="\n\n", flush=True)
            stored.update(fresh)
        if "--write" in words:
            stored.to_csv(REFERENCE / file)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(sys.argv[1:])
