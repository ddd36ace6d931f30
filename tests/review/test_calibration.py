"""Probabilities mean the same for every method."""

import numpy as np
import pytest

import tlnet
from tlnet.classifiers.base import NetworkClassifier
from tlnet.evaluation import calibration_error
from tlnet.review.calibration import SingleLabelCalibration

TRUTH = tlnet.datasets.generate(2500, 6000, 5, homophily=0.6, n_features=200, topical=0.15)
TARGET, HIDDEN = TRUTH.keep_labels(range(600)), np.arange(600, 2500)


@pytest.mark.parametrize("name", ["WvRN", "LabelSpreading", "ICA", "Random", "AutoClassifier"])
def test_single_label_probabilities_are_calibrated(name):
    model = getattr(tlnet, name)()
    model.set_params(**{"random_state": 0} if "random_state" in model.get_params() else {})
    assert calibration_error(model.fit(TARGET), TRUTH, HIDDEN) < 0.06


@pytest.mark.parametrize("power", [0.3, 1, 4])
def test_a_distortion_of_true_chances_is_undone(power):
    rng, n = np.random.default_rng(0), 2000
    chances = rng.dirichlet([0.5] * 3, n) * 0.85 + 0.05
    labels = (rng.random((n, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    network, rows = tlnet.datasets.generate(n).with_labels(labels), np.arange(n)
    found = SingleLabelCalibration(network, np.ones(3) / 3, rows, chances**power).probabilities(chances**power, rows)
    assert np.abs(found - chances).mean() < 0.02


class Counting(NetworkClassifier):
    fits = 0

    def _score(self, target, source):
        Counting.fits += 1
        return target.adjacency @ target.indicator


def test_scores_may_be_negative():
    class Margins(NetworkClassifier):
        def _score(self, target, source):
            return target.adjacency @ target.indicator - 0.5

    assert calibration_error(Margins().fit(TARGET), TRUTH, HIDDEN) < 0.15


def fits_during(call):
    before = Counting.fits
    call()
    return Counting.fits - before


def test_refits_wait_until_needed_and_happen_once():
    model = Counting().fit(TARGET)
    assert fits_during(model.predict) == 0
    assert fits_during(model.predict_proba) == 5
    assert fits_during(lambda: (model.assess(), model.suspects(), model.predict_sets(), model.least_certain())) == 0
    assert fits_during(lambda: model.fit(TRUTH.keep_labels(range(50))).suspects()) == 6


def test_several_labels_refit_no_more_than_needed_whatever_is_asked_first():
    target = tlnet.datasets.generate(2500, labels_per_node=1.6).keep_labels(range(2000))
    model, other = Counting().fit(target), Counting().fit(target)
    assert fits_during(model.predict) == 1
    assert fits_during(model.suspects) == 4
    other.suspects()
    assert other.predict_proba().equals(model.predict_proba())


def test_a_held_out_node_never_sees_its_label():
    class Peeking(NetworkClassifier):
        def _score(self, target, source):
            return target.indicator + 0.1

    held = Peeking().fit(TARGET).held_out()
    assert sorted(held.rows) == list(range(600)) and np.allclose(held.predict_proba(), 0.2)
    assert held.predict().nunique() == 1


@pytest.mark.parametrize("name", ["WvRN", "ICA", "Prior", "AutoClassifier"])
@pytest.mark.parametrize("other_classes", [False, True])
def test_only_positives_assert_nothing(name, other_classes):
    positives = TRUTH.nodes[TRUTH.indicator[:, 0]][:40]
    target = TRUTH.keep_labels(positives) if other_classes else TRUTH.with_labels(dict.fromkeys(positives, "yes"))
    model, rest = getattr(tlnet, name)().fit(target), ~target.known
    assert model.positives_only_ and np.isfinite(model.scores_).all(axis=None)
    assert model.predict()[rest].isna().all() and model.predict()[positives].notna().all()
    assert model.predict_proba()[rest].isna().all(axis=None) and model.predict_sets()[rest].all(axis=None)
    assert np.isnan(model.assess().accuracy) and "same label" in model.assess().reason
    assert model.class_counts().predicted.sum() == 0 and len(model.suspects()) == 40


def test_a_few_labels_of_one_class_give_no_certainty():
    model = tlnet.LabelSpreading().fit(TRUTH.keep_labels(TRUTH.nodes[TRUTH.indicator[:, 0]][:3]))
    inferred = ~model.network_.known & ~model.no_evidence_
    assert not model.positives_only_ and model.predict_proba()[inferred].max(axis=None) == pytest.approx(0.5, abs=0.01)
