"""One look for every figure."""

from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

# Okabe and Ito's colours, then three of Paul Tol's. Markers and line styles repeat what colour says.
PALETTE = [
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
    "#332288",
    "#882255",
    "#999933",
]
GREY, LIGHT = "#777777", "#D5D5D5"

# A method keeps its colour and marker from figure to figure, and its variants are dashed.
METHODS = {
    "ICA": (PALETTE[0], "o"),
    "PICA": (PALETTE[2], "s"),
    "TrICA": (PALETTE[5], "D"),
    "LabelSpreading": (PALETTE[4], "v"),
    "SCRN": (PALETTE[5], "D"),
    "WvRN": (PALETTE[0], "o"),
    "EdgeCluster": (PALETTE[2], "s"),
    "AutoClassifier": (PALETTE[7], "*"),
    "Prior": (GREY, "x"),
    "Majority": (GREY, "x"),
    "Random": (PALETTE[3], "+"),
}


def use_style() -> None:
    """Set matplotlib's defaults, and pandas' number of decimals, for the rest of the notebook."""
    settings = {
        "figure.dpi": 90,
        "figure.figsize": (6.4, 3.8),
        "figure.constrained_layout.use": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "grid.color": "#ECECEC",
        "legend.frameon": False,
        "lines.markersize": 4.5,
        "font.family": "DejaVu Sans",
    }
    sns.set_theme(context="paper", style="whitegrid", palette=PALETTE, font_scale=1.1, rc=settings)
    pd.set_option("display.precision", 3, "display.width", 160)


def colours(n: int) -> list[Any]:
    """`n` colours: the palette's, or past its end evenly spaced along a colour-blind-safe ramp."""
    return PALETTE[:n] if n <= len(PALETTE) else sns.color_palette("viridis", n).as_hex()


def panels(n: int, columns: int = 3, size: tuple[float, float] = (3.4, 2.7), **options: Any) -> tuple[Figure, Any]:
    """A figure of `n` panels of this size, and a flat array of their axes."""
    columns = min(n, columns)
    rows = -(-n // columns)
    fig, axes = plt.subplots(
        rows,
        columns,
        figsize=(size[0] * columns, size[1] * rows + 0.5),
        squeeze=False,
        layout="constrained",
        **options,
    )
    for spare in axes.flat[n:]:
        spare.remove()
    return fig, axes.ravel()[:n]


def plain(text: Any, width: int = 60) -> str:
    """A user's id or label as matplotlib should show it: not as mathematics, and not endless."""
    text = str(text)
    return (text if len(text) <= width else text[: width - 1] + "…").replace("$", r"\$")
