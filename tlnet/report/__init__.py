"""Results out: what a model found on a user's network, as tables and an HTML report."""

from tlnet.report.comparison import chance_agreement, cross_validate, fit, methods_for, score_table, verdict
from tlnet.report.figures import plot_acceptance, plot_classes, plot_scores
from tlnet.report.findings import Findings, find_nodes
from tlnet.report.folder import check_outputs
from tlnet.report.predictions import prediction_table
from tlnet.report.writing import write_results

__all__ = [
    "Findings",
    "chance_agreement",
    "check_outputs",
    "cross_validate",
    "find_nodes",
    "fit",
    "methods_for",
    "plot_acceptance",
    "plot_classes",
    "plot_scores",
    "prediction_table",
    "score_table",
    "verdict",
    "write_results",
]
