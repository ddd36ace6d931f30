"""Functions that take results and return figures, in one colour-blind-safe style."""

from tlnet.plots.charts import curves, differences, matrix
from tlnet.plots.explanation import explanation
from tlnet.plots.graph import draw, draw_edge_clusters, predictions
from tlnet.plots.output import output_folder, save
from tlnet.plots.style import colours, panels, plain, use_style
from tlnet.plots.widgets import slider

__all__ = [
    "colours",
    "curves",
    "differences",
    "draw",
    "draw_edge_clusters",
    "explanation",
    "matrix",
    "output_folder",
    "panels",
    "plain",
    "predictions",
    "save",
    "slider",
    "use_style",
]
