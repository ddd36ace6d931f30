"""Each job, for tlnet and its peers on the same input.

A job loads its input and returns, for each contestant, the call to time and a measure of what that call
returned. tlnet's calls start from bare matrices and default settings, and its memory is cleared before each.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from sklearn.metrics import roc_auc_score

import tlnet
from tlnet.structure.edge_clusters import social_features


class Task:
    """A real network with 10% of its labels, or its first public training set, as plain arrays."""

    def __init__(self, name, first_label=False, public=False):
        net = tlnet.datasets.load(name)
        self.net = net = net.with_labels(net.indicator.argmax(axis=1)) if first_label else net
        self.W, self.Y, self.y = net.adjacency.copy(), net.indicator, net.indicator.argmax(axis=1)
        self.X = None if net.features is None else net.features.copy()
        self.known, self.scored = next(tlnet.RandomSplits(0.1).split(net))
        if public:
            self.known, _, self.scored = tlnet.datasets.public_splits(name)[0]
        self.mask = np.isin(np.arange(len(net)), self.known)

    def target(self):
        return tlnet.Network(self.W, self.Y if self.net.multilabel else self.y, self.X, known=self.mask)

    def accuracy(self, labels):
        return f"accuracy {100 * (np.asarray(labels) == self.y)[self.scored].mean():.1f}"

    def judge(self, proba):
        if self.Y.shape[1] > 2:
            return self.accuracy(np.asarray(proba).argmax(axis=1))
        return f"ROC-AUC {100 * roc_auc_score(self.y[self.scored], np.asarray(proba)[self.scored, 1]):.1f}"

    def micro_f1(self, scores):
        Y = self.Y[self.scored]
        ranked = np.take_along_axis(Y, np.argsort(-np.asarray(scores)[self.scored], axis=1, kind="stable"), axis=1)
        return f"Micro-F1 {100 * ranked[np.arange(Y.shape[1]) < Y.sum(axis=1)[:, None]].sum() / Y.sum():.1f}"


def factorize():
    graphs = [tlnet.datasets.load(name).adjacency for name in ("cora", "citeseer")]
    settings = {"k": 110, "alpha": 0.9, "beta": 0.5}

    def ours():
        target, source = map(tlnet.Network, graphs)
        return tlnet.factorize(target, source=source, **settings, random_state=0).objective[-1]

    J = "J = {:,.0f}".format
    return {"tlnet": (ours, J), "dense NumPy": (partial(peers.dense_factorization, graphs, **settings), J)}


def ica(name):
    task = Task(name)
    return {
        "tlnet": (lambda: tlnet.ICA(random_state=0).fit(task.target()).predict(), task.accuracy),
        "scikit-learn, vectorised": (lambda: peers.vectorised_ica(task.W, task.X, task.y, task.known), task.accuracy),
    }


def label_spreading():
    task = Task("amazon", first_label=True)

    return {
        "tlnet": (lambda: tlnet.LabelSpreading().fit(task.target()).predict(), task.accuracy),
        "SciPy": (lambda: peers.power_iteration(task.W, task.y, task.known), task.accuracy),
        "scikit-network": (lambda: peers.diffusion(task.W, task.y, task.known), task.accuracy),
    }


def edge_clustering():
    task = Task("youtube")

    def svm(SF):
        return task.micro_f1(tlnet.EdgeCluster(social_features=SF).fit(task.target()).scores_)

    return {
        "tlnet": (lambda: social_features(tlnet.Network(task.W), 1000, random_state=0), svm),
        "KMeans": (lambda: peers.edge_k_means(task.W, 1000), svm),
    }


def scrn(given):
    """From the edges, or with the social features `given`."""
    task = Task("youtube")
    SF = social_features(task.net, 1000, random_state=0) if given else None

    def theirs():
        return peers.vectorised_scrn(task.W, SF if given else peers.edge_k_means(task.W, 1000), task.Y, task.known)

    return {
        "tlnet": (lambda: tlnet.SCRN(social_features=SF, random_state=0).fit(task.target()).scores_, task.micro_f1),
        "vectorised NumPy" if given else "KMeans and NumPy": (theirs, task.micro_f1),
    }


def auto_single(name, public=False):
    task = Task(name, public=public)
    return {
        "tlnet": (lambda: tlnet.AutoClassifier().fit(task.target()).predict_proba(), task.judge),
        "PyG GCN": (lambda: peers.neural("gcn", task.W, task.X, task.y, task.known), task.judge),
    }


def auto_multi(name):
    task = Task(name)

    def theirs():
        from sklearn.linear_model import LogisticRegression

        return peers.one_vs_rest(LogisticRegression(max_iter=1000), peers.netmf(task.W), task.Y, task.known)

    return {
        "tlnet": (lambda: tlnet.AutoClassifier().fit(task.target()).scores_, task.micro_f1),
        "NetMF": (theirs, task.micro_f1),
    }


def read_network(n_edges, prefix=""):
    folder = tempfile.TemporaryDirectory()
    ends = np.random.default_rng(0).integers(n_edges // 5, size=(n_edges, 2))
    table = prefix + pd.DataFrame(ends, columns=["source", "target"]).astype(str)
    table.to_csv(Path(folder.name, "edges.csv"), index=False)
    return {
        "tlnet": (lambda: tlnet.read_network(Path(folder.name, "edges.csv")), lambda net: f"{net.n_edges:,} edges"),
        "pandas and SciPy": (
            lambda: peers.read_edges(Path(folder.name, "edges.csv")),
            lambda read: f"{read[0].nnz // 2:,} edges",
        ),
    }


JOBS = {
    "factorize, CiteSeer and Cora": factorize,
    "ICA, cora": partial(ica, "cora"),
    "ICA, photo": partial(ica, "photo"),
    "LabelSpreading, amazon": label_spreading,
    "Edge clustering, youtube": edge_clustering,
    "SCRN, youtube": partial(scrn, False),
    "SCRN given its social features": partial(scrn, True),
    **{f"AutoClassifier, {name}": partial(auto_single, name) for name in ("cora", "citeseer")},
    **{
        f"AutoClassifier, {name}, public split": partial(auto_single, name, True)
        for name in ("chameleon", "photo", "tolokers", "minesweeper")
    },
    "AutoClassifier, blogcatalog": partial(auto_multi, "blogcatalog"),
    "read_network, 100,000 edges": partial(read_network, 100_000, "user"),
    "read_network, 5 million edges, text ids": partial(read_network, 5_000_000, "user"),
    "read_network, 5 million edges, integer ids": partial(read_network, 5_000_000),
}
