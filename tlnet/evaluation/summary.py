"""Means, spreads and paired differences of the table that `compare` returns."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def summarize(results: pd.DataFrame, metric: str | None = None, baseline: str | None = None) -> pd.DataFrame:
    """Each method's mean and standard deviation over the splits, by label share (and `network`, if present).

    With a `baseline` method, also the mean `difference` from it on the same splits, and the `low` and `high`
    ends of that mean's 95% t interval. Splits of one network overlap, so the interval speaks of other
    splits of this network, not of other networks. `metric` defaults to accuracy or Micro-F1.
    """
    metric = metric or ("accuracy" if "accuracy" in results else "micro_f1")
    setting = [column for column in ("network", "labelled") if column in results]
    groups = [results[column] for column in (*setting, "method")]
    table = results[metric].groupby(groups, sort=False).agg(mean="mean", sd="std")
    if baseline is None:
        return table
    if baseline not in set(results.method):
        raise ValueError(f"The baseline {baseline!r} is not among the methods: {results.method.unique().tolist()}.")
    reference = results[metric].where(results.method == baseline)
    reference = reference.groupby([results[column] for column in (*setting, "split")]).transform("mean")
    gaps = (results[metric] - reference).groupby(groups, sort=False)
    margin = stdtrit(gaps.count() - 1, 0.975) * gaps.std() / np.sqrt(gaps.count())
    return table.assign(difference=gaps.mean(), low=gaps.mean() - margin, high=gaps.mean() + margin)
