"""AutoClassifier's accuracy beside its peers', in percent. See docs/auto-classifier.md.

python benchmarks/accuracy.py [PART ...] [--seed N]
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from cases import CASES
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import tlnet
from tlnet.evaluation import calibration_error

REFERENCE = Path(__file__).parent / "reference"
# The best of Luo, Shi and Wu (2024), Deng et al. (2024) and Platonov et al. (2023).
PUBLISHED = {"tolokers": 85.91, "chameleon": 46.29, "photo": 96.78, "minesweeper": 97.86}

load = cache(tlnet.datasets.load)


def means(network, labelled=None, repeats=5, **options):
    """AutoClassifier's mean of each metric, by share of labels, with true label counts."""
    methods = {"auto": tlnet.AutoClassifier()}
    rows = tlnet.compare(methods, network, labelled, repeats, oracle=True, cache=False, progress=False, **options)
    return 100 * rows.drop(columns=["method", "split", "seconds"]).groupby("labelled", sort=False).mean()


def beside_peers(file, metrics, seed):
    """Our scores, and those of the best peer of each cell, picked in hindsight on the splits of seed 0."""
    best = pd.read_csv(REFERENCE / file).groupby(["dataset", "labelled"], sort=False)[metrics].max()
    ours = {name: means(load(name), best.loc[name].index.tolist(), random_state=seed) for name in best.index.unique(0)}
    table = pd.concat(ours, names=["dataset"])[metrics].join(best.add_prefix("best peer "))
    return pd.concat([table, table.mean().to_frame(("mean", "")).T])


def single(seed):
    """Single-label accuracy, five splits"""
    return beside_peers("peers_single_label.csv", ["accuracy"], seed)


def multi(seed):
    """Multi-label F1, five splits"""
    return beside_peers("peers_multi_label.csv", ["micro_f1", "macro_f1"], seed)


def public(seed):
    """The public splits: accuracy, or ROC-AUC for two classes"""
    rows = {}
    for name in (*PUBLISHED, "chameleon-directed"):
        metric = "roc_auc" if len(load(name).classes) == 2 else "accuracy"
        found = {cv: means(load(name), cv=cv, metrics=metric)[metric].mean() for cv in ("public", "public+validation")}
        rows[name] = found | {"published": PUBLISHED.get(name)}
    return pd.DataFrame(rows, dtype=float).T


def few(seed):
    """Very few labels: accuracy over 20 splits"""
    rows = {}
    for name in ("cora", "citeseer"):
        splits = {f"{k} a class": tlnet.PerClassSplits(k, 20, seed) for k in (1, 3, 5)}
        splits |= {f"{share:.0%}": tlnet.RandomSplits(share, 20, seed) for share in (0.01, 0.02)}
        rows[name] = {labels: means(load(name), cv=cv).accuracy.mean() for labels, cv in splits.items()}
    return pd.DataFrame(rows).T


def generated(seed):
    """Generated cases beside two simple methods: accuracy over five networks each"""
    rows = []
    for name, (make, n_labels) in CASES.items():
        for draw in range(5):
            truth = make(rng := np.random.default_rng([draw, seed]))
            shown, y = rng.permutation(len(truth)) < n_labels, truth.labels.to_numpy()
            methods = (tlnet.AutoClassifier(), tlnet.LabelSpreading())
            guesses = {type(method).__name__: method.fit(truth.keep_labels(shown)).predict() for method in methods}
            if truth.features is not None:
                X = truth.features.toarray()
                X, model = np.log(X) if X.min() > 0 else X, make_pipeline(StandardScaler(), LogisticRegression())
                guesses["LogisticRegression"] = model.fit(X[shown], y[shown]).predict(X)
            rows.append({"case": name} | {by: 100 * np.mean((guess == y)[~shown]) for by, guess in guesses.items()})
    return pd.DataFrame(rows).groupby("case", sort=False).mean()


def held_out(seed):
    """Calibration error, and the accuracy on held-out known nodes beside that on the unknown ones; five splits"""
    rows = []
    tasks = [("cora", 54), ("cora", 270), ("cora", 1350), ("citeseer", 330), ("chameleon", 700), ("photo", 3000)]
    for name, n_labels in [*tasks, ("tolokers", 300), ("tolokers", 3000), ("minesweeper", 5000)]:
        truth = load(name)
        for shown, scored in tlnet.RandomSplits(n_labels / len(truth), 5, seed).split(truth):
            model = tlnet.AutoClassifier().fit(truth.keep_labels(truth.nodes[shown]))
            guesses = model.held_out().predict()
            found = {
                "calibration error": calibration_error(model, truth, scored),
                "held out": (guesses == truth.labels[guesses.index]).mean(),
                "unknown": (model.predict() == truth.labels).iloc[scored].mean(),
            }
            rows.append({"network": name, "labels": n_labels} | found)
    return 100 * pd.DataFrame(rows).groupby(["network", "labels"], sort=False).mean()


def positives(seed):
    """Only 200 nodes of the rarest class are known: ROC-AUC of `scores_` on the others, five draws"""
    rows = []
    for name in ("tolokers", "twitch-de", "photo"):
        truth = load(name)
        rarest = truth.indicator.sum(axis=0).argmin()
        positive = truth.indicator[:, rarest]
        for draw in range(5):
            shown = np.random.default_rng([draw, seed]).choice(truth.nodes[positive], 200, replace=False)
            target = truth.keep_labels(shown)
            scores, rest = tlnet.AutoClassifier().fit(target).scores_.iloc[:, rarest], ~target.known.to_numpy()
            rows.append({"network": name, "ROC-AUC": 100 * roc_auc_score(positive[rest], scores[rest])})
    return pd.DataFrame(rows).groupby("network", sort=False).mean()


PARTS = {part.__name__: part for part in (public, single, multi, few, generated, held_out, positives)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--seed", type=int, default=0, help="0 gives the reported splits; try changes on others")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in options.parts or PARTS:
        table = PARTS[name](options.seed).to_string(float_format="{:.2f}".format, na_rep="")
        print(f"== {PARTS[name].__doc__}\n{table}\n", flush=True)


if __name__ == "__main__":
    main()
