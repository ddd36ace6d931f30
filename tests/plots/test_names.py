import matplotlib.pyplot as plt
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import tlnet
from tlnet import plots
from tlnet.plots.style import distinct

STEM = "Computer Science and Engineering, "


def test_classes_that_begin_alike_keep_their_own_legend_entries():
    names = [STEM + "Theory", STEM + "Systems", "(no label)"]
    legend = plots.draw(tlnet.Network(np.eye(4, k=1), [*names, None])).axes[0].get_legend()
    plt.close("all")
    texts = [text.get_text() for text in legend.texts]
    assert len(texts) == 4 and texts[1].endswith("Systems") and texts[2].endswith("Theory")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab \n", max_size=40).map(STEM.__add__), max_size=8))
def test_shortened_names_are_short_and_all_different(names):
    short = distinct(names, 20)
    assert len(set(short)) == len(names) and all(len(name) <= 24 for name in short)
