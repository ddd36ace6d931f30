import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from tlnet import AutoClassifier, Network
from tlnet.auto.transfer import CREDIT, WORTH, _rebalanced, advise, task, trust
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
    with pytest.raises(ValueError, match="shares no features, nor do the nodes' roles predict"):
        advise(target, {"s": relabelled(Network(source.adjacency), source.labels)}, None)


def test_labels_expose_a_misleading_source_which_then_changes_nothing():
    target, good = papers(0).keep_labels(range(12)), papers(1)
    wrong, own = relabelled(good, (good.labels + 1) % 4), unsure(target)
    assert advise(target, {"wrong": wrong}, own).verdict is own
    both = advise(target, {"wrong": wrong, "good": good}, own)
    assert both.sources.trust.tolist() == [0, pytest.approx(WORTH / (WORTH + 12), abs=0.001)]
    assert both.verdict.chances == pytest.approx(advise(target, {"good": good}, own).verdict.chances)
    assert both.views.share.sum() + both.kept == pytest.approx(1)


# Through AutoClassifier


def fitted(target, source):
    return AutoClassifier().fit(target, source=source)


def accuracy(truth, n, source):
    return (fitted(truth.keep_labels(range(n)), source).predict() == truth.labels)[n:].mean()


@pytest.mark.parametrize("names", [NAMES, np.arange(4), np.array([False, True, True, False])])
def test_without_labels_it_predicts_the_sources_classes_whatever_they_are_called(names):
    truth, source = (net.with_labels(names[net.labels]) for net in (papers(0), papers(1)))
    model = fitted(truth.with_labels(None), source)
    assert (model.predict() == truth.labels).mean() > 0.85
    assert model.predict_proba().sum(axis=1).to_numpy() == pytest.approx(1)
    assert np.isnan(model.assess().accuracy) and model.explain().alone.isna().all()


def test_named_features_and_classes_match_in_any_order_and_in_part():
    words = np.array([a + b for a in "abcdefgh" for b in "abcdefghij"])

    def named(net, columns, classes):
        X = net.features[:, columns]
        return Network(net.adjacency, NAMES[net.labels], X, feature_names=words[columns], classes=classes)

    truth = named(papers(0), np.arange(80), NAMES)
    source = named(papers(1, 600), np.random.default_rng(0).permutation(80)[:60], NAMES[::-1])
    # One known node: three of the four classes can only come from the source.
    model = fitted(truth.keep_labels([0]), source)
    assert model.sources_.loc["source", ["shared features", "shared classes"]].tolist() == [60, 4]
    assert (model.predict() == truth.labels).mean() > 0.8


def test_a_class_that_the_source_lacks_comes_from_the_targets_labels():
    truth, source = papers(0), papers(1)
    model = fitted(truth.keep_labels(range(40)), source.keep_labels(source.labels != 0))
    assert model.sources_.trust.item() > 0.3
    assert (model.predict()[truth.labels == 0] == 0).mean() > 0.8


def test_two_sources_pool_their_classes_for_a_target_that_has_none():
    truth, *sources = (net.with_labels(NAMES[net.labels]) for net in map(papers, range(3)))
    sources = [
        net.with_labels(net.labels[net.labels != name].to_dict()) for net, name in zip(sources, NAMES, strict=False)
    ]
    assert set(fitted(truth.with_labels(None), sources).predict()) == set(NAMES)


def test_a_source_that_shares_no_class_changes_nothing_and_says_so():
    target, source = papers(0).keep_labels(range(12)), generate(200, n_features=80)
    model = fitted(target, source)
    assert model.predict_proba().equals(fitted(target, None).predict_proba())
    assert model.sources_.trust.item() == 0 and "lends nothing" in model.sources_.note.item()


def test_a_source_helps_a_few_labels():
    assert accuracy(papers(0), 4, papers(1)) > accuracy(papers(0), 4, None) + 0.1


def test_known_labels_move_the_sources_class_balance():
    truth, source = (papers(seed, 1000, topical=0.1, homophily=0) for seed in (0, 1))
    truth = truth.subnetwork((truth.labels == 3) | (truth.nodes % 5 == 0))
    shares = [fitted(truth.keep_labels(truth.nodes[:n]), source).predict_proba()[3].iloc[200:].mean() for n in (0, 200)]
    actual = (truth.labels == 3).mean()
    assert shares[0] < actual - 0.15 and shares[1] == pytest.approx(actual, abs=0.1)


def test_a_held_out_label_does_not_reach_its_own_lent_chances():
    rng, rows = np.random.default_rng(0), np.arange(12)
    chances, labels = rng.dirichlet(np.ones(4), 20), np.eye(4, dtype=bool)[rng.integers(4, size=20)]
    labels[12:] = False
    hidden = labels & (np.arange(20) > 0)[:, None]
    assert _rebalanced(chances, labels, rows)[20] == pytest.approx(_rebalanced(chances, hidden, rows[:0])[0])


@given(st.integers(0, 10_000))
def test_awkward_pairs_give_probabilities_or_a_refusal(seed):
    rng = np.random.default_rng(seed)

    def network(sizes):
        n, per_node = rng.choice(sizes), rng.choice([1, 1.5])
        options = {"labels_per_node": per_node, "n_features": rng.choice([0, 1, 12]), "topical": 0.9}
        net = generate(n, rng.choice([0, n // 3, n - 1]) if n > 5 else 0, 3, random_state=seed + n, **options)
        return net.declare(feature_space="words", label_space="topics")

    truth, source = network([1, 3, 40]), network([2, 60, 60])
    target = truth.keep_labels(truth.nodes[: rng.choice([0, 0, 1, 5])])
    try:
        proba = fitted(target, source).predict_proba().to_numpy()
    except ValueError as error:
        assert "no source has anything to offer" in str(error) and not target.known.any()
    else:
        assert ((proba >= 0) & (proba <= 1)).all()


def test_real_airports_need_no_target_label(real):
    assert accuracy(real("airports-brazil"), 0, real("airports-usa")) > 0.72


def test_real_networks_with_nothing_in_common_are_refused(real):
    with pytest.raises(ValueError, match="no source has anything to offer"):
        fitted(real("citeseer").with_labels(None), real("cora"))
