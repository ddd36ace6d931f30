"""AutoClassifier's self-training: one round against a dense version, and when a source calls for it."""

import numpy as np
import pytest
from scipy.special import softmax

import tlnet
from tlnet import AutoClassifier, Network
from tlnet.classifiers.auto import ridge
from tlnet.classifiers.auto.folds import Folds
from tlnet.classifiers.auto.self_training import SELF_TRAINED, UNCHANGED, Pupil, revised, self_train
from tlnet.classifiers.auto.views import standardized, views, weighted_sum
from tlnet.datasets import generate
from tlnet.structure.scaling import scale_features

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def first_blend():
    net = generate(80, 200, 3, n_features=30, random_state=0).keep_labels(range(12))
    folds = Folds.cross_validation(net, np.random.default_rng(0))
    found = views(net, folds, 0)
    weights = dict(zip(found, np.linspace(0.1, 0.5, len(found)), strict=True))
    return net, found, weights, Pupil(net, folds, found, weights, np.ones(3, dtype=bool), 0)


def test_a_round_equals_dense_ridge_fits_that_leave_out_each_nodes_part(monkeypatch):
    monkeypatch.setattr(ridge, "N_STEPS", 40)
    net, found, weights, pupil = first_blend()
    beliefs = softmax(sum(weights[name] * found[name][:80] for name in found), axis=1)
    beliefs[:12] = net.indicator[:12]
    share, X = beliefs.mean(axis=0), scale_features(net.features).toarray()
    X, alone = X - X.mean(axis=0), np.empty((80, 3))
    for part in np.unique(pupil.part):
        A, B = X[pupil.part != part], beliefs[pupil.part != part] - share
        alone[pupil.part == part] = X[pupil.part == part] @ np.linalg.solve(
            A.T @ A + ridge.PENALTY * np.eye(30), A.T @ B
        )
    P = pupil.P @ np.eye(80)
    for term, lift in zip(pupil.study(UNCHANGED)[2:], (alone, P @ alone / P.sum(axis=1)[:, None]), strict=True):
        np.testing.assert_allclose(term[:80], standardized(lift, share + 1e-3), atol=0.01)


def test_the_reported_weights_give_the_last_rounds_scores():
    _, found, weights, pupil = first_blend()
    rounds = np.array([[1, 0.7, 0.2, 0.9], [1, 0.4, 0.3, 1.5]])
    total = weighted_sum(found | self_train(pupil, rounds), revised(weights, rounds[-1]))
    np.testing.assert_allclose(total, np.tensordot(rounds[-1], pupil.terms, 1), atol=1e-4)


def papers(n_classes, n_features, seed):
    return generate(1000, 1500, n_classes, n_features=n_features, topical=0.25, homophily=0.8, random_state=seed)


@pytest.fixture(scope="module")
def truth():
    return papers(5, 500, 0)


@pytest.fixture(scope="module")
def source():
    return papers(4, 400, 1)


def test_a_like_source_calls_for_it_and_it_helps(truth, source, monkeypatch):
    def accuracy():
        models = [AutoClassifier().fit(truth.keep_labels(range(i, i + 20)), source=source) for i in range(0, 100, 20)]
        return np.mean([model.predict() == truth.labels for model in models]), models[0].explain()

    helped, table = accuracy()
    assert table.weight[list(SELF_TRAINED)].sum() > 0 and table.alone.isna().sum() == 2
    monkeypatch.setattr("tlnet.classifiers.auto.model.advised_rounds", lambda *_: None)
    assert helped > accuracy()[0] + 0.005


def test_it_needs_few_labels_and_a_source_with_features_and_true_labels(truth, source):
    few = truth.keep_labels(range(20))
    cases = {
        "no source": (few, None),
        "plenty of labels": (truth.keep_labels(range(160)), source),
        "shuffled labels": (few, source.with_labels(np.random.default_rng(0).permutation(source.labels))),
        "no features in the source": (few, Network(source.adjacency, source.labels)),
        "no features in the target": (Network(truth.adjacency, truth.labels).keep_labels(range(20)), source),
    }
    for case, (target, given) in cases.items():
        assert not AutoClassifier().fit(target, source=given).weights_.index.isin(SELF_TRAINED).any(), case


def alone_and_helped(truth, source, labelled, repeats):
    methods = {"alone": AutoClassifier(), "helped": (AutoClassifier(), source)}
    results = tlnet.compare(methods, truth, labelled, repeats, cache=False, progress=False)
    return results.groupby("method", observed=True).accuracy.mean()


def test_cora_helps_citeseer_by_two_points(real):
    means = alone_and_helped(real("citeseer"), real("cora"), 0.01, 5)
    assert means["helped"] > means["alone"] + 0.02


def test_a_source_whose_words_matter_does_not_mislead_a_target_whose_words_hardly_do():
    truth = generate(1000, 4000, 5, homophily=0.85, n_features=400, topical=0.1, random_state=5)
    source = generate(1000, 1500, 4, homophily=0.5, n_features=400, topical=0.3, random_state=102)
    means = alone_and_helped(truth, source, 0.03, 4)
    assert means["helped"] > means["alone"] - 0.01
