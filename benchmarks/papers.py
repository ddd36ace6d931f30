"""The checks on the papers' methods that no notebook makes: `python benchmarks/papers.py`."""

import warnings
from pathlib import Path

import pandas as pd
from sklearn.exceptions import ConvergenceWarning

import tlnet
from tlnet.datasets import load


def ica_baseline():
    """ICA on all classes with 20 labels a class; about 75 and 69 are published."""
    methods = {"ICA": tlnet.ICA(), "ICA as published": tlnet.ICA.as_published(), "TrICA": tlnet.TrICA()}
    runs = {
        name: tlnet.compare(methods, load(name), cv=tlnet.PerClassSplits(20, 20), n_jobs=-1)
        for name in ("cora", "citeseer")
    }
    return pd.DataFrame({name: run.groupby("method").accuracy.mean() for name, run in runs.items()})


def trica_elsewhere():
    """TrICA less ICA on the binary task of networks that played no part in choosing its defaults."""
    methods, gains = {"ICA": tlnet.ICA(), "TrICA": (tlnet.TrICA(), load("cora"))}, {}
    for name in ("cornell", "texas", "washington", "chameleon", "dblpv7", "citationv1", "acmv9"):
        results = tlnet.compare(methods, load(name).one_vs_rest(), [0.02, 0.1], n_jobs=-1)
        gains[name] = tlnet.summarize(results, baseline="ICA").difference.xs("TrICA", level="method")
    return pd.DataFrame(gains)


def scrn_against_reference():
    """Our scores less those of an independent version, on its splits; the mean over 5, 10 and 30% labels."""
    reference = pd.read_csv(Path(__file__).parent / "reference" / "peers_multi_label.csv")
    reference = reference.set_index(["dataset", "labelled", "method"]) / 100
    methods = {"scrn": tlnet.SCRN(), "wvrn": tlnet.WvRN(), "edgecluster": tlnet.EdgeCluster()}
    runs = [
        tlnet.compare(methods, load(name), [0.05, 0.1, 0.3], 5, oracle=True, n_jobs=-1).assign(dataset=name)
        for name in reference.index.unique("dataset")
    ]
    gaps = pd.concat(runs).groupby(reference.index.names)[list(reference)].mean() - reference
    table = gaps.dropna().groupby(["method", "dataset"]).mean().stack().unstack("dataset")
    return table.assign(mean=table.mean(axis=1))


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    for check in (ica_baseline, trica_elsewhere, scrn_against_reference):
        print(check.__doc__, (100 * check()).round(1).to_string(), sep="\n", end="\n\n", flush=True)
