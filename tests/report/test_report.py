import re
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from scipy.sparse.csgraph import breadth_first_order

import tlnet
from tlnet import report
from tlnet.datasets import generate

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
IDS = ["007", "-5", "NA", "=1+1", "<b>", "Zoë", "@x", "'=x"]
LABELS = ["<i>", None, None, None, None, r"$\nothing$", "=2+2", None]


class Written:
    """What a user finds in the output folder."""

    def __init__(self, folder, model, *more):
        predictions, page, to_check, to_label = report.write_results(folder, model, *more)
        self.predictions, self.to_check, self.to_label = (
            pd.read_csv(path, dtype={"id": str, "label": str}, keep_default_na=False)
            for path in (predictions, to_check, to_label)
        )
        self.html = page.read_text("utf-8")
        self.text = words(re.sub(r"<(svg|style).*?</\1>", "", self.html, flags=re.S))
        self.verdict = words(re.search(r'<div class="verdict.*?</div>', self.html, re.S)[0])
        assert not re.search(r"\b(nan|NaN|inf)\b|\bNone\b(?! stands)", self.text)

    def rows_after(self, heading):
        body = re.search(f"{heading}.*?<tbody>(.*?)</tbody>", self.html, re.S)[1]
        return [[words(cell) for cell in re.findall("<td.*?</td>", row)] for row in body.split("</tr>")[:-1]]


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())


def some_known(network, n):
    return network.keep_labels(network.nodes[np.random.default_rng(0).permutation(network.n_nodes)[:n]])


def test_ids_and_labels_stay_text(tmp_path):
    path = np.eye(8, k=1)
    path[6, 7] = 0
    model = tlnet.LabelSpreading().fit(tlnet.Network(path, LABELS, nodes=IDS, name="<u>"))
    out = Written(tmp_path, model, None, {"<b>": report.plot_classes(model.network_)})
    plt.close("all")
    table = out.predictions
    assert table.columns[:5].tolist() == ["id", "label", "probability", "given", "evidence"]
    assert table.id.tolist() == ["007", "-5", "NA", "'=1+1", "<b>", "Zoë", "'@x", "''=x"]
    assert table.label[6] == table.plausible[6] == "'=2+2"
    assert table.given.tolist() == [label is not None for label in LABELS]
    assert table.evidence.tolist() == [True] * 7 + [False]
    assert table.probability.tolist() == pytest.approx(model.predict_proba().max(axis=1).tolist(), abs=1e-4)
    np.testing.assert_allclose(table[[f"p({name})" for name in model.classes_]], model.predict_proba(), atol=1e-4)
    assert set(out.to_label.id) == set(table.id[~table.given])
    assert "&lt;b&gt;" in out.html and not re.search("<[biu]>", out.html)
    assert set(re.findall(r'(?:src|href)="(.)', out.html)) == {"#"}
    assert out.rows_after("least certain</h3>")[0][::3] == ["'=x", "no"]


def test_the_questions_are_answered_in_order_with_the_models_own_figures(tmp_path):
    model = tlnet.AutoClassifier().fit(some_known(generate(400, homophily=0.55), 150))
    out, assessment = Written(tmp_path, model), model.assess()
    topics = ["accurate", "accept", "each class", "wrong", "label next", "Why", "went in"]
    assert all(topic in title for topic, title in zip(topics, re.findall("<h2.*?</h2>", out.html), strict=True))
    assert out.verdict.startswith(f"Expect about {assessment.accuracy:.0%} of")
    cutoff = float(re.search(r"For 90% right, accept a probability of ([\d.]+)", out.text)[1])
    accepted = out.predictions.query("not given").probability >= cutoff
    assert accepted.mean() == pytest.approx(assessment.cutoffs.share[0.9], abs=0.01)
    sets = model.predict_sets(0.9)
    assert [set(cell.split(";")) for cell in out.predictions.plausible] == [
        set(map(str, sets.columns[row])) for row in sets.to_numpy()
    ]
    assert out.to_label.id.astype(int).tolist() == tlnet.suggest(model.network_, 20, model=model).tolist()
    assert out.html.count("<details") == 3


def test_a_wrong_label_heads_the_list_to_check(tmp_path):
    network = generate(200, homophily=0.95)
    labels, hub = network.labels, network.adjacency.sum(axis=1).argmax()
    right, labels[hub] = labels[hub], (labels[hub] + 1) % 3
    out = Written(tmp_path, tlnet.WvRN().fit(network.with_labels(labels)))
    assert out.to_check.loc[0, ["id", "suggested"]].astype(int).tolist() == [hub, right]
    assert (out.to_check.label != out.to_check.suggested.astype(str)).all()
    assert "nothing to predict" in out.text and out.to_label.empty


def test_labels_from_one_region_get_no_figure_until_the_random_sample_is_labelled(tmp_path):
    truth = generate(1500, n_classes=6, homophily=0.95)
    region = breadth_first_order(truth.adjacency, truth.adjacency.indices[0])[0][:100]
    out = Written(tmp_path, tlnet.LabelSpreading().fit(truth.keep_labels(region)))
    assert "cannot be told" in out.verdict and "Expect" not in out.verdict and "accept a probability" not in out.text
    assert f"speak for {out.predictions.covered.sum()} of" in out.text
    sample = out.to_label.query("purpose == 'measure accuracy'").id.astype(int)
    assert "Expect" in Written(tmp_path, tlnet.LabelSpreading().fit(truth.keep_labels([*region, *sample]))).verdict


def test_a_rare_class_that_ranks_well_is_not_dismissed():
    network, rng = generate(1500, n_classes=2, homophily=0.95), np.random.default_rng(0)
    rare = network.indicator[:, 0] & (rng.random(1500) < 0.3)
    model = tlnet.LabelSpreading().fit(some_known(network.with_labels(np.where(rare, "fraud", "fine")), 900))
    verdict = " ".join(report.Findings(model).verdict)
    assert verdict.startswith("Use the ranking") and "p(fraud)" in verdict and "do not rely" not in verdict


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_labels_are_not_to_be_relied_on(seed):
    shuffled = generate(300).with_labels(np.random.default_rng(seed).permutation(np.arange(300) % 4))
    assert "do not rely" in report.Findings(tlnet.WvRN().fit(some_known(shuffled, 200))).verdict[0]


def test_several_labels_share_a_row_and_are_judged_together(tmp_path):
    model = tlnet.LabelSpreading().fit(some_known(generate(150, labels_per_node=2), 70))
    out, predicted, proba = Written(tmp_path, model), model.predict(), model.predict_proba()
    for node, row in out.predictions.iterrows():
        labels = [int(label) for label in row.label.split(";")]
        chances = [float(chance) for chance in row.probability.split(";")]
        assert set(labels) == set(predicted.columns[predicted.loc[node]])
        assert chances == sorted(chances, reverse=True) == pytest.approx(proba.loc[node, labels].tolist(), abs=1e-4)
    assert [int(row[0]) for row in out.rows_after("least certain</h3>")] == model.least_certain().index.tolist()
    has = [model.network_.labels.at[int(row.id), int(row.label)] for row in out.to_check.itertuples()]
    assert has and out.to_check.change.tolist() == ["remove" if given else "add" for given in has]


def test_examples_of_one_class_give_a_ranking_and_no_labels(tmp_path):
    truth = generate(200, homophily=0.95)
    examples = truth.with_labels(dict.fromkeys(truth.nodes[truth.indicator[:, 0]][:12], "fraud"))
    methods = report.methods_for(examples)
    out = Written(tmp_path, report.fit(methods, examples), report.cross_validate(methods, examples))
    unknown = out.predictions.query("not given")
    assert "ranked but not labelled" in out.verdict and set(unknown.label) == set(unknown.probability) == {""}
    assert truth.indicator[unknown.nlargest(20, "score").index, 0].mean() > 0.8


def test_a_source_alone_gives_labels_and_no_accuracy(tmp_path):
    source = generate(200, n_features=60, name="last year").declare(feature_space="words")
    target = source.subnetwork(range(150)).with_labels(None)
    methods = report.methods_for(target, source.with_labels(source.labels.map("topic {}".format)))
    model = report.fit(methods, target)
    out = Written(tmp_path, model, report.cross_validate(methods, target))
    assert "accuracy cannot be measured" in out.verdict and "%" not in out.verdict
    assert f"likeness {model.sources_.likeness.iloc[0]:.2f}" in out.verdict
    assert out.predictions.label.str.startswith("topic").all() and out.to_check.empty


@pytest.mark.parametrize("method", ["AutoClassifier", "Prior"])
@pytest.mark.parametrize("labels", [["a", None, None], ["a", "b", None], ["a", "a", "a"], [{"a", "b"}, {"b"}, None]])
def test_the_smallest_inputs_still_get_a_report(method, labels, tmp_path):
    network = tlnet.Network(np.eye(3, k=1), labels)
    methods = report.methods_for(network, method=method)
    methods = {name: methods[name] for name in (method, "Prior")}
    model = report.fit(methods, network)
    out = Written(tmp_path, model, report.cross_validate(methods, network, fitted=model, progress=False))
    assert len(out.predictions) == 3 and "No figure can be given" in out.text


def test_names_in_any_script_stay_whole_and_stay_text(tmp_path):
    stem = "Computer Science and Engineering, Department of "
    names = ["機械学習", "컴퓨터 과학", "कंप्यूटर विज्ञान", stem + "Theory", stem + "Systems", "bell\a"]
    out = Written(tmp_path, tlnet.WvRN().fit(tlnet.Network(np.eye(7, k=1), [*names, None], nodes=[*names, "?"])))
    legend = re.search('<ul class="legend">.*?</ul>', out.html, re.S)[0]
    assert set(re.findall("<bdi>(.*?)</bdi>", legend)) == set(names)
    drawing = ElementTree.fromstring(re.search("<svg.*?</svg>", out.html, re.S)[0])
    assert set(names[:2]) <= set(drawing.itertext())


def test_nodes_to_explain_may_be_named_as_text():
    model = tlnet.WvRN().fit(generate(50).keep_labels(range(20)))
    assert [why.node for why in report.Findings(model, explain=["30", 4]).explanations] == [30, 4]
    with pytest.raises(ValueError, match="Cannot explain 'x'"):
        report.Findings(model, explain=["x"])
