"""Results out: the comparison of methods on a user's network, `predictions.csv` and the HTML report."""

from tlnet.report.comparison import chance_agreement, cross_validate, fit, methods_for, score_table, verdict
from tlnet.report.figures import plot_classes, plot_scores
from tlnet.report.folder import check_outputs
from tlnet.report.predictions import prediction_table
from tlnet.report.writing import write_results

__all__ = [
    "chance_agreement",
    "check_outputs",
    "cross_validate",
    "fit",
    "methods_for",
    "plot_classes",
    "plot_scores",
    "prediction_table",
    "score_table",
    "verdict",
    "write_results",
]
