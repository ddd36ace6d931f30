"""`compare` with a researcher's own methods, splits and metrics."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, PredefinedSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import tlnet
from tlnet.evaluation.cv import make_splits

SHOWN, SCORED = np.arange(60), np.arange(60, 200)


def network(n_classes=3, **options):
    return tlnet.datasets.generate(200, n_classes=n_classes, n_features=30, **options)


def row(method, net, **options):
    return tlnet.compare({"m": method}, net, cv=[(SHOWN, SCORED)], **options).iloc[0]


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("model", [GaussianNB(), make_pipeline(StandardScaler(), LogisticRegression())])
def test_a_scikit_learn_classifier_scores_as_it_does_by_hand(model, n_classes):
    net = network(n_classes)
    X, y = net.features.toarray(), net.labels.to_numpy()
    labels, proba = model.fit(X[SHOWN], y[SHOWN]).predict(X[SCORED]), model.predict_proba(X[SCORED])
    truth, ranked = (y[SCORED], proba[:, 1]) if n_classes == 2 else (net.indicator[SCORED], proba)
    expected = {
        "accuracy": metrics.accuracy_score(y[SCORED], labels),
        "balanced_accuracy": metrics.balanced_accuracy_score(y[SCORED], labels),
        "macro_f1": metrics.f1_score(y[SCORED], labels, average="macro"),
        "log_loss": metrics.log_loss(y[SCORED], proba),
        "roc_auc": metrics.roc_auc_score(truth, ranked),
        "average_precision": metrics.average_precision_score(truth, ranked),
    }
    own = [metrics.matthews_corrcoef, metrics.average_precision_score]
    found = row(model, net, metrics=[*expected, *own])
    assert found[list(expected)].to_dict() == pytest.approx(expected)
    assert found.matthews_corrcoef == pytest.approx(metrics.matthews_corrcoef(y[SCORED], labels))
    assert found.average_precision_score == pytest.approx(found.average_precision)


def test_several_labels_and_the_oracle():
    net = network(labels_per_node=1.5, topical=0.6)
    found = row(LinearSVC(), net, oracle="both", metrics=["micro_f1", "macro_f1", "hamming_loss", "roc_auc"])
    X, Y = net.features.toarray(), net.indicator
    margins = np.column_stack([LinearSVC().fit(X[SHOWN], y[SHOWN]).decision_function(X[SCORED]) for y in Y.T])
    assert found.macro_f1 == pytest.approx(metrics.f1_score(Y[SCORED], margins > 0, average="macro"))
    assert found.hamming_loss == pytest.approx(metrics.hamming_loss(Y[SCORED], margins > 0))
    assert found.roc_auc == pytest.approx(metrics.roc_auc_score(Y[SCORED], margins), abs=1e-3)
    assert found.oracle_micro_f1 > found.micro_f1


def test_one_vs_rest_is_ranked_for_its_class():
    net = network()
    by_name = row(
        LogisticRegression(),
        net.with_labels(net.labels.map("abc".__getitem__)).one_vs_rest("c"),
        metrics="average_precision",
    )
    by_flag = row(LogisticRegression(), net.with_labels(net.labels == 2), metrics="average_precision")
    assert by_name.average_precision == pytest.approx(by_flag.average_precision)


@pytest.mark.parametrize(
    "answer",
    [
        lambda model: model.predict()[::-1],
        lambda model: model.predict().to_dict(),
        lambda model: model.predict().to_numpy(),
        lambda model: model.predict_proba().iloc[::-1, ::-1],
        lambda model: model.scores_.to_numpy(),
    ],
)
def test_a_function_may_answer_in_any_form(answer):
    found = row(lambda net: answer(tlnet.LabelSpreading().fit(net)), network(homophily=0.9))
    assert found.accuracy == row(tlnet.LabelSpreading(), network(homophily=0.9)).accuracy


def test_integer_labels_reach_a_function_as_integers():
    def regression(net):
        known = net.known.to_numpy()
        assert known.sum() == 60 and net.labels[known].dtype.kind == "i"
        return LogisticRegression().fit(net.features[known], net.labels[known]).predict(net.features)

    assert row(regression, network()).accuracy == row(LogisticRegression(), network()).accuracy


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        (lambda net: np.full(200, 7), {}, "not among the classes"),
        (lambda net: np.zeros(200, int), {"metrics": "roc_auc"}, "only labels"),
        (LinearSVC(), {"metrics": "log_loss"}, "needs probabilities"),
        (LinearSVC(), {"metrics": "auc"}, "roc_auc"),
        (LinearSVC, {}, "not its class"),
    ],
)
def test_what_cannot_be_scored_is_refused(method, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        row(method, network(), **options)


class Fixed:
    def split(self, X, y):
        yield SHOWN, SCORED


@pytest.mark.parametrize("ids", [range(200), [f"n{i}" for i in range(200)]])
def test_given_splits_name_nodes_of_the_whole_network(ids):
    known = np.arange(200) % 10 > 0
    net = tlnet.Network(network().adjacency, network().labels.to_numpy(), nodes=ids).keep_labels(known)
    in_test = np.arange(200) >= 60
    forms = [(SHOWN, SCORED)], [(net.nodes[SHOWN], net.nodes[SCORED])], [(~in_test, in_test)], Fixed()
    for cv in (*forms, PredefinedSplit(in_test - 1)):
        ((shown, scored),) = make_splits(net, cv, None, 0).values()
        assert shown.tolist() == SHOWN[known[SHOWN]].tolist() and scored.tolist() == SCORED[known[SCORED]].tolist()
    for cv in (4, KFold(4)):
        assert [len(scored) for _, scored in make_splits(net, cv, None, 0).values()] == [45] * 4


@pytest.mark.parametrize("cv", [[(SHOWN, SHOWN)], [(SHOWN, [])], [(SHOWN, [999])], (SHOWN, SCORED), 0.5, "best", []])
def test_bad_splits_are_refused(cv):
    with pytest.raises(ValueError):
        make_splits(network(), cv, None, 0)


def test_so_many_labels_a_class():
    net = network().with_labels([0] * 100 + [1] * 97 + [2] * 3)
    for shown, scored in make_splits(net, tlnet.PerClassSplits(5, 3), None, 0).values():
        assert net.indicator[shown].sum(axis=0).tolist() == [5, 5, 2] and len(scored) == 188


def test_other_seeds_share_no_split():
    splits = [tuple(shown) for seed in range(4) for shown, _ in tlnet.RandomSplits(0.1, 10, seed).split(np.zeros(300))]
    assert len(set(splits)) == 40


def test_public_splits(real):
    net, (train, validation, test) = real("chameleon"), tlnet.datasets.public_splits("chameleon")[0]
    for cv, expected in (("public", train), ("public+validation", np.r_[train, validation])):
        shown, scored = next(iter(make_splits(net, cv, None, 0).values()))
        assert np.array_equal(shown, expected) and np.array_equal(scored, test)
    with pytest.raises(ValueError, match="all the nodes"):
        make_splits(tlnet.snowball(net, 100), "public", None, 0)


def test_a_frame_of_scores_must_name_the_classes():
    with pytest.raises(ValueError, match="not classes"):
        row(lambda net: pd.DataFrame(np.ones((200, 3)) / 3, columns=list("abc")), network())
