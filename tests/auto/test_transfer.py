import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from tlnet import Network
from tlnet.auto.transfer import CREDIT, WORTH, advise, task, trust
from tlnet.auto.verdict import Verdict
from tlnet.datasets import generate

NAMES = np.array(["art", "law", "maths", "physics"])


def papers(seed, n=300, **options):
    net = generate(n, 3 * n, n_features=80, random_state=seed, **options)
    return net.declare(feature_space="words", label_space="topics")


def relabelled(net, labels):
    return net.with_labels(labels).declare(label_space="topics")


def unsure(target):
    """The verdict of an own model that has learned nothing."""
    rows, chances = np.flatnonzero(target.known), np.full(target.indicator.shape, 1 / len(target.classes))
    return Verdict(chances, rows, chances[rows])


@given(st.integers(0, 1000), st.integers(0, 60))
def test_trust_is_the_best_on_a_grid(seed, n):
    rng = np.random.default_rng(seed)
    Y = np.eye(3)[rng.integers(3, size=n)]
    own, lent = (log_softmax(rng.normal(size=(n, 3)) + rng.uniform(-1, 2) * Y, axis=1) for _ in range(2))

    def objective(t):
        pool = np.exp(own) ** (1 - t) * np.exp(lent) ** t
        return CREDIT * np.sqrt(max(n, 1) / 3) * t + np.log((pool * Y).sum(axis=1) / pool.sum(axis=1)).sum()

    assert trust(own, lent, Y) == pytest.approx(max(np.linspace(0, WORTH / (WORTH + n), 201), key=objective), abs=0.005)


@pytest.mark.parametrize("labels_per_node", [1, 1.5])
@pytest.mark.parametrize("label_space", [None, "topics"])
def test_a_target_without_classes_takes_the_sources(labels_per_node, label_space):
    truth, source = (papers(seed, labels_per_node=labels_per_node) for seed in (0, 1))
    source = source.with_labels(source.labels).declare(label_space=label_space)
    target, prior = task(truth.with_labels(None), {"s": source})
    assert target.classes.equals(source.classes) and target.multilabel == source.multilabel
    assert prior == pytest.approx(source.indicator.mean(axis=0))
    chances = advise(target, {"s": source}, None).verdict.chances
    assert chances.sum(axis=1) == pytest.approx(1)
    assert truth.indicator[np.arange(300), chances.argmax(axis=1)].mean() > 0.75


def test_a_few_labels_do_not_hide_the_classes_that_they_missed_but_many_do():
    truth, source = (papers(seed).with_labels(NAMES[papers(seed).labels]) for seed in (0, 1))
    assert set(task(truth.with_labels({0: "law"}), {"s": source})[0].classes) == set(NAMES)
    many = truth.with_labels(truth.labels[truth.labels != "art"].to_dict())
    assert task(many, {"s": source})[0].classes.equals(many.classes)


def test_without_labels_it_refuses_sources_that_have_nothing_to_offer():
    target, source = papers(0).keep_labels([]), papers(1)
    with pytest.raises(ValueError, match="no known labels"):
        task(target, {})
    with pytest.raises(ValueError, match="'s' lends nothing: it shares fewer than two"):
        task(target, {"s": source.with_labels(source.labels)})
    with pytest.raises(ValueError, match=r"roles, but no features\) does not predict"):
        advise(target, {"s": relabelled(Network(source.adjacency), source.labels)}, None)


def test_labels_expose_a_misleading_source_which_then_changes_nothing():
    target, good = papers(0).keep_labels(range(12)), papers(1)
    wrong, own = relabelled(good, (good.labels + 1) % 4), unsure(target)
    assert advise(target, {"wrong": wrong}, own).verdict is own
    both = advise(target, {"wrong": wrong, "good": good}, own)
    assert both.sources.trust.tolist() == [0, pytest.approx(WORTH / (WORTH + 12), abs=0.001)]
    assert both.verdict.chances == pytest.approx(advise(target, {"good": good}, own).verdict.chances)
    assert both.views.share.sum() + both.kept == pytest.approx(1)
