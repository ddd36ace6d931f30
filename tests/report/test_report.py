import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt

import tlnet
from tlnet import report

IDS = ["007", "-5", "NA", "=1+1", "<b>", "Zoë", "@x", "'=x"]
LABELS = ["<i>", None, None, None, None, r"$\nothing$", "=2+2", None]
QUICK = {"LabelSpreading": tlnet.LabelSpreading(), "Prior": tlnet.Prior()}


@pytest.fixture
def model():
    path = np.eye(8, k=1)
    path[6, 7] = 0
    return tlnet.LabelSpreading().fit(tlnet.Network(path, LABELS, nodes=IDS, name="<u>"))


def verdict_on(network, methods=QUICK):
    return report.verdict(report.cross_validate(methods, network, progress=False), network)


def test_ids_and_labels_stay_text(model, tmp_path):
    results = report.cross_validate(QUICK, model.network_, progress=False)
    figures = {"classes": report.plot_classes(model.network_), "scores": report.plot_scores(results)}
    csv, html = report.write_results(tmp_path, model, results, figures)
    plt.close("all")
    table = pd.read_csv(csv, dtype={"id": str}, keep_default_na=False)
    assert table.id.tolist() == ["007", "-5", "NA", "'=1+1", "<b>", "Zoë", "'@x", "''=x"]
    assert table.label[6] == "'=2+2"
    assert table.given.tolist() == [label is not None for label in LABELS]
    assert table.evidence.tolist() == [True] * 7 + [False]
    assert table.probability.tolist() == pytest.approx(model.predict_proba().max(axis=1).tolist(), abs=1e-4)
    page = html.read_text("utf-8")
    assert "&lt;b&gt;" in page and not re.search("<[biu]>", page)
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:", "data:"]


def test_several_labels_share_a_row_likeliest_first():
    network = tlnet.datasets.generate(80, labels_per_node=2).keep_labels(range(40))
    model = tlnet.LabelSpreading().fit(network)
    predicted, proba = model.predict(), model.predict_proba()
    for row in report.prediction_table(model).itertuples():
        labels = [int(label) for label in row.label.split(";")]
        chances = [float(chance) for chance in row.probability.split(";")]
        assert set(labels) == set(predicted.columns[predicted.loc[row.id]])
        assert chances == sorted(chances, reverse=True) == pytest.approx(proba.loc[row.id, labels].tolist(), abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_it_says_when_nothing_beats_the_majority_class(seed):
    shuffled = np.random.default_rng(seed).permutation(np.arange(200) % 4)
    assert verdict_on(tlnet.datasets.generate(200).with_labels(shuffled)).startswith("Nothing beats the majority")


def test_it_points_to_a_method_that_works():
    network = tlnet.datasets.generate(200)
    assert not re.search("Nothing|try it", verdict_on(network))
    assert re.search("LabelSpreading.*try it", verdict_on(network, {"Random": tlnet.Random(), **QUICK}))


@pytest.mark.parametrize(("n_known", "words"), [(1, "too few"), (2, "only 2 known"), (4, "only 4 known")])
def test_very_few_labels(n_known, words):
    assert words in verdict_on(tlnet.datasets.generate(50).keep_labels(range(n_known)))


def test_chance_agreement_counts_pairs_of_labelled_nodes():
    network = tlnet.Network(np.zeros((4, 4)), [{"a"}, {"a", "b"}, {"b"}, None])
    assert report.chance_agreement(network) == pytest.approx(2 / 3)


def test_the_chosen_method_comes_first_and_only_some_get_the_source():
    network, source = tlnet.datasets.generate(50), tlnet.datasets.generate(40)
    assert "TrICA" not in report.methods_for(network)
    methods = report.methods_for(network, source, "labelspreading")
    assert isinstance(report.fit(methods, network), tlnet.LabelSpreading)
    assert [name for name, method in methods.items() if isinstance(method, tuple)] == [
        "AutoClassifier",
        "TrICA",
    ]
    with pytest.raises(ValueError, match="one of AutoClassifier"):
        report.methods_for(network, method="best")
