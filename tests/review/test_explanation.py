"""An explanation's picture and tables, in which users' text stays text."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import tlnet
from tlnet.review import Explanation

SVG, TAG = "{http://www.w3.org/2000/svg}", '<b x="1">&'


def star(n, labels, nodes=None):
    W = np.zeros((n, n))
    W[0, 1:] = 1
    return tlnet.Network(W, labels, nodes=nodes)


def test_users_text_stays_text():
    network = star(4, [None, TAG, "東京", None], nodes=[TAG + "0", "<i>", ("t", 1), "bell\x07"])
    table = pd.DataFrame({TAG: [0.5]}, ["<i>"])
    explanation = Explanation(network, TAG + "0", TAG, 0.9, table, table, table)
    texts = [text.text for text in ElementTree.fromstring(explanation.svg()).iter(SVG + "text")]
    assert {TAG, "東京", "<i>", "('t', 1)", "not known"} <= set(texts)
    assert "<b x" not in explanation._repr_html_() and "<i>" not in explanation._repr_html_()
    assert "probability 0.90" in repr(explanation)


def test_a_hub_shows_its_known_neighbours_and_counts_the_rest():
    network, empty = star(201, [None] * 198 + ["a", "a", "b"]), pd.DataFrame()
    picture = ElementTree.fromstring(Explanation(network, 0, "a", 0.7, empty, empty, empty).svg())
    fills = {dot[0].text: dot.get("fill") for dot in picture.iter(SVG + "circle")}
    assert fills["0: a"] == fills["198: a"] == fills["199: a"] != fills["200: b"]
    assert "176 more neighbours are not drawn" in picture.itertext()


@pytest.mark.parametrize("label", [None, [], ["x", "y"]])
def test_a_lone_node_with_no_label_or_several(label):
    network, empty = tlnet.Network(np.zeros((2, 2)), [None, {"x", "z"}]), pd.DataFrame()
    explanation = Explanation(network, 0, label, np.nan, empty, pd.DataFrame({"hops": [2]}, [1]), empty)
    assert ("x, y" if label else "no label") in repr(explanation) and "nan" not in explanation._repr_html_()
    assert "1" in ElementTree.fromstring(explanation.svg()).itertext()
