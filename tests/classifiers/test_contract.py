"""What every classifier promises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import tlnet
from tlnet.evaluation import calibration_error, score
from tlnet.evaluation.methods import seeded

NAMES = [
    "LabelSpreading",
    "ICA",
    "PICA",
    "TrICA",
    "WvRN",
    "SCRN",
    "EdgeCluster",
    "Prior",
    "Random",
    "AutoClassifier",
]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(params=NAMES)
def model(request):
    return seeded(getattr(tlnet, request.param)(), 0)


def check_promises(model, target):
    proba, predicted, known = model.predict_proba(), model.predict(), target.known
    assert proba.index.equals(target.nodes) and proba.columns.equals(target.classes)
    assert ((proba >= 0) & (proba <= 1)).all(axis=None) and np.isfinite(model.scores_).all(axis=None)
    assert np.array_equal(predicted[known], target.labels[known]) and np.array_equal(
        proba[known], target.indicator[known]
    )
    inferred = ~known
    order = np.lexsort((proba[inferred].to_numpy(), model.scores_[inferred].to_numpy()), axis=1)
    assert (np.diff(np.take_along_axis(proba[inferred].to_numpy(), order, axis=1)) >= -1e-12).all()
    assert np.allclose(proba[model.no_evidence_], model.prior_)
    if target.multilabel:
        assert (model.predict(n_labels=1)[~known].sum(axis=1) == 1).all()
    else:
        assert np.allclose(proba.sum(axis=1), 1)
        assert np.allclose(
            proba.to_numpy()[np.arange(len(proba)), target.classes.get_indexer(predicted)], proba.max(axis=1)
        )


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("features", [False, True])
@pytest.mark.parametrize("shown", [range(12), [1], [1, 4, 7], range(30)], ids=["some", "one", "one class", "all"])
def test_promises(model, random_network, multilabel, features, shown):
    target = random_network(multilabel=multilabel, features=features).keep_labels(shown)
    check_promises(model.fit(target), target)


@pytest.mark.parametrize("labels", [["b", "b", "a", None], [{"b"}, {"b"}, {"a", "b"}, None]])
def test_no_edges_and_no_features_give_the_prior(model, labels):
    target = tlnet.Network(np.zeros((4, 4)), labels, nodes=[("x", 1), "y", 3, 4.5])
    check_promises(model.fit(target), target)
    if not isinstance(model, tlnet.Random):
        assert model.no_evidence_.tolist() == [False, False, False, True]
        assert model.predict_proba().iloc[3].idxmax() == "b"


def test_scikit_learn_conventions(model, random_network):
    target = random_network().keep_labels(range(12))
    with pytest.raises(NotFittedError):
        model.predict()
    with pytest.raises(TypeError):
        model.fit(target, target)
    with pytest.raises(ValueError, match="no known labels"):
        model.fit(target.keep_labels([]))
    settings_before, first = model.get_params(), model.fit(target).scores_
    assert model.get_params() == settings_before
    pd.testing.assert_frame_equal(clone(model).fit(random_network().keep_labels(range(12))).scores_, first)
    assert pickle.loads(pickle.dumps(model)).predict().equals(model.predict())


def test_an_earlier_fit_with_all_labels_leaks_nothing(model, random_network):
    used = random_network()
    clone(model).fit(used)
    after, fresh = (clone(model).fit(net.keep_labels(range(9))).scores_ for net in (used, random_network()))
    pd.testing.assert_frame_equal(after, fresh)


def test_the_display_escapes_labels(model):
    assert "<b>" not in model.fit(tlnet.Network(np.eye(3, k=1), ["<b>", None, "i"]))._repr_html_()


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("Prior", "Random")])
@pytest.mark.parametrize("labels_per_node", [1, 1.6])
def test_each_method_learns_and_is_calibrated_on_several_labels(name, labels_per_node):
    net = tlnet.datasets.generate(1200, 7000, 5, labels_per_node=labels_per_node, n_features=60, topical=0.4)
    target, hidden = net.keep_labels(range(400)), np.arange(400, 1200)
    model = seeded(getattr(tlnet, name)(), 0).fit(target)
    metric = "micro_f1" if net.multilabel else "accuracy"
    assert score(model, net, hidden)[metric] > score(tlnet.Prior().fit(target), net, hidden)[metric] + 0.15
    if net.multilabel:
        # Label spreading's scores favour large classes, and the chances must keep the scores' order.
        assert calibration_error(model, net, hidden) < (0.07 if name == "LabelSpreading" else 0.05)


@settings(max_examples=8)
@given(order=st.permutations(range(30)), multilabel=st.booleans())
def test_renaming_and_reordering_nodes_changes_nothing(random_network, order, multilabel):
    net = random_network(multilabel=multilabel).keep_labels(range(15))
    labels = net.indicator[order] if multilabel else net.labels.iloc[order].tolist()
    other = tlnet.Network(net.adjacency[order][:, order], labels, net.features[order], [f"n{i}" for i in order])
    SF = np.random.default_rng(0).poisson(0.7, (30, 5))
    pairs = [(m, clone(m)) for m in (tlnet.LabelSpreading(), tlnet.LabelSpreading(affinity="gaussian"), tlnet.WvRN())]
    for model, twin in [*pairs, (tlnet.SCRN(social_features=SF), tlnet.SCRN(social_features=SF[order]))]:
        np.testing.assert_allclose(twin.fit(other).scores_, model.fit(net).scores_.iloc[order], atol=1e-10)
        np.testing.assert_allclose(twin.predict_proba(), model.predict_proba().iloc[order], atol=2e-3)


def test_label_counts_are_matched_by_id_and_checked(random_network):
    model = tlnet.WvRN().fit(random_network(multilabel=True).keep_labels(range(12)))
    counts = pd.Series(np.arange(18) % 4, index=range(29, 11, -1))
    assert model.predict(n_labels=counts).sum(axis=1)[counts.index].equals(counts)
    for bad in (4, -1, 1.5, counts[1:], [1, 2]):
        with pytest.raises(ValueError, match="n_labels"):
            model.predict(n_labels=bad)
