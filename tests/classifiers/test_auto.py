"""AutoClassifier: its mathematics against dense versions, its promises, and transfer with its controls."""

import pickle

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

import tlnet
from tlnet import AutoClassifier, Network, memo
from tlnet.classifiers.auto import ridge as ridge_module
from tlnet.classifiers.auto.blend import fit_weights
from tlnet.classifiers.auto.folds import Folds
from tlnet.classifiers.auto.views import views
from tlnet.datasets import generate
from tlnet.evaluation.metrics import calibration_error, score
from tlnet.structure import embedding
from tlnet.structure.products import multiply
from tlnet.structure.scaling import scale_features

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def accuracy(truth, labelled, source=None, repeats=4):
    method = {"auto": (AutoClassifier(), source)}
    results = tlnet.compare(method, truth, labelled, repeats, oracle=True, cache=False, progress=False)
    return results["micro_f1" if truth.multilabel else "accuracy"].mean()


def papers(seed, n=300, **options):
    """Networks from this function use the same words for the same classes, but do not say so."""
    return generate(n, 2 * n, 4, n_features=160, random_state=seed, **options)


def declared(network):
    return network.declare(feature_space="words", label_space="topics")


def shuffled(network):
    return network.with_labels(np.random.default_rng(0).permutation(network.labels))


# The mathematics


@pytest.mark.parametrize("make_folds", [Folds.cross_validation, lambda net, rng: Folds.rehearsal(net, 8, rng)])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_ridge_equals_one_dense_fit_for_each_copy(make_folds, is_sparse, monkeypatch):
    monkeypatch.setattr(ridge_module, "N_STEPS", 40)
    rng, net = np.random.default_rng(0), generate(60, n_classes=3).keep_labels(range(25))
    X = sparse.random_array((60, 30), density=0.3, rng=rng, format="csr", dtype=np.float32)
    Z, folds = X.toarray() - X.mean(axis=0), make_folds(net, rng)
    expected = np.empty((60, *folds.share.shape))
    for f, shown in enumerate(folds.shown.T):
        A, Y = Z[folds.rows[shown]], net.indicator[folds.rows[shown]].astype(float)
        gram = A.T @ A + ridge_module.PENALTY * np.eye(30)
        expected[:, f] = Z @ np.linalg.solve(gram, A.T @ (Y - Y.mean(axis=0)))
    found = ridge_module.ridge(X if is_sparse else Z, folds)
    np.testing.assert_allclose(found, folds.of_nodes(expected), atol=1e-4)


def test_weights_and_evidence_match_a_general_optimiser_and_an_integral():
    rng = np.random.default_rng(0)
    Y = np.eye(3)[rng.integers(3, size=80)]
    X = rng.normal(size=(3, 80, 3)) + np.array([1.0, 0.5, -1.0])[:, None, None] * Y
    mean, covariance = np.full(3, 0.5), 0.2 * np.eye(3) + 0.1

    def loss(w, k=3):
        away = w - mean[:k]
        fit = np.vdot(Y, log_softmax(np.tensordot(w, X[:k], 1), axis=1))
        return away @ np.linalg.solve(covariance[:k, :k], away) / 2 - fit

    w, _ = fit_weights(X, Y, mean, covariance, np.zeros(3))
    np.testing.assert_allclose(w, minimize(loss, mean, bounds=[(0, None)] * 3).x, atol=5e-3)
    assert w[2] == 0

    grid = np.linspace(0, 3, 600)
    area = np.trapezoid([np.exp(-loss(np.array([x]), 1)) for x in grid], grid)
    _, log_evidence = fit_weights(X[:1], Y, mean[:1], covariance[:1, :1], np.zeros(1))
    assert log_evidence == pytest.approx(np.log(area / np.sqrt(2 * np.pi * covariance[0, 0])), abs=0.02)


def test_multiply_matches_scipy():
    rng = np.random.default_rng(0)
    A, X = sparse.random_array((40, 30), density=0.2, rng=rng, format="csr"), rng.normal(size=(30, 2, 5))
    np.testing.assert_allclose(multiply(A, X), np.tensordot(A.toarray(), X, 1), atol=1e-5)


@pytest.mark.parametrize("sign", [1, -1])
def test_positions_hold_the_extreme_eigenvector(sign):
    links = [[0.3, 0.02], [0.02, 0.3]][::sign]
    W = Network.from_networkx(nx.stochastic_block_model([50, 50], links, seed=0)).adjacency
    degree = W.sum(axis=1) + 0.15 * W.sum() / 100
    values, vectors = np.linalg.eigh(sign * W.toarray() / np.sqrt(np.outer(degree, degree)))
    found = embedding.positions(W, 8, np.random.default_rng(0), sign)[:, -1]
    assert abs(found @ vectors[:, -1]) == pytest.approx(values[-1], rel=1e-3)


def test_topics_hold_the_first_principal_component():
    X = scale_features(papers(0, topical=0.7).features)
    first = np.linalg.svd(X.toarray() - X.mean(axis=0), compute_uv=False)[0]
    found = embedding.topics(X, 20, np.random.default_rng(0))
    assert np.linalg.norm(found[:, 0]) == pytest.approx(first, rel=0.01)


def test_gaussian_map_with_every_landmark_is_the_kernel():
    Z = np.random.default_rng(0).normal(size=(30, 3)).astype(np.float32)
    F = embedding.gaussian_map(Z, 30, np.random.default_rng(0))
    np.testing.assert_allclose(F @ F.T, np.exp(-((Z[:, None] - Z) ** 2).sum(axis=2)), atol=0.011)


def test_a_held_out_nodes_label_does_not_reach_its_own_views():
    truth = papers(0)
    labels = truth.labels.copy()
    labels[0] = (labels[0] + 1) % 4
    rows = np.arange(40)
    hides = np.column_stack([rows == 0, rows == 0])
    first, second = (
        views(net, Folds(net, rows, ~hides, hides & [False, True]), 0) for net in (truth, truth.with_labels(labels))
    )
    assert len(first) == 13
    for name in first:
        np.testing.assert_array_equal(first[name][-1], second[name][-1], err_msg=name)


# The promises


@pytest.mark.parametrize("seed", range(60))
def test_promises_hold_on_random_awkward_networks(seed):
    def awkward():
        n, n_classes, d = rng.choice([1, 2, 3, 5, 12, 40]), rng.integers(1, 5), rng.choice([1, 3, 150])
        W = (rng.random((n, n)) < rng.choice([0, 0.05, 0.3, 1])) * rng.choice([1, 1e-6, 1e6], (n, n) if seed % 2 else 1)
        X = [
            None,
            rng.normal(size=(n, d)) * 1e4,
            rng.random((n, d)) < 0.05,
            np.ones((n, d)),
            np.zeros((n, d)),
        ]
        Y = np.eye(n_classes, dtype=bool)[rng.integers(n_classes, size=n)]
        labels = Y.argmax(axis=1)
        if multilabel := rng.random() < 0.4:
            labels = np.vstack([Y[:1], rng.random((n - 1, n_classes)) < 0.4])
        known = np.r_[True, rng.random(n - 1) < rng.choice([0, 0.3, 1])]
        net = Network(W, labels, X[rng.integers(5)], classes=range(n_classes), known=known if multilabel else None)
        return declared(net.keep_labels(known))

    rng = np.random.default_rng(seed)
    net = awkward()
    model = AutoClassifier().fit(net, source=[awkward() for _ in range(rng.integers(3))])
    proba, scores, known = model.predict_proba().to_numpy(), model.scores_.to_numpy(), net.known
    if model.positives_only_:
        assert np.isnan(proba[~known]).all()
        return
    assert np.isfinite(scores).all() and ((proba >= 0) & (proba <= 1)).all()
    assert (np.diff(np.take_along_axis(proba, np.lexsort((proba, scores)), 1)) >= -1e-9).all()
    assert net.multilabel or np.allclose(proba.sum(axis=1), 1)
    assert (model.predict()[known] == net.labels[known]).all(axis=None)
    assert np.allclose(proba[model.no_evidence_], model.prior_)
    assert (model.weights_ >= 0).all() and model.sources_["trust"].between(0, 1).all()


def test_one_label_in_each_faction_splits_the_karate_club():
    club = Network.from_networkx(nx.karate_club_graph(), label="club")
    assert (AutoClassifier().fit(club.keep_labels([0, 33])).predict() == club.labels).sum() >= 32


def test_nodes_out_of_reach_get_the_prior_and_an_unseen_class_is_never_predicted():
    graph = nx.Graph(["ab", "bc", "cd", "xy"])
    graph.add_node("z")
    net = Network.from_networkx(graph).with_labels({"a": "p", "b": "p", "d": "q"}, classes=list("opq"))
    model = AutoClassifier().fit(net)
    assert net.nodes[model.no_evidence_].tolist() == ["x", "y", "z"]
    assert model.predict_proba().loc["z"].tolist() == pytest.approx([0, 2 / 3, 1 / 3])
    assert (model.predict_proba()["o"] == 0).all()


def test_a_fit_does_not_depend_on_earlier_fits_or_on_pickling():
    truth, source = declared(papers(0)), declared(papers(1))
    AutoClassifier().fit(truth, source=declared(shuffled(source)))
    warm = AutoClassifier().fit(truth.keep_labels(range(20)), source=source)
    pickle.dumps(memo.about(truth))
    target, source = pickle.loads(pickle.dumps((truth.keep_labels(range(20)), source)))
    pd.testing.assert_frame_equal(warm.scores_, AutoClassifier().fit(target, source=source).scores_)
    pd.testing.assert_frame_equal(warm.predict_proba(), pickle.loads(pickle.dumps(warm)).predict_proba())


@pytest.mark.parametrize("random_state", [None, 3, np.random.RandomState(0)])
def test_any_random_state_works(random_state):
    truth = papers(0)
    model = AutoClassifier(random_state=random_state).fit(truth.keep_labels(range(40)))
    assert (model.predict() == truth.labels).mean() > 0.8


def test_a_source_must_be_a_network():
    with pytest.raises(TypeError, match=r"source takes a tlnet\.Network"):
        AutoClassifier().fit(papers(0), source="cora")


# Each kind of evidence


def test_it_follows_features_where_links_are_noise_and_links_where_features_are():
    by_features, by_links = papers(0, homophily=0, topical=0.5), papers(0, homophily=0.95, topical=0)
    for truth, own_features_lead in ((by_features, True), (by_links, False)):
        model = AutoClassifier().fit(truth.keep_labels(range(60)))
        assert (model.explain().share[["features", "topics"]].sum() > 0.5) == own_features_lead
        assert (model.predict() == truth.labels).mean() > 0.85


def test_links_that_join_unlike_nodes():
    # Drawn here, because networkx's block model gives another graph for the same seed in each version.
    block = np.arange(400) // 200
    linked = np.random.default_rng(0).random((400, 400)) < np.where(block[:, None] == block, 0.005, 0.04)
    assert accuracy(Network(np.triu(linked, 1), block), 0.05) > 0.9


def test_classes_that_are_roles():
    net = Network.from_networkx(nx.barabasi_albert_graph(400, 2, seed=0))
    assert accuracy(net.with_labels(net.adjacency.sum(axis=1) > 2), 0.1) > 0.9


def test_measurements_in_any_units_and_classes_that_no_plane_parts():
    points = np.random.default_rng(0).normal(size=(400, 2))
    labels, no_edges = points[:, 0] * points[:, 1] > 0, sparse.csr_array((400, 400))
    plain = accuracy(Network(no_edges, labels, points), 0.25)
    assert plain > 0.85
    assert accuracy(Network(no_edges, labels, points * [1e-3, 1e5] + [-7, 3e5]), 0.25) == pytest.approx(plain, abs=0.01)


def test_multi_label_chances_and_counts_need_no_second_fit(monkeypatch):
    truth = generate(1500, 9000, 8, labels_per_node=2, random_state=1)
    model, rest = AutoClassifier().fit(truth.keep_labels(range(300))), np.arange(300, 1500)
    monkeypatch.setattr(AutoClassifier, "_score", None)
    assert calibration_error(model, truth, rest) < 0.03
    assert model.predict().iloc[rest].sum(axis=None) == pytest.approx(truth.indicator[rest].sum(), rel=0.2)
    assert score(model, truth, rest)["micro_f1"] > score(model, truth, rest, oracle=True)["micro_f1"] - 0.08


def test_nodes_known_to_have_no_label_teach_it_to_give_none():
    base = generate(400, n_classes=3, homophily=0.95)
    truth = base.with_labels(base.indicator[:, :2], known=base.known)
    predicted = AutoClassifier().fit(truth.keep_labels(range(100))).predict()
    assert (predicted == truth.labels).all(axis=1).mean() > 0.9


# Transfer


def test_a_sources_model_helps_only_if_declared_and_rightly_labelled():
    truth, source = declared(papers(0)), papers(1, 600)
    alone = accuracy(truth, 0.02)
    assert accuracy(truth, 0.02, declared(source)) > alone + 0.15
    assert accuracy(truth, 0.02, declared(source.keep_labels(range(200)))) > alone + 0.1
    assert accuracy(truth, 0.02, declared(shuffled(source))) == pytest.approx(alone, abs=0.05)
    undeclared = AutoClassifier().fit(truth.keep_labels(range(6)), source=source)
    assert not undeclared.weights_.index.str.contains(":").any()


def test_named_features_and_classes_match_in_any_order_and_in_part():
    words = np.array([f"{a}{b}" for a in "abcdefghijklmnop" for b in "abcdefghij"])
    names = np.array(["art", "law", "maths", "physics"])

    def named(net, columns, classes):
        return Network(
            net.adjacency,
            names[net.labels],
            net.features[:, columns],
            feature_names=words[columns],
            classes=classes,
        )

    truth = named(papers(0), np.arange(160), names)
    source = named(papers(1, 600), np.random.default_rng(0).permutation(160)[:120], names[::-1])
    # One known node: three of the four classes can only come from the source.
    model = AutoClassifier().fit(truth.keep_labels([0]), source=source)
    assert model.sources_.loc["source", ["shared features", "shared classes"]].tolist() == [120, 4]
    assert (model.predict() == truth.labels).mean() > 0.8


def test_a_like_source_with_other_words_supplies_the_weights():
    truth = generate(600, 1800, 5, n_features=300, topical=0.05, homophily=0.9, random_state=0)
    source = generate(600, 1800, 3, n_features=200, topical=0.05, homophily=0.9, random_state=1)
    helped = accuracy(truth, 0.015, source, 10)
    assert helped > accuracy(truth, 0.015, None, 10) + 0.01
    assert helped > accuracy(truth, 0.015, shuffled(source), 10) + 0.01


def test_an_unlike_source_does_no_harm_and_an_unlabelled_one_nothing():
    truth, source = papers(0, homophily=0, topical=0.5), papers(1, homophily=0.95)
    alone = accuracy(truth, 0.05)
    assert accuracy(truth, 0.05, source) > alone - 0.01
    assert accuracy(truth, 0.05, source.keep_labels([])) == alone


def test_the_explanation_tells_a_good_source_from_a_misleading_one():
    good = declared(papers(1, 600))
    sources = {"good": good, "<wrong>": declared(good.with_labels((good.labels + 1) % 4))}
    model = AutoClassifier().fit(declared(papers(0)).keep_labels(range(12)), source=sources)
    table = model.explain()
    assert model.sources_.trust["good"] > 0.8 and model.sources_.trust["<wrong>"] < 0.1
    assert table.share.sum() == pytest.approx(1) and table.index[0].startswith("good: ")
    assert "&lt;wrong&gt;: self-trained" in model._repr_html_()
    fig = tlnet.plots.explanation(model)
    assert [bar.get_width() for bar in fig.axes[0].patches] == pytest.approx(table.share.tolist())
    plt.close(fig)


# Real networks, against the best peers in benchmarks/reference


@pytest.mark.parametrize(
    ("name", "labelled", "peer"), [("cora", 0.02, 0.750), ("webkb", 0.1, 0.736), ("ppi", 0.1, 0.184)]
)
def test_it_beats_the_best_peer(real, name, labelled, peer):
    assert accuracy(real(name), labelled, repeats=5) > peer


def test_calibration_on_citeseer(real):
    truth = real("citeseer")
    shown, scored = next(tlnet.RandomSplits(0.1).split(truth))
    assert calibration_error(AutoClassifier().fit(truth.keep_labels(truth.nodes[shown])), truth, scored) < 0.05


def test_transfer_between_citation_networks_beats_cdne(real):
    assert accuracy(real("dblpv7"), 0.01, real("citationv1"), 2) > 0.7456
