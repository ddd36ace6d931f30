"""The two charts of the report: the balance of the classes and the scores of the methods."""

import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tlnet.network import Network
from tlnet.plots.style import plain
from tlnet.report.comparison import BASELINE, metric_of

MAX_BARS = 20


def plot_classes(network: Network) -> Figure:
    """How many known nodes each class has, for the largest classes."""
    counts = pd.Series(network.indicator.sum(axis=0), network.classes).nlargest(MAX_BARS)
    figure, ax = plt.subplots(figsize=(6, 1.1 + 0.26 * len(counts)), layout="constrained")
    ax.bar_label(ax.barh(range(len(counts)), counts, color="0.55"), fmt="{:,.0f}", padding=3)
    ax.set_yticks(range(len(counts)), [plain(name, 30) for name in counts.index])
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
    means = results.groupby("method", sort=False)[column].mean()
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
