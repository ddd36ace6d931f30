import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tlnet


def results(labelled=0.8, metric="accuracy", **scores):
    rows = [(name, labelled, split, value) for name, values in scores.items() for split, value in enumerate(values)]
    return pd.DataFrame(rows, columns=["method", "labelled", "split", metric])


A, B, C = np.array([[0.5, 0.7, 0.9, 0.6, 0.6], [0.52, 0.71, 0.93, 0.63, 0.61], [0.5, 0.75, 0.9, 0.62, 0.59]])


def corrected(gaps):
    """Nadeau and Bengio's standard error and p for five folds: n_test / n_train is a quarter."""
    error = gaps.std(ddof=1) * np.sqrt(1 / 5 + 1 / 4)
    return error, 2 * stats.t.sf(abs(gaps.mean()) / error, 4)


def test_one_comparison_is_nadeau_and_bengios_test():
    row = tlnet.summarize(results(a=A, b=B).sample(frac=1, random_state=0), baseline="a").loc[0.8, "b"]
    error, p = corrected(B - A)
    assert (row.low, row.high, row.p_value) == pytest.approx((*stats.t.interval(0.95, 4, 0.02, error), p))
    assert p > stats.ttest_rel(B, A).pvalue


def test_several_comparisons_are_one_family():
    table = tlnet.summarize(results(a=A, b=B, c=C), baseline="a").loc[0.8]
    (error, p_b), (_, p_c) = corrected(B - A), corrected(C - A)
    assert table.p_value[["b", "c"]].tolist() == pytest.approx([2 * p_b, p_c]) and np.isnan(table.p_value["a"])
    assert table.low["b"] == pytest.approx(stats.t.interval(0.975, 4, 0.02, error)[0])


def test_repeating_rows_adds_no_certainty():
    once = results(a=A, b=B)
    assert tlnet.summarize(pd.concat([once] * 3, ignore_index=True), baseline="a").low.iloc[1] == pytest.approx(
        tlnet.summarize(once, baseline="a").low.iloc[1]
    )


def test_tables_escape_names_and_embolden_the_best():
    table = results(0.1, **{"a_1 & 5%": A, "b|*": A + 0.1 + B / 100})
    latex, markdown = (tlnet.paper_table(table, form, baseline="a_1 & 5%") for form in ("latex", "markdown"))
    assert r"Method & 10\% labelled \\" in latex and r"a\_1 \& 5\% & 66.0 $\pm$ 15.2 \\" in latex
    assert r"b\textbar{}{*} & \textbf{76.7 $\pm$ 15.3}$^\dagger$ \\" in latex
    assert r"| b\|\* | **76.7 ± 15.3**† |" in markdown and "Nadeau" in markdown


def test_a_loss_is_best_when_low_and_one_split_has_no_spread():
    assert "| a | **0.500** |\n| b | 0.700 |" in tlnet.paper_table(results(metric="log_loss", a=[0.5], b=[0.7]))
