"""The report's charts, and how a figure goes into its page."""

import re
import warnings
from collections.abc import Callable
from io import StringIO
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tlnet.network import Network
from tlnet.plots.style import LIGHT, MISSING_GLYPH, PALETTE, distinct
from tlnet.report.comparison import BASELINE, mean_scores, metric_of

MAX_BARS = 20
# As wide as a phone's screen, so that the text is never shrunk; a wider page enlarges it.
PHONE_INCHES = 3.9
PAGE_STYLE: Any = {
    "svg.fonttype": "none",
    "font.family": "sans-serif",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_drawing = Lock()  # matplotlib's settings and the warning filters are shared by all threads


def plot_classes(network: Network) -> Figure:
    """How many known nodes each class has, for the largest classes."""
    counts = pd.Series(network.indicator.sum(axis=0), network.classes).nlargest(MAX_BARS)
    figure, ax = plt.subplots(figsize=(6, 1.1 + 0.26 * len(counts)), layout="constrained")
    ax.bar_label(ax.barh(range(len(counts)), counts, color="0.55"), fmt="{:,.0f}", padding=3)
    ax.set_yticks(range(len(counts)), distinct(counts.index, 30))
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    part = f": the {len(counts)} largest of {len(network.classes):,}" if len(network.classes) > MAX_BARS else ""
    ax.set(xlabel="known nodes", title=f"Balance of the classes{part}")
    ax.margins(x=0.1)
    ax.grid(False)
    ax.invert_yaxis()
    return figure


def plot_scores(results: pd.DataFrame) -> Figure:
    """Each method's score on each fold, and its mean beside that of the majority class."""
    column, metric = metric_of(results)
    rows, methods = pd.factorize(results.method)
    means = mean_scores(results, column)
    figure, ax = plt.subplots(figsize=(6, 1.5 + 0.32 * len(methods)), layout="constrained")
    ax.scatter(results[column], rows, s=16, color="0.55", alpha=0.6, label="one fold")
    ax.scatter(means, range(len(methods)), s=50, marker="D", color="C0", label="mean")
    ax.axvline(means[BASELINE], color="0.3", linestyle="--", linewidth=1, label="majority class")
    ax.set_yticks(range(len(methods)), methods)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlim=(-0.02, 1.02), ylim=(len(methods) - 0.5, -0.5), xlabel=f"{metric} on hidden labels")
    ax.set_title("Cross-validation on the known labels")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def plot_acceptance(assessment: Any, ax: Any = None) -> Figure:
    """How many of the accepted predictions are right, as ever less certain ones are accepted."""
    ax = ax or plt.subplots(figsize=(5, 3.2), layout="constrained")[1]
    curve, reached = assessment.curve, assessment.cutoffs.dropna()
    ax.plot(curve.share, curve.accuracy, color=PALETTE[0])
    ax.set_prop_cycle(color=[PALETTE[5], PALETTE[2]])
    for precision, row in reached[reached.share < 1].drop_duplicates(keep="last").iterrows():
        label = f"for {precision:.0%}: probability {written_cutoff(row.cutoff)} or more"
        ax.plot(row.share, np.interp(row.share, curve.share, curve.accuracy), "oD"[precision > 0.9], label=label)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="lower left", frameon=False)
    ax.set(xlim=(0, 1), ylim=(max(min(curve.accuracy.min() - 0.1, 0.8), 0), 1.005))
    ax.set(xlabel="predictions accepted, the surest first", ylabel="right among those accepted")
    ax.grid(True, color=LIGHT, linewidth=0.5)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return ax.figure


def written_cutoff(cutoff: float) -> str:
    """Rounded down, so that the predictions that lie exactly on a cut-off still pass it."""
    return f"{np.floor(1000 * cutoff) / 1000:.3f}"


def as_svg(figure: Figure | Callable[[Any], Any], name: str, height: float = 3.2) -> str:
    """A figure, or what a function draws on new axes, as an element of a page. `name` keeps its ids its own.

    Text stays text and is drawn with the reader's fonts, so it is no fault that matplotlib's lack a letter.
    """
    text = StringIO()
    with _drawing, plt.rc_context(PAGE_STYLE | {"svg.hashsalt": name}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPH)
        if not isinstance(figure, Figure):
            draw, figure = figure, Figure((PHONE_INCHES, height), layout="constrained")
            draw(figure.subplots())
        figure.savefig(
            text, format="svg", bbox_inches="tight", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    svg = text.getvalue()
    return re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
