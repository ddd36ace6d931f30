"""One look for every figure."""

import re
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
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

# For the scripts that matplotlib's own font lacks: the fonts that Linux, macOS and Windows tend to have.
FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai"),
    *("Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
)
MISSING_GLYPH = r"Glyph \d+ .* missing from|Matplotlib currently does not support \w+ natively"
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")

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


def use_style(svg: bool = False) -> None:
    """Set matplotlib's defaults, and pandas' number of decimals, for the rest of the notebook.

    With `svg`, a notebook shows its figures as SVG whose text stays text. The reader's browser then draws the
    letters, so names in any script are legible whichever fonts matplotlib has.
    """
    installed = set(font_manager.get_font_names())
    settings = {
        "figure.dpi": 90,
        "figure.figsize": (6.4, 3.8),
        "figure.constrained_layout.use": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "grid.color": "#ECECEC",
        "legend.frameon": False,
        "lines.markersize": 4.5,
        "font.family": ["DejaVu Sans", *(font for font in FALLBACK_FONTS if font in installed), "sans-serif"],
    }
    sns.set_theme(context="paper", style="whitegrid", palette=PALETTE, font_scale=1.1, rc=settings)
    pd.set_option("display.precision", 3, "display.width", 160)
    if svg:
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        set_matplotlib_formats("svg", metadata={"Date": None})
        plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tlnet"})
        warnings.filterwarnings("ignore", MISSING_GLYPH)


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
    text = CONTROL.sub(" ", str(text))
    return (text if len(text) <= width else text[: width - 1] + "…").replace("$", r"\$")


def distinct(names: Iterable[Any], width: int = 28) -> list[str]:
    """`plain` names that stay different from each other: a long one keeps the part where it departs from the rest.

    Examples
    --------
    >>> distinct(["Department of Applied Physics", "Department of Applied Maths", "Law"], 20)
    ['Departm…Physics', 'Departm…Maths', 'Law']
    """
    texts, short, head = [str(name) for name in names], [], width // 3 + 1
    for text in texts:
        shared = max((_shared_start(text, other) for other in texts if other != text), default=0)
        if len(text) > width and shared >= width - 4:
            word = text.rfind(" ", shared - head, shared) + 1
            text = f"{text[:head]}…{text[word or shared - 3 :]}"
        short.append(plain(text, width))
    return [
        name if short.count(name) == 1 else f"{name} ({short[: i + 1].count(name)})" for i, name in enumerate(short)
    ]


def _shared_start(a: str, b: str) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
