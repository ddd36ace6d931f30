"""AutoClassifier: its promises, each kind of evidence, and its explanations."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import roc_auc_score

import tlnet
from tlnet import AutoClassifier, Network, memo
from tlnet.datasets import generate
from tlnet.evaluation.metrics import calibration_error, score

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


def random_links(n, rng):
    return sparse.coo_array((np.ones(2 * n), rng.integers(n, size=(2, 2 * n))), shape=(n, n))


def shuffled(network):
    return network.with_labels(np.random.default_rng(0).permutation(network.labels))


# The promises


@pytest.mark.parametrize("seed", range(40))
def test_promises_hold_on_random_awkward_networks(seed, monkeypatch):
    if seed % 4 == 0:
        # Every stage, however few the labels.
        for limit in ("stacking.LABELS_FOR_TREES", "stacking.LABELS_FOR_PERCEPTRON", "views.MANY_LABELS"):
            monkeypatch.setattr(f"tlnet.auto.{limit}", 20)

    def awkward():
        n, n_classes, d = (
            rng.choice([1, 2, 3, 5, 12, 40] if seed % 4 else [80]),
            rng.integers(1, 5),
            rng.choice([1, 3, 150]),
        )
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
        net = Network(
            W,
            labels,
            X[rng.integers(5)],
            classes=range(n_classes),
            known=known if multilabel else None,
            directed=seed % 3 == 0,
        )
        return declared(net.keep_labels(known))

    rng = np.random.default_rng(seed)
    net = awkward()
    model = AutoClassifier().fit(net, source=[awkward() for _ in range(rng.integers(3))])
    proba, scores, known = model.predict_proba().to_numpy(), model.scores_.to_numpy(), net.known
    if model.positives_only_:
        assert np.isnan(proba[~known]).all()
        return
    assert (model.weights_ >= 0).all() and model.explain(net.nodes[-1]).node == net.nodes[-1]
    if model.positives_only_:
        assert np.isfinite(scores).all() and np.isnan(proba[~known]).all()
        return
    assert np.isfinite(scores).all() and ((proba >= 0) & (proba <= 1)).all()
    assert (np.diff(np.take_along_axis(proba, np.lexsort((proba, scores)), 1)) >= -1e-9).all()
    assert net.multilabel or np.allclose(proba.sum(axis=1), 1)
    assert (model.predict()[known] == model.network_.labels[known]).all(axis=None)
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


def test_fits_without_a_seed_remember_nothing_new():
    target = declared(papers(0)).keep_labels(range(40))
    sizes = []
    for _ in range(3):
        AutoClassifier(random_state=None).fit(target, source=declared(papers(1)))
        sizes.append(set(memo.about(target)))
    assert sizes[0] == sizes[2]


def test_held_out_scores_are_no_better_than_chance_on_shuffled_labels():
    # Enough labels for every stage: trees that had seen a node would get most of these right.
    rng, base = np.random.default_rng(0), generate(1500, 6000, 2)
    labels = rng.permutation(1500) % 2
    model = AutoClassifier().fit(Network(base.adjacency, labels, rng.normal(size=(1500, 5))))
    assert model.explain().alone[["trees", "perceptron", "boosted trees"]].max() < 0.545
    guesses = model.held_out().predict()
    assert len(guesses) == 1500 and (guesses == labels[guesses.index]).mean() < 0.545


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


def test_labels_carry_along_a_long_path():
    truth = Network(sparse.eye_array(3000, k=1), np.arange(3000) // 1500)
    model = AutoClassifier().fit(truth.keep_labels(range(250, 3000, 500)))
    assert (model.predict() == truth.labels).mean() > 0.97


def test_one_decisive_column_with_classes_that_lie_between_others():
    X = (rng := np.random.default_rng(0)).normal(size=(600, 51))
    assert accuracy(Network(random_links(600, rng), np.digitize(X[:, 0], [-0.7, 0, 0.7]), X), 0.3, repeats=1) > 0.85


def test_direction_tells_payers_from_payees():
    rng = np.random.default_rng(0)
    payer = np.arange(400) % 2
    ends = [rng.choice(400, 2000, p=w / w.sum()) for w in (0.1 + payer, 1.1 - payer)]
    arcs = sparse.coo_array((np.ones(2000), ends), shape=(400, 400))
    assert accuracy(Network(arcs, payer, directed=True), 0.04) > 0.95 > accuracy(Network(arcs, payer), 0.04)


def test_the_second_stage_learns_that_one_class_follows_another():
    # Each node's class is its predecessor's plus one or two, of seven. No view favours an unlike neighbour's class.
    labels = np.cumsum(np.random.default_rng(0).integers(1, 3, 2200)) % 7
    truth = Network(sparse.eye_array(2200, k=1), labels, directed=True)
    shown = np.random.default_rng(1).random(2200) < 0.7
    model = AutoClassifier().fit(truth.keep_labels(shown))
    assert (model.predict() == labels)[~shown].mean() > 0.55
    assert model.explain().alone.drop(["trees", "perceptron"]).max() < 0.4


def test_examples_of_one_class_rank_the_others_and_assert_nothing():
    truth = papers(0, topical=0.5)
    positive = truth.indicator[:, 1]
    model = AutoClassifier().fit(target := truth.keep_labels(np.flatnonzero(positive)[:25]))
    rest = ~target.known.to_numpy()
    assert roc_auc_score(positive[rest], model.scores_[1][rest]) > 0.95
    assert model.predict()[rest].isna().all() and model.predict_proba()[rest].isna().all(axis=None)
    assert model.explain(truth.nodes[rest][0]).label is None


def test_multi_label_chances_and_counts_need_no_second_fit(monkeypatch):
    truth = generate(1500, 9000, 8, labels_per_node=2, random_state=1)
    model, rest = AutoClassifier().fit(truth.keep_labels(range(300))), np.arange(300, 1500)
    monkeypatch.setattr(AutoClassifier, "_score", None)
    assert calibration_error(model, truth, rest) < 0.03
    assert model.predict().iloc[rest].to_numpy().sum() == pytest.approx(truth.indicator[rest].sum(), rel=0.2)
    assert score(model, truth, rest)["micro_f1"] > score(model, truth, rest, oracle=True)["micro_f1"] - 0.08


def test_nodes_known_to_have_no_label_teach_it_to_give_none():
    base = generate(400, n_classes=3, homophily=0.95)
    truth = base.with_labels(base.indicator[:, :2], known=base.known)
    predicted = AutoClassifier().fit(truth.keep_labels(range(100))).predict()
    assert (predicted == truth.labels).all(axis=1).mean() > 0.9


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_renaming_the_nodes_changes_nothing(seed):
    net = papers(seed, 80).keep_labels(range(20))
    names = [f"n{i}" for i in np.random.default_rng(seed).permutation(80)]
    renamed = Network(
        net.adjacency, net.indicator.argmax(axis=1), net.features, names, known=names[:20], classes=range(4)
    )
    np.testing.assert_array_equal(AutoClassifier().fit(net).scores_, AutoClassifier().fit(renamed).scores_)


# Why this node


def test_an_explanation_adds_up_and_names_the_word_and_the_neighbour():
    base = papers(0, homophily=0.95)
    X = pd.DataFrame(base.features.toarray()).add_prefix("word ").assign(giveaway=base.labels == 2)
    target = Network(base.adjacency, base.labels, X.astype(float)).keep_labels(range(100))
    model, W = AutoClassifier().fit(target), target.adjacency
    node = next(i for i in range(100, 300) if base.labels[i] == 2 and W[[i], :100].nnz == 1)
    why = model.explain(node)
    second, first = np.sort(model.scores_.loc[node])[-2:]
    assert why.label == 2 and why.probability == model.predict_proba().loc[node, 2]
    assert why.views.support.sum() == pytest.approx(np.log(first / second), abs=0.05)
    assert why.features.index[0] == "giveaway"
    assert why.neighbours.index[why.neighbours.linked].tolist() == W[[node], :100].indices.tolist()
    assert why.neighbours.label.tolist() == base.labels[why.neighbours.index].tolist()
    with pytest.raises(ValueError, match="'nobody' is not a node"):
        model.explain("nobody")


def test_with_no_target_labels_the_explanation_is_the_sources():
    model = AutoClassifier().fit(declared(papers(0)).keep_labels([]), source=declared(papers(1)))
    why = model.explain(5)
    assert why.label == model.predict()[5] and why.views.index.tolist() == ["sources"]
    assert why.neighbours.empty and why.features.empty and "<svg" in why._repr_html_()


# Real networks, against the best peers in benchmarks/reference


@pytest.mark.parametrize(("name", "labelled", "peer"), [("cora", 0.02, 0.750), ("webkb", 0.1, 0.736)])
def test_it_beats_the_best_peer(real, name, labelled, peer):
    assert accuracy(real(name), labelled, repeats=5) > peer


def test_calibration_on_citeseer(real):
    truth = real("citeseer")
    shown, scored = next(tlnet.RandomSplits(0.1).split(truth))
    assert calibration_error(AutoClassifier().fit(truth.keep_labels(truth.nodes[shown])), truth, scored) < 0.05
