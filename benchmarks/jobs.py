"""Each job, for tlnet and its peers on the same input.

A job loads its input and returns, for each contestant, the call to time and a measure of what that call
returned. tlnet's calls start from bare matrices, so that nothing is remembered from one call to the next.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers

import tlnet
from tlnet.structure.edge_clusters import social_features


class Task:
    """A real network with 10% of its labels, as plain arrays."""

    def __init__(self, name, first_label=False):
        net = tlnet.datasets.load(name)
        self.net = net = net.with_labels(net.indicator.argmax(axis=1)) if first_label else net
        self.W, self.Y, self.y = net.adjacency.copy(), net.indicator, net.indicator.argmax(axis=1)
        self.X = None if net.features is None else net.features.copy()
        self.known, self.scored = next(tlnet.RandomSplits(0.1).split(net))
        self.mask = np.isin(np.arange(len(net)), self.known)

    def target(self):
        return tlnet.Network(self.W, self.Y if self.net.multilabel else self.y, self.X, known=self.mask)

    def accuracy(self, labels):
        return f"accuracy {100 * (np.asarray(labels) == self.y)[self.scored].mean():.1f}"

    def micro_f1(self, scores):
        Y = self.Y[self.scored]
        ranked = np.take_along_axis(Y, np.argsort(-np.asarray(scores)[self.scored], axis=1, kind="stable"), axis=1)
        return f"Micro-F1 {100 * ranked[np.arange(Y.shape[1]) < Y.sum(axis=1)[:, None]].sum() / Y.sum():.1f}"


def factorize():
    graphs = [tlnet.datasets.load(name).adjacency for name in ("cora", "citeseer")]
    settings = {"k": 110, "alpha": 0.9, "beta": 0.5}

    def ours():
        # One iteration is already under the J that the peer ends with; the default goes on lower.
        target, source = map(tlnet.Network, graphs)
        return tlnet.factorize(target, source=source, **settings, max_iter=1, tol=0, random_state=0).objective[-1]

    J = "J = {:,.0f}".format
    return {"tlnet": (ours, J), "dense NumPy": (partial(peers.dense_factorization, graphs, **settings), J)}


def ica():
    task = Task("cora")
    return {
        "tlnet": (lambda: tlnet.ICA(random_state=0).fit(task.target()).predict(), task.accuracy),
        "a predict a node": (lambda: peers.looped_ica(task.W, task.X, task.y, task.known), task.accuracy),
    }


def label_spreading():
    task = Task("amazon", first_label=True)

    def diffusion():
        from scipy.sparse import csr_matrix
        from sknetwork.classification import DiffusionClassifier

        return DiffusionClassifier().fit_predict(csr_matrix(task.W), np.where(task.mask, task.y, -1))

    def consistency():
        import networkx as nx

        if not hasattr(task, "graph"):
            task.graph = nx.from_scipy_sparse_array(task.W)
            nx.set_node_attributes(task.graph, dict(zip(task.known, task.y[task.known], strict=True)), "label")
        return nx.node_classification.local_and_global_consistency(task.graph)

    return {
        "tlnet": (lambda: tlnet.LabelSpreading().fit(task.target()).predict(), task.accuracy),
        "scikit-network": (diffusion, task.accuracy),
        "networkx": (consistency, task.accuracy),
    }


def edge_clustering():
    task = Task("youtube")

    def svm(SF):
        return task.micro_f1(tlnet.EdgeCluster(social_features=SF).fit(task.target()).scores_)

    return {
        "tlnet": (lambda: social_features(tlnet.Network(task.W), 1000, random_state=0), svm),
        "KMeans": (lambda: peers.edge_k_means(task.W, 1000), svm),
    }


def scrn():
    task = Task("youtube")
    SF = social_features(task.net, 1000, random_state=0)
    return {
        "tlnet": (lambda: tlnet.SCRN(social_features=SF, tol=0).fit(task.target()).scores_, task.micro_f1),
        "vectorised NumPy": (lambda: peers.vectorised_scrn(task.W, SF, task.Y, task.known), task.micro_f1),
    }


def auto_single(name):
    task = Task(name)
    return {
        "tlnet": (lambda: tlnet.AutoClassifier(random_state=0).fit(task.target()).predict(), task.accuracy),
        "PyG GCN": (lambda: peers.gcn(task.W, task.X, task.y, task.known), task.accuracy),
    }


def auto_multi(name):
    task = Task(name)
    return {
        "tlnet": (lambda: tlnet.AutoClassifier(random_state=0).fit(task.target()).scores_, task.micro_f1),
        "NetMF": (lambda: peers.netmf(task.W, task.Y, task.known), task.micro_f1),
    }


def read_network(n_nodes=1_000_000, n_edges=5_000_000):
    folder = tempfile.TemporaryDirectory()
    ends = np.random.default_rng(0).integers(n_nodes, size=(n_edges, 2))
    ("user" + pd.DataFrame(ends, columns=["source", "target"]).astype(str)).to_csv(
        Path(folder.name, "edges.csv"), index=False
    )

    def theirs():
        import networkx as nx

        return nx.from_pandas_edgelist(pd.read_csv(Path(folder.name, "edges.csv")))

    def without_loops(graph):
        return f"{graph.number_of_edges() - sum(graph.has_edge(node, node) for node in graph):,} edges"

    return {
        "tlnet": (
            lambda: tlnet.read_network(Path(folder.name, "edges.csv")),
            lambda net: f"{net.n_edges:,} edges",
        ),
        "pandas and networkx": (theirs, without_loops),
    }


# name: (the job, how many times faster than the fastest peer we aim to be)
JOBS = {
    "factorize, CiteSeer and Cora": (factorize, 30),
    "ICA, Cora": (ica, 100),
    "LabelSpreading, amazon": (label_spreading, 2),
    "Edge clustering, youtube": (edge_clustering, 20),
    "SCRN, youtube": (scrn, 4),
    "AutoClassifier, Cora": (partial(auto_single, "cora"), 3),
    "AutoClassifier, CiteSeer": (partial(auto_single, "citeseer"), 3),
    "AutoClassifier, blogcatalog": (partial(auto_multi, "blogcatalog"), 10),
    "AutoClassifier, youtube": (partial(auto_multi, "youtube"), 10),
    "read_network, 5 million edges": (read_network, 5),
}
