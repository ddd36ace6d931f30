"""`assess`: a figure where the labels can tell, and none where they cannot."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_recall_fscore_support, roc_auc_score

import tlnet
from tlnet.evaluation import score
from tlnet.review.sampling import matched, sampling
from tlnet.review.tables import by_class

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TRUTH = tlnet.datasets.generate(3000, 7000, 5, homophily=0.75, n_features=200, topical=0.15)
TAGS = tlnet.datasets.generate(2000, 10_000, 5, labels_per_node=1.7)
DEGREE = np.diff(TRUTH.adjacency.indptr)


def actual(model, truth):
    return next(iter(score(model, truth, np.flatnonzero(~model.network_.known)).values()))


@pytest.mark.parametrize("truth", [TRUTH, TAGS], ids=["single-label", "multi-label"])
@pytest.mark.parametrize("name", ["WvRN", "Prior", "AutoClassifier"])
def test_random_labels_give_a_close_figure(truth, name):
    model = getattr(tlnet, name)().fit(truth.keep_labels(range(600)))
    found = model.assess()
    assert found.low < actual(model, truth) < found.high < found.low + 0.11
    assert found.representative and found.to_label.empty and found.covered.equals(~model.network_.known)
    assert found.baseline == pytest.approx(actual(tlnet.Prior().fit(model.network_), truth), abs=0.05)
    assert f"{found.accuracy:.0%}" in repr(found) and found.metric == ("Micro-F1" if truth.multilabel else "accuracy")


def test_random_samples_seldom_raise_an_alarm():
    small = TRUTH.subnetwork(range(500))
    draws = (np.random.default_rng(seed).permutation(500)[:60] for seed in range(12))
    assert sum(bool(sampling(small.keep_labels(nodes)).differences) for nodes in draws) <= 1


@pytest.mark.parametrize(
    "nodes, words",
    [
        (lambda: tlnet.snowball(TRUTH, 200).nodes, "closer together"),
        (lambda: np.argsort(-DEGREE)[:200], "more links"),
        (lambda: np.flatnonzero(TRUTH.indicator[:, :2].any(axis=1))[:200], "more alike"),
        (lambda: tlnet.suggest(TRUTH.keep_labels([]), 50), "more evenly"),
    ],
    ids=["one region", "hubs", "two classes", "suggested"],
)
def test_a_biased_sample_gives_no_figure_until_random_nodes_are_labelled(nodes, words):
    target = TRUTH.keep_labels(nodes())
    found = tlnet.AutoClassifier().fit(target).assess()
    assert np.isnan([found.accuracy, found.low, found.high]).all() and not found.representative
    assert words in " ".join(sampling(target).differences) and found.curve.empty and found.cutoffs.cutoff.isna().all()
    assert len(found.to_label) == 100 and not target.known[found.to_label].any()
    model = tlnet.AutoClassifier().fit(TRUTH.keep_labels(target.known | target.mask(found.to_label)))
    for again in (model.assess(), model.assess(found.to_label)):
        assert again.accuracy == pytest.approx(actual(model, TRUTH), abs=0.08)
    assert model.assess(found.to_label).n_held_out == 100


def test_the_covered_nodes_are_those_like_the_known():
    found = tlnet.WvRN().fit(TRUTH.keep_labels(np.flatnonzero(DEGREE > 4)[:300])).assess()
    assert np.isnan(found.accuracy) and 0.5 < found.covered_accuracy <= 1
    assert not found.covered[DEGREE < 3].any() and found.covered[DEGREE > 5].sum() > 100


def test_weights_correct_a_mild_bias():
    chance = (DEGREE + 1.0) / (DEGREE + 1.0).sum()
    model = tlnet.WvRN().fit(TRUTH.keep_labels(np.random.default_rng(0).choice(3000, 900, replace=False, p=chance)))
    found, truth = model.assess(), actual(model, TRUTH)
    assert not found.representative and found.low < truth < found.high
    weights, known = sampling(model.network_).weights, model.network_.known.to_numpy()
    assert np.average(DEGREE[known], weights=weights[known]) == pytest.approx(DEGREE[~known].mean(), rel=0.1)


def test_tilting_reaches_the_mean():
    values = np.linspace(0, 1, 50)
    assert np.average(values, weights=matched(np.ones(50), values, 0.7)) == pytest.approx(0.7, abs=1e-4)


def test_cutoffs_keep_their_precision():
    model = tlnet.AutoClassifier().fit(TRUTH.keep_labels(range(800)))
    found, proba, right = model.assess(), model.predict_proba().max(axis=1)[800:], model.predict() == TRUTH.labels
    for precision, (cutoff, share) in found.cutoffs.iterrows():
        assert right[800:][proba >= cutoff].mean() > precision - 0.03
        assert (proba >= cutoff).mean() == pytest.approx(share)
    assert found.curve.share.is_monotonic_increasing and found.curve.accuracy.iloc[-1] == pytest.approx(
        found.accuracy, abs=0.005
    )


def test_class_table_against_scikit_learn():
    held = (model := tlnet.WvRN().fit(TAGS.keep_labels(range(300)))).held_out()
    weights = np.random.default_rng(0).uniform(0.5, 2, 300)
    table = by_class(held, weights, np.zeros(5))
    precision, recall, *_ = precision_recall_fscore_support(held.truth, held.chosen, sample_weight=weights)
    assert np.allclose(table.precision, precision) and np.allclose(table.recall, recall) and table.ranks.all()
    assert np.allclose(table.roc_auc, roc_auc_score(held.truth, held.proba, average=None, sample_weight=weights))
    assert model.assess().held_out_accuracy == pytest.approx(f1_score(held.truth, held.chosen, average="micro"))


def test_shuffled_labels_rank_nothing():
    shuffled = TRUTH.with_labels(np.random.default_rng(0).permutation(TRUTH.labels.to_numpy()))
    found = tlnet.AutoClassifier().fit(shuffled.keep_labels(range(400))).assess()
    assert not found.classes.ranks.any() and found.low < found.baseline and found.cutoffs.cutoff.isna().all()


@pytest.mark.parametrize("truth", [TRUTH, TAGS], ids=["single-label", "multi-label"])
@pytest.mark.parametrize("n_known", [1, 2, 8])
def test_too_few_labels_give_no_figure_and_no_error(truth, n_known):
    model = tlnet.WvRN().fit(truth.keep_labels(range(n_known)))
    found = model.assess()
    assert np.isnan(found.accuracy) and "Too few" in found.reason and not found.covered.any()
    assert model.predict_sets()[n_known:].all(axis=None) and len(model.suspects()) == n_known


def test_no_target_labels_give_no_figure():
    class Borrowing(tlnet.WvRN):
        def _task(self, target, source):
            return target, np.full(5, 0.2)

        def _score(self, target, source):
            return np.random.default_rng(0).dirichlet(np.ones(5), target.n_nodes)

    model = Borrowing().fit(TRUTH.keep_labels([]))
    found = model.assess()
    assert np.isnan(found.accuracy) and "No node" in found.reason and len(found.to_label) == 100
    pd.testing.assert_frame_equal(model.predict_proba(), model.scores_, atol=1e-4)
    assert model.suspects().empty and model.predict_sets().all(axis=None)


def test_all_labels_known_and_no_edges():
    assert 0.5 < tlnet.WvRN().fit(TRUTH).assess().accuracy < 1
    apart = tlnet.Network(np.zeros((60, 60)), ["a", "a", "b"] * 10 + [None] * 30)
    assert tlnet.WvRN().fit(apart).assess().accuracy == pytest.approx(2 / 3)


def test_a_sample_must_be_labelled():
    with pytest.raises(ValueError, match="10 nodes of the sample have no label, such as 100"):
        tlnet.WvRN().fit(TRUTH.keep_labels(range(100))).assess(range(50, 110))
