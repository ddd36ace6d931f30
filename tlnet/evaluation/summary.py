"""Means, spreads and paired differences of the table that `compare` returns."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

HOW = (
    "Paired t tests, with the variance corrected for overlapping splits (Nadeau and Bengio 2003). Among the methods "
    "at one network and share of labels, the 95% intervals hold jointly (Bonferroni) and p is adjusted (Holm 1979)."
)


def summarize(results: pd.DataFrame, metric: str | None = None, baseline: str | None = None) -> pd.DataFrame:
    """Each method's mean and standard deviation over the splits, by label share (and `network`, if present).

    With a `baseline` method, also the mean `difference` from it on the same splits, the `low` and `high` ends of a
    95% interval, and the `p_value` of no difference. `metric` defaults to accuracy, Micro-F1 or the first there is.

    Two corrections are made, which the table's `attrs["method"]` repeats:

    - Splits reuse nodes, so J of them say less than J independent trials. The variance of their mean is taken as
      s² (1/J + ρ / (1 − ρ)), where ρ is the smaller of the shares shown and not shown. For k folds this is Nadeau and
      Bengio's (2003) correction. With few labels ρ is the share that two splits' shown labels have in common.
    - The methods at one network and share are one family: the intervals hold jointly (Bonferroni), and the p-values
      are adjusted by Holm's (1979) method.

    The result speaks of other labels on this network, not of other networks.
    """
    metric = main_metric(results, metric)
    setting = settings_of(results)
    groups = [results[column] for column in (*setting, "method")]
    table = results[metric].groupby(groups, sort=False).agg(mean="mean", sd="std")
    if baseline is None:
        return table
    if baseline not in set(results.method):
        raise ValueError(f"The baseline {baseline!r} is not among the methods: {results.method.unique().tolist()}.")
    reference = results[metric].where(results.method == baseline)
    reference = reference.groupby([results[column] for column in (*setting, "split")]).transform("mean")
    # Rows of one method and split, such as one for each of several sources, are one trial and not several.
    trials = (results[metric] - reference).groupby([*groups, results.split], sort=False).mean()
    gaps = trials.groupby(level=table.index.names, sort=False)
    J, difference = gaps.count(), gaps.mean()

    shown = np.asarray(J.index.get_level_values("labelled")) if "labelled" in setting else 0.0
    rho = np.minimum(shown, 1 - shown)
    error = gaps.std() * np.sqrt(1 / J + rho / (1 - rho))
    p = 2 * stdtr(J - 1, -(difference.abs() / error.clip(lower=1e-300)))
    p = p.where(J.index.get_level_values("method") != baseline)
    family = p.groupby(level=setting, sort=False) if setting else p.groupby(np.zeros(len(p)))
    margin = stdtrit(J - 1, 1 - 0.025 / family.transform("count").clip(lower=1)) * error
    table = table.assign(difference=difference, low=difference - margin, high=difference + margin)
    table = table.assign(p_value=family.transform(_holm))
    table.attrs["method"] = HOW
    return table


def main_metric(results: pd.DataFrame, metric: str | None) -> str:
    metrics = [column for column in results if column not in ("network", "method", "labelled", "split")]
    if metric is not None and metric not in metrics:
        raise ValueError(f"The results have no metric {metric!r}, only {', '.join(metrics)}.")
    return metric or next(name for name in ("accuracy", "micro_f1", *metrics) if name in metrics)


def settings_of(results: pd.DataFrame) -> list[str]:
    return [column for column in ("network", "labelled") if column in results]


def _holm(p: pd.Series) -> pd.Series:
    """The smallest of m p-values is multiplied by m, the next by m − 1, and so on; their order is kept."""
    ranked = p.dropna().sort_values()
    return (ranked * np.arange(len(ranked), 0, -1)).cummax().clip(upper=1).reindex(p.index)
