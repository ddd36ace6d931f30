import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import tlnet
from tlnet import plots


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_curves_show_the_mean_and_the_table_is_saved_beside_them(tmp_path, monkeypatch):
    monkeypatch.setenv("TLNET_OUT", str(tmp_path))
    results = pd.DataFrame({"method": "ICA", "labelled": [0.1, 0.1, 0.2, 0.2], "accuracy": [0.5, 0.7, 0.8, 1.0]})
    fig = plots.curves(results)
    np.testing.assert_allclose(fig.axes[0].lines[0].get_xydata(), [[0.1, 0.6], [0.2, 0.9]])
    plots.save(fig, "f", results)
    assert pd.read_csv(tmp_path / "f.csv").equals(results) and (tmp_path / "f.png").exists()


def test_a_saved_table_holds_no_formula(tmp_path, monkeypatch):
    monkeypatch.setenv("TLNET_OUT", str(tmp_path))
    plots.save(plt.figure(), "f", pd.DataFrame({"=a": ["@b", "-5"]}, ["+c", "d"]))
    assert (tmp_path / "f.csv").read_text().split() == [",'=a", "'+c,'@b", "d,-5"]


def test_a_large_network_is_drawn_in_part_with_a_short_legend():
    net = tlnet.datasets.generate(5000, n_classes=30, labels_per_node=2).keep_labels(range(1000))
    ax = plots.predictions(tlnet.WvRN().fit(net), max_nodes=100).axes[0]
    assert ax.get_title() == "100 of 5,000 nodes" and len(ax.get_legend().texts) <= 13


def test_labels_and_ids_are_never_read_as_mathematics():
    net = tlnet.Network(np.eye(3, k=1), [r"$\nope{$", None, "_b"], nodes=["$a^^$", "b", "c"])
    fig = plots.draw(net)
    fig.canvas.draw()
    assert len(fig.axes[0].get_legend().texts) == 3


def test_the_explanation_shows_each_view_and_each_sources_trust():
    source = tlnet.datasets.generate(150, n_features=40).declare(feature_space="words", label_space="topics")
    for n_known in (0, 20):
        model = tlnet.AutoClassifier().fit(source.keep_labels(range(n_known)), source=source)
        shares, _, trust = ([bar.get_width() for bar in ax.patches] for ax in plots.explanation(model).axes)
        assert shares == pytest.approx(model.explain().share.tolist()) and trust == model.sources_.trust.tolist()
