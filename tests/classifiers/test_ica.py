import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import tlnet
from tlnet import memo
from tlnet.classifiers import trica
from tlnet.structure.choosing_k import paper_rule, quality
from tlnet.structure.factorization import minimize_J

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def algorithm_2(W, X, y, known, f, aggregate, seed, n_sweeps):
    """The paper's lines 4 to 15, one node and one `predict` at a time."""
    rng, labels = np.random.default_rng(seed), {i: y[i] for i in known}
    rng.integers(2**31)

    def features(i):
        counts = np.zeros(3)
        for j in np.flatnonzero(W[i]):
            if j in labels:
                counts[labels[j]] += W[i, j]
        if aggregate == "mode" and counts.any():
            counts = 1.0 * (counts == counts.max())
        return np.r_[X[i], counts if aggregate == "count" or not counts.any() else counts / counts.sum()]

    f.fit([features(i) for i in known], y[known])
    unknown = [i for i in range(len(y)) if i not in labels]
    labels |= {i: f.predict([features(i)])[0] for i in unknown}
    for _ in range(n_sweeps):
        before = dict(labels)
        for i in rng.permutation(unknown):
            labels[i] = f.predict([features(i)])[0]
        if labels == before:
            break
    return [labels[i] for i in range(len(y))]


@pytest.mark.parametrize("aggregate", ["count", "mode", "proportion"])
@pytest.mark.parametrize("base", [LogisticRegression(C=10, tol=1e-10, max_iter=999), GaussianNB(var_smoothing=0.1)])
@given(seed=st.integers(0, 999), n_sweeps=st.sampled_from([1, 4]))
def test_the_sweep_is_a_plain_node_by_node_loop(random_network, aggregate, base, seed, n_sweeps):
    net, known = random_network(seed), np.arange(12)
    model = tlnet.ICA.as_published(classifier=base, aggregate=aggregate, max_iter=n_sweeps, random_state=seed)
    W, X, y = net.adjacency.toarray(), net.features.toarray(), net.labels.to_numpy()
    expected = np.array(algorithm_2(W, X, y, known, base, aggregate, seed, n_sweeps))
    reached = ~model.fit(net.keep_labels(known)).no_evidence_
    assert model.predict()[reached].tolist() == expected[reached].tolist()


@pytest.mark.parametrize(
    "base",
    [
        RandomForestClassifier(30),
        SVC(),
        RidgeClassifier(),
        NearestCentroid(),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("task", ["binary", "classes", "sets"])
def test_any_classifier_can_be_the_base(base, task):
    net = tlnet.datasets.generate(200, 800, 3, n_features=30, topical=0.6, labels_per_node=1.2 if task == "sets" else 1)
    net = net.one_vs_rest() if task == "binary" else net
    model = tlnet.ICA(base, max_iter=2, random_state=0).fit(net.keep_labels(range(80)))
    assert (model.predict() == net.labels).to_numpy()[80:].mean() > 0.85


def test_measurements_count_whatever_their_units():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=200)
    X = np.column_stack([0.001 * (5 + y + rng.normal(0, 0.2, 200)), rng.normal(2000, 300, 200)])
    model = tlnet.ICA(random_state=0).fit(tlnet.Network(np.zeros((200, 200)), y, X).keep_labels(range(30)))
    assert (model.predict() == y).mean() > 0.95


def test_the_refits_learn_from_neighbours_even_where_the_features_alone_fit_the_known_nodes():
    net = tlnet.datasets.generate(10_000, 50_000, 10, n_features=5000)
    model = tlnet.ICA(random_state=0).fit(net.keep_labels(np.arange(10_000) % 10 == 0))
    assert (model.predict() == net.labels).mean() > 0.95


def test_unsettled_labels_warn():
    with pytest.warns(ConvergenceWarning, match="still changed"):
        model = tlnet.ICA(max_iter=1, random_state=0).fit(
            tlnet.datasets.resolve("synthetic-papers").keep_labels(range(40))
        )
    assert not model.converged_


def test_trica_as_published_is_ica_on_the_papers_factors():
    target, source = (
        tlnet.datasets.generate(100, n_features=20).keep_labels(range(30)),
        tlnet.datasets.generate(60),
    )
    model = tlnet.TrICA.as_published(random_state=0).fit(target, source=source)
    grid = [2, 10, 20, 30, 50]
    factors = [tlnet.factorize(target, source=source, k=k, solver="paper", random_state=0).F_t for k in grid]
    chosen = paper_rule([quality(F, target) for F in factors])
    by_hand = tlnet.Network(target.adjacency, target.labels, np.hstack([target.features.toarray(), factors[chosen]]))
    assert model.k_ == grid[chosen]
    np.testing.assert_allclose(model.scores_, tlnet.ICA.as_published(random_state=0).fit(by_hand).scores_, atol=1e-6)


def test_F_counts_only_where_the_labels_support_it():
    def weight(homophily):
        net = tlnet.datasets.generate(600, 2400, 3, homophily=homophily)
        return tlnet.TrICA(random_state=0).fit(net.keep_labels(range(100))).weight_

    assert weight(0.9) > 0.5 and weight(0.0) < 0.1


def test_one_factorisation_serves_every_split_and_both_directions(random_network, monkeypatch):
    calls = []
    memo.clear()
    monkeypatch.setattr(trica, "minimize_J", lambda Ps, k, *rest: calls.append(k) or minimize_J(Ps, k, *rest))
    a, b = random_network(0), random_network(1)
    tlnet.compare({"TrICA": (tlnet.TrICA(), b)}, a, [0.2, 0.5], 3)
    tlnet.compare({"TrICA": (tlnet.TrICA(), a)}, b, 0.2, 2)
    assert calls == [2, 10, 30]


def test_trica_beats_ica_on_cora_and_costs_little_elsewhere(real):
    nets = {name: real(name).one_vs_rest() for name in ("cora", "citeseer", "webkb", "attack")}
    for name, net in nets.items():
        methods = {"ICA": tlnet.ICA()} | {other: (tlnet.TrICA(), nets[other]) for other in nets if other != name}
        table = tlnet.summarize(tlnet.compare(methods, net, [0.02, 0.1]), baseline="ICA")
        assert table.difference.drop("ICA", level="method").mean() >= (0.03 if name == "cora" else -0.01)
