import IPython.display
import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest

import tlnet
from tlnet import plots
from tlnet.notebook import as_list, claim


@pytest.mark.parametrize("value", ["0.1,0.5", " [0.1, 0.5] ", [0.1, 0.5], (0.1, "0.5"), np.array([0.1, 0.5])])
def test_every_way_to_write_a_list_gives_the_list(value):
    assert as_list(value, float) == [0.1, 0.5]


def test_one_value_is_a_list_of_one_and_a_listed_name_may_hold_a_comma():
    assert (as_list("cora"), as_list(3, int), as_list(["a,b"]), as_list("")) == (["cora"], [3], ["a,b"], [])


def test_a_claim_says_whether_this_run_found_it(monkeypatch):
    shown = []
    monkeypatch.setattr(IPython.display, "display", lambda text: shown.append(text.data))
    monkeypatch.delenv("TLNET_CHECK_CLAIMS", raising=False)
    for holds in (np.True_, np.False_, None):
        claim(holds, "It helps.", "By 3.")
    assert shown == [
        "✓ **It helps.** By 3.",
        "✗ *Not found in this run:* ~~It helps.~~ By 3.",
        "– *Not tested in this run:* ~~It helps.~~ By 3.",
    ]


@pytest.mark.parametrize("holds", [False, None])
def test_a_claim_must_hold_when_claims_are_checked(holds, monkeypatch):
    monkeypatch.setenv("TLNET_CHECK_CLAIMS", "1")
    claim(True, "It helps.")
    with pytest.raises(AssertionError, match="It helps"):
        claim(holds, "It helps.")


@pytest.mark.parametrize("splits", [1, 3])
def test_differences_are_drawn_in_points_with_their_intervals(splits):
    results = pd.DataFrame(
        {"method": method, "labelled": 0.1, "split": split, "accuracy": 0.5 + gain * (1 + split)}
        for method, gain in {"ICA": 0, "TrICA": 0.01}.items()
        for split in range(splits)
    )
    summary = tlnet.summarize(results, baseline="ICA").drop("ICA", level="method")
    (ax,) = plots.differences(summary).axes
    assert ax.lines[-1].get_ydata() == pytest.approx([(1 + splits) / 2])
    bars = [bar[:, 1].tolist() for bar in ax.collections[0].get_segments() if len(bar)]
    assert bars == (100 * summary[["low", "high"]].dropna()).to_numpy().tolist()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["10%"]


def test_a_slider_draws_anew_when_it_is_moved(monkeypatch):
    shown, drawn = [], []
    monkeypatch.delenv("TLNET_HEADLESS", raising=False)
    monkeypatch.setattr(IPython.display, "display", shown.append)
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    plots.slider(drawn.append, "α", 0.0, 1.0, value=0.9, step=0.1)
    shown[0].children[0].value = 0.1 + 0.2
    assert drawn == [0.9, 0.3]


def test_under_papermill_itself_a_slider_only_leaves_a_note(tmp_path, monkeypatch):
    monkeypatch.delenv("TLNET_HEADLESS", raising=False)
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    cell = nbformat.v4.new_code_cell("from tlnet import plots; plots.slider(print, 'k', 1, 8, value=3)")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "slider.ipynb")
    done = papermill.execute_notebook(tmp_path / "slider.ipynb", None, kernel_name="python3", language="python")
    assert [output.text for output in done.cells[0].outputs] == ["Run this cell in JupyterLab for a slider over k.\n"]
