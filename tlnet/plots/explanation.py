"""What a fitted `AutoClassifier` relied on."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tlnet.plots.style import GREY, PALETTE, distinct, panels, plain


def explanation(model: Any, title: str | None = None) -> Figure:
    """Each view's share of the scores, its held-out hit rate alone, and the trust in each source, if any."""
    table, sources = model.explain(), model.sources_
    height = 0.6 + 0.21 * max(len(table), 2 * len(sources))
    fig, axes = panels(3 if len(sources) else 2, size=(3.5, height))
    lent = tuple(f"{name}: " for name in sources.index)
    colours = [PALETTE[1] if view.startswith(lent) else PALETTE[0] for view in table.index]
    rows = np.arange(len(table))
    axes[0].barh(rows, table["share"], color=colours)
    axes[0].set(title="How much each view counted", xlabel="share of the scores")
    axes[0].set_yticks(rows, distinct(table.index, 40))
    axes[1].barh(rows, table["alone"].fillna(0), color=colours)
    axes[1].set(title="Each view alone", xlabel="right on held-out known nodes", xlim=(0, 1), yticks=[])
    axes[1].set_ylim(axes[0].get_ylim())
    for row in rows[table["alone"].isna()]:
        axes[1].text(0.01, row, "not measured", va="center", color=GREY)
    if len(sources):
        rows = np.arange(len(sources))
        axes[2].barh(rows, sources["trust"], 0.5, color=PALETTE[1])
        axes[2].set_yticks(rows, distinct(sources.index, 20))
        axes[2].set(title="Trust in each source", xlabel="weight against the target's own model", xlim=(0, 1))
        axes[2].set_ylim(-1, len(sources))
    for ax in axes:
        ax.invert_yaxis()
        ax.grid(False, axis="y")
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if title:
        fig.suptitle(plain(title, 100))
    return fig
