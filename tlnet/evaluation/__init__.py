"""Splits, metrics and experiments, for anything with `fit` and `predict`."""

from tlnet.evaluation.experiment import compare
from tlnet.evaluation.metrics import calibration_error, score
from tlnet.evaluation.splits import NetworkCV, RandomSplits
from tlnet.evaluation.summary import summarize

__all__ = ["NetworkCV", "RandomSplits", "calibration_error", "compare", "score", "summarize"]
