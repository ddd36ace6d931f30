import re

import numpy as np
import pandas as pd
import pytest

import tlnet
from tlnet import report
from tlnet.datasets import generate

QUICK = {"LabelSpreading": tlnet.LabelSpreading(), "Prior": tlnet.Prior()}


def verdict_on(network, methods=QUICK):
    return report.verdict(report.cross_validate(methods, network, progress=False), network)


@pytest.mark.parametrize("seed", range(5))
def test_it_says_when_nothing_beats_the_majority_class(seed):
    shuffled = np.random.default_rng(seed).permutation(np.arange(200) % 4)
    assert verdict_on(generate(200).with_labels(shuffled)).startswith("Nothing beats the majority")


def test_it_points_to_a_method_that_works():
    network = generate(200)
    assert not re.search("Nothing|try it", verdict_on(network))
    assert re.search("LabelSpreading does better.*try it", verdict_on(network, {"Random": tlnet.Random(), **QUICK}))


@pytest.mark.parametrize(("rival", "advised"), [(0.964, False), (0.98, True)])
def test_a_method_is_called_better_only_if_its_figure_reads_higher(rival, advised):
    scores = {"WvRN": 0.956, "ICA": rival, "Prior": 0.3}
    results = pd.DataFrame(
        {"method": name, "labelled": 0.8, "split": k, "accuracy": score, "macro_f1": score}
        for name, score in scores.items()
        for k in range(5)
    )
    assert ("ICA does better" in report.verdict(results, generate(500))) == advised


@pytest.mark.parametrize("sizes", [(19, 18, 18, 17), (7, 7, 7), (30, 2)])
def test_the_baseline_is_the_largest_classs_share(sizes):
    network = generate(sum(sizes)).with_labels(np.repeat(range(len(sizes)), sizes))
    table = report.score_table(report.cross_validate(QUICK, network, progress=False), network)
    assert table.accuracy["Prior"] == pytest.approx(max(sizes) / sum(sizes))


def test_a_fitted_models_held_out_answers_stand_in_for_refits():
    network = generate(200).keep_labels(range(83))
    refitted = report.cross_validate(QUICK, network, progress=False)
    model, unusable = report.fit(QUICK, network), QUICK | {"LabelSpreading": None}
    reused = report.cross_validate(unusable, network, fitted=model)
    pd.testing.assert_frame_equal(reused, refitted[reused.columns])
    assert report.score_table(reused, network).accuracy.iloc[0] == pytest.approx(model.assess().held_out_accuracy)


@pytest.mark.parametrize(("labels", "words"), [("a", "too few"), ("aa", "all the same"), ("abab", "only 4 known")])
def test_very_few_labels(labels, words):
    assert words in verdict_on(generate(50).with_labels(dict(enumerate(labels))))


def test_chance_agreement_counts_pairs_of_labelled_nodes():
    network = tlnet.Network(np.zeros((4, 4)), [{"a"}, {"a", "b"}, {"b"}, None])
    assert report.chance_agreement(network) == pytest.approx(2 / 3)


def test_the_chosen_method_comes_first_and_only_some_get_the_source():
    network, source = generate(50), generate(40)
    assert "TrICA" not in report.methods_for(network)
    methods = report.methods_for(network, source, "labelspreading")
    assert isinstance(report.fit(methods, network), tlnet.LabelSpreading)
    assert [name for name, method in methods.items() if isinstance(method, tuple)] == ["AutoClassifier", "TrICA"]
    with pytest.raises(ValueError, match="one of AutoClassifier"):
        report.methods_for(network, method="best")


def test_without_labels_it_takes_a_source_and_the_method_that_can_use_it():
    network = generate(50).with_labels(None)
    with pytest.raises(ValueError, match="or a labelled network as source"):
        report.methods_for(network)
    with pytest.raises(ValueError, match="Only AutoClassifier"):
        report.methods_for(network, generate(40), "TrICA")
