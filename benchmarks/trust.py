"""Whether estimates, probabilities, sets, suspects and suggestions hold up against the hidden labels.

    python benchmarks/trust.py [PART ...] [--networks NAME ...] [--repeats N]

Figures are percentages. docs/trust.md reports them.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

import tlnet
from tlnet.evaluation import calibration_error, score

# No constant of tlnet.review or of suggest was chosen on the second group.
DEVELOPMENT = ["cora", "citeseer", "attack", "photo", "webkb", "tolokers", "dblpv7", "airports-europe"]
UNSEEN = ["chameleon", "airports-usa", "twitch-engb", "minesweeper", "acmv9", "ppi"]
METHODS = ["AutoClassifier", "LabelSpreading", "WvRN", "ICA", "EdgeCluster"]
N_LABELS = 200
# minesweeper was itself drawn with small seeds: seed 0 picks exactly its mines.
FIRST_SEED = 1_000

Rows = Iterator[dict[str, Any]]
load = cache(tlnet.datasets.load)


def at_random(truth: tlnet.Network, n: int, seed: int) -> pd.Index:
    return truth.nodes[np.random.default_rng(seed).permutation(len(truth))[:n]]


def one_region(truth: tlnet.Network, n: int, seed: int) -> pd.Index:
    return tlnet.snowball(truth, n, seed).nodes


def ten_regions(truth: tlnet.Network, n: int, seed: int) -> pd.Index:
    regions = [one_region(truth, n // 10, 10 * seed + i) for i in range(10)]
    return regions[0].append(regions[1:]).unique()


def best_connected(truth: tlnet.Network, n: int, seed: int) -> pd.Index:
    degree = np.diff(truth.adjacency.indptr) + np.random.default_rng(seed).random(len(truth))
    return truth.nodes[np.argsort(-degree)[:n]]


def by_degree(truth: tlnet.Network, n: int, seed: int) -> pd.Index:
    """Each node with a chance in proportion to its degree."""
    degree = np.diff(truth.adjacency.indptr) + 1e-9
    return truth.nodes[np.random.default_rng(seed).choice(len(truth), n, replace=False, p=degree / degree.sum())]


def suggested(truth: tlnet.Network, n: int, seed: int) -> pd.Index:
    """Two batches, starting from no labels."""
    first = tlnet.suggest(truth.keep_labels([]), n // 2, random_state=seed)
    return first.append(tlnet.suggest(truth.keep_labels(first), n - n // 2, random_state=seed))


def fitted(truth: tlnet.Network, nodes: pd.Index, method: str = "AutoClassifier") -> Any:
    model = getattr(tlnet, method)()
    return model.set_params(**{"random_state": 0} if "random_state" in model.get_params() else {}).fit(
        truth.keep_labels(nodes)
    )


def unknown(model: Any) -> np.ndarray:
    return np.flatnonzero(~model.network_.known)


def true_accuracy(model: Any, truth: tlnet.Network) -> float:
    return 100 * score(model, truth, unknown(model))["micro_f1" if truth.multilabel else "accuracy"]


def judged(model: Any, truth: tlnet.Network) -> dict[str, float]:
    found, actual = model.assess(), true_accuracy(model, truth)
    error, given = 100 * found.accuracy - actual, not np.isnan(found.accuracy)
    return {
        "true": actual,
        "unweighted": 100 * found.held_out_accuracy,
        "withheld": 100 * (not given),
        "error": error,
        "absolute error": abs(error),
        "most too high": error,
        "in interval": 100 * (found.low <= actual / 100 <= found.high) if given else np.nan,
    }


def random_labels(truth: tlnet.Network, seed: int) -> Rows:
    """assess(), predict_sets(0.9) and the cut-offs, with a random tenth of the labels"""
    model = fitted(truth, at_random(truth, len(truth) // 10, seed))
    rest, cutoffs = unknown(model), model.assess().cutoffs
    sets, Y = model.predict_sets(0.9).to_numpy()[rest], truth.indicator[rest]
    row = judged(model, truth) | {"sets cover": 100 * (sets >= Y).all(axis=1).mean(), "set size": sets.sum(1).mean()}
    proba, predicted = model.predict_proba().to_numpy()[rest], model.predict().to_numpy()[rest]
    chosen = predicted if truth.multilabel else predicted[:, None] == truth.classes.to_numpy()
    for precision, cutoff in cutoffs.cutoff.items():
        accepted = Y[chosen & (proba >= cutoff)]
        row[f"precision {precision:.0%}"] = 100 * accepted.mean() if len(accepted) else np.nan
    yield row


def biased_labels(truth: tlnet.Network, seed: int) -> Rows:
    """assess() with 200 labels, or a quarter of the nodes, that are no random sample"""
    n = min(N_LABELS, len(truth) // 4)
    for draw in (one_region, ten_regions, best_connected, by_degree, suggested):
        nodes = draw(truth, min(n, 10 * len(truth.classes)) if draw is suggested else n, seed)
        yield {"case": draw.__name__} | judged(model := fitted(truth, nodes), truth)
        if len(sample := model.assess().to_label):
            yield {"case": f"{draw.__name__} + to_label"} | judged(fitted(truth, nodes.append(sample)), truth)


def calibration(truth: tlnet.Network, seed: int) -> Rows:
    """Expected calibration error in ten bins, with a random tenth of the labels"""
    models = {method: fitted(truth, at_random(truth, len(truth) // 10, seed), method) for method in METHODS}
    yield {method: 100 * calibration_error(model, truth, unknown(model)) for method, model in models.items()}


def suspects(truth: tlnet.Network, seed: int) -> Rows:
    """The planted errors among as many top suspects, with a tenth of the known labels made wrong"""
    rng, n_classes, row = np.random.default_rng(seed), len(truth.classes), {}
    for share in () if truth.multilabel else (0.1, 0.5):
        known = rng.permutation(len(truth))[: round(share * len(truth))]
        codes, wrong = truth.indicator.argmax(axis=1), known[: len(known) // 10]
        codes[wrong] = (codes[wrong] + rng.integers(1, n_classes, len(wrong))) % n_classes
        top = fitted(truth.with_labels(codes), truth.nodes[known]).suspects().index[: len(wrong)]
        row[f"{share:.0%} known"] = 100 * top.isin(truth.nodes[wrong]).mean()
    yield row


def suggestions(truth: tlnet.Network, seed: int) -> Rows:
    """Accuracy with ten suggested labels a class, and with ten and twenty random ones"""
    n = 10 * len(truth.classes)
    draws = {"10 suggested": suggested(truth, n, seed)}
    draws |= {"10 random": at_random(truth, n, seed), "20 random": at_random(truth, 2 * n, seed)}
    yield {name: true_accuracy(fitted(truth, nodes), truth) for name, nodes in draws.items()}


def suggestions_without_features(truth: tlnet.Network, seed: int) -> Rows:
    """The same with the features removed"""
    labels = truth.indicator if truth.multilabel else truth.indicator.argmax(axis=1)
    yield from suggestions(tlnet.Network(truth.adjacency, labels), seed)


PARTS: dict[str, Callable[[tlnet.Network, int], Rows]] = {
    part.__name__: part
    for part in (random_labels, biased_labels, calibration, suspects, suggestions, suggestions_without_features)
}


def report(rows: pd.DataFrame) -> None:
    """Means by network, and over the networks of each group; "most too high" is a maximum."""
    cases = ["case"] if "case" in rows else []
    how = {column: "max" if column == "most too high" else "mean" for column in rows.select_dtypes("number")}
    for keys in (["network"], ["group"]):
        print(rows.groupby(cases + keys, sort=bool(cases)).agg(how).round(2).to_string(na_rep="-"), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--networks", nargs="+", default=DEVELOPMENT + UNSEEN, help="names in the catalog")
    parser.add_argument("--repeats", type=int, default=5, help="draws of the labels")
    options = parser.parse_args()
    if strange := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(strange))}")
    warnings.simplefilter("ignore", ConvergenceWarning)
    for part in options.parts or PARTS:
        print(f"== {PARTS[part].__doc__}", flush=True)
        rows = [
            {"network": name, "group": "development" if name in DEVELOPMENT else "unseen"} | row
            for name in options.networks
            for seed in range(FIRST_SEED, FIRST_SEED + options.repeats)
            for row in PARTS[part](load(name), seed)
        ]
        report(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
