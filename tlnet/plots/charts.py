"""Lines with their spread and differences with their intervals, in small multiples; and matrices."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from tlnet.plots.style import METHODS, colours, panels, plain

TITLES = {
    "labelled": "labelled nodes",
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "hamming_loss": "Hamming loss",
    "beta": "β",
    "alpha": "α",
}
SHARES = ("labelled", "accuracy", "micro_f1", "macro_f1", "hamming_loss")
# A method's variants differ in line and in marker, so that they can be told apart as curves and as dots.
VARIANTS: list[dict[str, str]] = [
    {"linestyle": "-"},
    {"linestyle": "--", "markerfacecolor": "white"},
    {"linestyle": ":", "fillstyle": "left", "markerfacecoloralt": "white"},
    {"linestyle": "-.", "fillstyle": "top", "markerfacecoloralt": "white"},
]


def curves(
    results: pd.DataFrame,
    x: str = "labelled",
    y: str = "accuracy",
    line: str = "method",
    panel: str | None = None,
    *,
    columns: int = 3,
    title: str | None = None,
    axes: Any = None,
    band: bool = True,
) -> Figure:
    """The mean of `y` against `x`, with a band of one standard deviation over the rows that share an `x`.

    There is a line for each value of `line`, and a panel for each value of `panel`, in new or given `axes`.
    """
    groups = list(results.groupby(panel, sort=False)) if panel else [("", results)]
    if axes is None:
        axes = panels(len(groups), columns, size=(3.4, 2.6) if len(groups) > 2 else (5.0, 3.2))[1]
    looks, handles = _looks(results[line].unique().tolist()), {}
    for ax, (name, rows) in zip(np.ravel(axes), groups, strict=True):
        for label, part in rows.groupby(line, sort=False):
            stats = part.groupby(x)[y].agg(["mean", "std"])
            look = looks[label] | ({"marker": ""} if rows[x].nunique() > 20 else {})
            (handles[label],) = ax.plot(stats["mean"], **look)
            if band and stats["std"].notna().any():
                low, high = stats["mean"] - stats["std"], stats["mean"] + stats["std"]
                ax.fill_between(stats.index, low, high, color=look["color"], alpha=0.1, linewidth=0)
        ax.set(title=plain(name), xlabel=TITLES.get(x, x), ylabel=TITLES.get(y, y))
        for axis, quantity in ((ax.xaxis, x), (ax.yaxis, y)):
            if quantity in SHARES:
                axis.set_major_formatter(lambda share, _: _percent(share))
    return _finish(ax.figure, handles, title)


def differences(
    summary: pd.DataFrame,
    x: str = "labelled",
    line: str = "method",
    panel: str | None = None,
    *,
    columns: int = 4,
    title: str | None = None,
    axes: Any = None,
    ylabel: str = "difference, points",
) -> Figure:
    """What `summarize(results, baseline=...)` returns: a dot at each `difference`, and a bar from `low` to `high`.

    The values of `x` are evenly spaced, each value of `line` has its colour, and the panels share one scale. The
    three may be columns or levels of the index. The baseline is the line at zero; drop its rows to leave out its dots.
    """
    table = summary.reset_index()
    groups = list(table.groupby(panel, sort=False)) if panel else [("", table)]
    if axes is None:
        axes = panels(len(groups), columns, size=(3.1, 2.8) if len(groups) > 2 else (5.0, 3.0), sharey=True)[1]
    places, looks, handles = pd.Index(table[x].unique()), _looks(table[line].unique().tolist()), {}
    shifts = np.linspace(-0.45, 0.45, len(looks) + 2)[1:-1] * (x != line)
    for ax, (name, rows) in zip(np.ravel(axes), groups, strict=True):
        ax.axhline(0, color="black", linewidth=0.8)
        for shift, (label, look) in zip(shifts, looks.items(), strict=True):
            part = rows[rows[line] == label]
            at = places.get_indexer(part[x]) + shift
            ax.vlines(at, 100 * part.low, 100 * part.high, color=look["color"], linewidth=1.3)
            (handles[label],) = ax.plot(at, 100 * part.difference, **look | {"linestyle": "", "markersize": 5.5})
        ax.set_xticks(range(len(places)), places.map(_percent if x in SHARES else plain))
        ax.set(title=plain(name), xlabel="" if x == line else TITLES.get(x, x), xlim=(-0.6, len(places) - 0.4))
        ax.set_ylabel(ylabel if ax.get_subplotspec().is_first_col() else "")
        ax.grid(False, axis="x")
    return _finish(ax.figure, {} if x == line else handles, title)


def _percent(share: float) -> str:
    return f"{round(100 * share, 4):g}%"


def _finish(fig: Figure, handles: dict[Any, Any], title: str | None) -> Figure:
    if len(handles) > 1 and not fig.legends:
        per_row = 4 if len(handles) > 6 else min(len(handles), int(fig.get_figwidth() / 1.6))
        fig.legend(handles.values(), map(plain, handles), loc="outside lower center", ncols=per_row)
    if title:
        fig.suptitle(title)
    return fig


def _looks(labels: list[Any]) -> dict[Any, dict[str, Any]]:
    families = [str(label).replace(",", " ").partition(" ")[0] for label in labels]
    # Methods of the two papers reuse colours, so a figure that mixes them is coloured in turn.
    if len({METHODS[family] for family in families if family in METHODS}) < len(set(families)):
        markers = "osD^vP*X<>" * len(labels)
        return {
            label: {"color": c, "marker": m} for label, c, m in zip(labels, colours(len(labels)), markers, strict=False)
        }
    looks = {}
    for i, (label, family) in enumerate(zip(labels, families, strict=True)):
        colour, marker = METHODS[family]
        variant = families[:i].count(family)
        looks[label] = {"color": colour, "marker": marker} | VARIANTS[variant % 4]
    return looks


def matrix(values: Any, ax: Any = None, title: str | None = None, **options: Any) -> Figure:
    """A heat map; a matrix small enough to read also shows its numbers. `options` go to seaborn."""
    ax = ax or plt.subplots(figsize=(4.6, 3.8))[1]
    small = max(np.shape(values)) <= 12
    defaults = {"annot": small, "fmt": ".2f", "cbar": not small, "cmap": "Blues", "annot_kws": {"size": 8}}
    if not small:
        defaults |= {"xticklabels": False, "yticklabels": False, "rasterized": True}
    sns.heatmap(values, ax=ax, **(defaults | options))
    ax.tick_params(axis="y", rotation=0)
    ax.set_title(title or "")
    return ax.figure
