"""Sets of classes, the least certain nodes, and suspect labels."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tlnet
from tlnet.review.doubt import prediction_sets
from tlnet.review.held_out import HeldOut

TRUTH = tlnet.datasets.generate(2500, 6000, 6, homophily=0.7, n_features=200, topical=0.15)
TAGS = tlnet.datasets.generate(2000, 12_000, 6, labels_per_node=1.6, homophily=0.9)


@pytest.mark.parametrize("truth", [TRUTH, TAGS], ids=["single-label", "multi-label"])
@pytest.mark.parametrize("name", ["LabelSpreading", "AutoClassifier"])
def test_sets_cover_grow_and_hold_the_prediction(truth, name):
    model = getattr(tlnet, name)().fit(truth.keep_labels(range(600)))
    sets, wider = model.predict_sets(0.9).to_numpy(), model.predict_sets(0.98).to_numpy()
    assert 0.87 < (sets >= truth.indicator)[600:].all(axis=1).mean() < 0.97
    assert np.array_equal(sets[:600], truth.indicator[:600]) and (wider >= sets).all() and wider.sum() > sets.sum()
    predicted = model.predict() if truth.multilabel else pd.get_dummies(model.predict())
    assert (sets >= predicted.to_numpy()).all()


def test_the_threshold_leaves_a_standard_error_to_spare():
    network, given = tlnet.Network(np.zeros((101, 101)), [0] * 100 + [None], classes=[0, 1]), np.arange(1, 101) / 100
    held = HeldOut(network, np.arange(100), np.column_stack([given, 1 - given]), network.indicator[:100])
    proba = np.tile([0.08, 0.079], (101, 1))
    # 90 of the 100 must reach the threshold, and 3 more.
    assert prediction_sets(held, np.ones(101), proba, 0.9)[100].tolist() == [True, False]
    assert prediction_sets(held, np.r_[np.ones(100), 12], proba * 0, 0.9)[100].all()


def test_sets_stay_honest_far_from_the_labels():
    model = tlnet.AutoClassifier().fit(TRUTH.keep_labels(tlnet.snowball(TRUTH, 150).nodes))
    assert model.predict_sets().to_numpy()[TRUTH.indicator].mean() > 0.88


@pytest.mark.parametrize("coverage", [0, 1, 90, np.nan])
def test_coverage_is_a_share(coverage):
    with pytest.raises(ValueError, match="between 0 and 1"):
        tlnet.WvRN().fit(TRUTH.keep_labels(range(30))).predict_sets(coverage)


def test_no_evidence_is_least_certain():
    model = tlnet.WvRN().fit(TRUTH.keep_labels(range(300)))
    order, n = model.least_certain(), model.no_evidence_.sum()
    assert n and len(order) == 2200 and model.no_evidence_[order.index[:n]].all()
    assert order.iloc[n:].is_monotonic_increasing and np.allclose(order, model.predict_proba().max(axis=1)[order.index])


def test_a_doubtful_second_tag_lowers_the_confidence():
    proba = np.array([[0.99, 0.01], [0.99, 0.5]])
    sure, unsure = HeldOut(TAGS, np.arange(2), proba, proba >= 0.5).confidence
    assert sure == pytest.approx(0.99) and unsure == pytest.approx(2 * 1.49 / 3.49)


@pytest.mark.parametrize("name", ["WvRN", "AutoClassifier"])
def test_planted_errors_come_first(name):
    truth = tlnet.datasets.generate(600, 4000, 5, homophily=0.9)
    labels = truth.labels.to_numpy(copy=True)
    labels[:50] = (labels[:50] + 1) % 5
    table = getattr(tlnet, name)().fit(truth.with_labels(labels).keep_labels(range(500))).suspects()
    assert sorted(table.index) == list(range(500)) and table.probability.is_monotonic_increasing
    assert (table.index[:50] < 50).mean() > 0.8 and (table.label == labels[table.index]).all()
    assert (table.suggested == truth.labels[table.index]).iloc[:50].mean() > 0.8


def test_a_missing_or_extra_tag_is_named():
    Y = TAGS.indicator.copy()
    Y[:100, 5] ^= True
    top = tlnet.AutoClassifier().fit(TAGS.with_labels(Y).keep_labels(range(900))).suspects().iloc[:50]
    planted = top[top.index < 100]
    assert len(planted) > 20 and (planted.label == 5).mean() > 0.8
    assert np.array_equal(top.given, Y[top.index, top.label])


@settings(max_examples=5)
@given(order=st.permutations(range(30)))
def test_reordering_nodes_changes_no_suspect(random_network, order):
    net = random_network(features=False).keep_labels(range(20))
    other = tlnet.Network(net.adjacency[order][:, order], net.labels, nodes=order)
    first, second = (tlnet.WvRN().fit(network).suspects().probability for network in (net, other))
    np.testing.assert_allclose(second[first.index], first, atol=2e-3)
