"""Splits, metrics and experiments, for anything with `fit` and `predict`."""

from tlnet.evaluation.experiment import compare
from tlnet.evaluation.metrics import calibration_error, score
from tlnet.evaluation.splits import NetworkCV, PerClassSplits, RandomSplits
from tlnet.evaluation.summary import summarize
from tlnet.evaluation.tables import paper_table

__all__ = [
    "NetworkCV",
    "PerClassSplits",
    "RandomSplits",
    "calibration_error",
    "compare",
    "paper_table",
    "score",
    "summarize",
]
