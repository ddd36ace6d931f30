"""AutoClassifier's accuracy, transfer and calibration on the reference splits, each beside its target.

    python benchmarks/accuracy.py [PART ...] [--jobs N]

Figures are percentages. The exit status is 1 if a target is missed. See docs/auto-classifier.md.
"""

import argparse
import sys
from collections.abc import Iterator
from functools import cache
from itertools import permutations, product
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

import tlnet
from tlnet.datasets import generate
from tlnet.evaluation.metrics import calibration_error

REFERENCE = Path(__file__).parent / "reference"
PAPER_NETWORKS = ("cora", "citeseer", "webkb", "attack")
# Micro-F1 of CDNE by source and target: Shen et al., "Network Together", Table IV.
CDNE = {
    ("citationv1", "dblpv7"): 74.56,
    ("dblpv7", "citationv1"): 80.36,
    ("citationv1", "acmv9"): 79.03,
    ("acmv9", "citationv1"): 79.94,
    ("dblpv7", "acmv9"): 77.39,
    ("acmv9", "dblpv7"): 73.16,
}

# What was measured, its value, and the least and the most that it may be.
Check = tuple[str, float, float, float]
load = cache(tlnet.datasets.load)


def means(methods: dict[str, Any], network: str | tlnet.Network, labelled: Any, repeats: int = 5) -> pd.DataFrame:
    """The mean of each metric, by share of labels and method, with true label counts."""
    network = load(network) if isinstance(network, str) else network
    rows = tlnet.compare(methods, network, labelled, repeats, oracle=True, cache=False, progress=False)
    return 100 * rows.drop(columns=["split", "seconds"]).groupby(["labelled", "method"], sort=False).mean()


def by_source(sources: dict[str, Any], target: str | tlnet.Network, labelled: Any, repeats: int) -> pd.DataFrame:
    """Accuracy or Micro-F1: a row for each share of labels, a column for no source and for each source."""
    methods = {name: (tlnet.AutoClassifier(), source) for name, source in ({"none": None} | sources).items()}
    return means(methods, target, labelled, repeats).iloc[:, 0].unstack(sort=False)


def gains(sources: dict[str, Any], target: str | tlnet.Network, labelled: Any, repeats: int) -> pd.DataFrame:
    """The same as points over no source, with a column for each source."""
    table = by_source(sources, target, labelled, repeats)
    return table[list(sources)].sub(table["none"], axis=0)


def beside_peers(file: str, metrics: list[str]) -> pd.DataFrame:
    """Our scores, and those of the best peer of each cell, picked in hindsight."""
    best = pd.read_csv(REFERENCE / file).groupby(["dataset", "labelled"], sort=False)[metrics].max()
    auto = {"AutoClassifier": tlnet.AutoClassifier()}
    ours = {name: means(auto, name, best.loc[name].index.tolist()) for name in best.index.unique(0)}
    return show(pd.concat(ours, names=["dataset"]).droplevel("method")[metrics].join(best.add_prefix("best peer ")))


def show(table: pd.DataFrame) -> pd.DataFrame:
    print(table.to_string(float_format="{:.1f}".format), end="\n\n", flush=True)
    return table


def single() -> Iterator[Check]:
    """Single-label accuracy"""
    table = beside_peers("peers_single_label.csv", ["accuracy"])
    yield "single-label mean accuracy", table.accuracy.mean(), 69.5, np.inf
    for name, (ours, peers) in table.groupby("dataset", sort=False).mean().iterrows():
        yield f"mean accuracy on {name}", ours, peers, np.inf


def multi() -> Iterator[Check]:
    """Multi-label F1"""
    table = beside_peers("peers_multi_label.csv", ["micro_f1", "macro_f1"])
    yield "multi-label mean Micro-F1", table.micro_f1.mean(), 46.0, np.inf
    yield "multi-label mean Macro-F1", table.macro_f1.mean(), 35.0, np.inf


def citations() -> Iterator[Check]:
    """Shared features and classes: Micro-F1 at 1% labels"""
    rows = {pair: by_source({"source": load(pair[0])}, pair[1], 0.01, 5).iloc[0] for pair in CDNE}
    table = show(pd.DataFrame(rows).T.assign(CDNE=pd.Series(CDNE)).rename_axis(["source", "target"]))
    yield "six citation tasks, mean Micro-F1", table.source.mean(), 80.0, np.inf


def like() -> Iterator[Check]:
    """A like source with other features and classes: accuracy over 20 splits"""
    rows = {}
    for source, target in permutations(("cora", "citeseer")):
        shuffled = load(source).with_labels(np.random.default_rng(0).permutation(load(source).labels))
        # A ceiling, not a method: every weight comes from the target's own hidden labels.
        sources = {"source": load(source), "shuffled": shuffled, "the target itself": load(target)}
        rows[source, target] = by_source(sources, target, [0.01, 0.02], 20)
    mean = show(pd.concat(rows, names=["source", "target"])).mean()
    yield "like source, gain over none", mean["source"] - mean["none"], 2.0, np.inf
    yield "like source, gain over shuffled labels", mean["source"] - mean["shuffled"], 0.0, np.inf


def other_citations() -> Iterator[Check]:
    """Between Cora or CiteSeer and the larger citation networks: gain over no source, with 30 and 60 labels"""
    small, large, rows = ("cora", "citeseer"), ("dblpv7", "citationv1", "acmv9"), {}
    for target in small + large:
        others, counts = large if target in small else small, [30, 60]
        shares = np.divide(counts, len(load(target)))
        rows[target] = gains({name: load(name) for name in others}, target, shares, 10).set_axis(counts)
    show(pd.concat(rows, names=["target", "labels"]))
    yield from ()


def unlike() -> Iterator[Check]:
    """Any other pair of the paper's networks: gain over no source, 20 splits"""
    rows = {}
    for target in PAPER_NETWORKS:
        others = [name for name in PAPER_NETWORKS if name != target and {name, target} != {"cora", "citeseer"}]
        rows[target] = gains({name: load(name) for name in others}, target, [0.02, 0.1], 20)
    yield "unlike source, worst gain", show(pd.concat(rows, names=["target"])).min().min(), -1.0, np.inf


def generated() -> Iterator[Check]:
    """Sixty pairs of networks generated with random settings: gain over no source, 30 labels, 10 splits"""
    rng, rows = np.random.default_rng(7), []

    def network() -> tlnet.Network:
        n = int(rng.integers(600, 2000))
        return generate(
            n,
            int(n * rng.uniform(1.2, 5)),
            int(rng.integers(3, 8)),
            homophily=rng.uniform(0.3, 0.95),
            n_features=int(rng.integers(200, 1200)),
            words_per_node=int(rng.integers(8, 30)),
            topical=rng.uniform(0.03, 0.4),
            random_state=int(rng.integers(1_000_000)),
        )

    for _ in range(12):
        target = network()
        rows.append(gains({str(i): network() for i in range(5)}, target, [30 / len(target)], 10).iloc[0])
    gain = pd.concat(rows)
    counts = {"gain over 1": (gain > 1).sum(), "lose over 1": (gain < -1).sum()}
    show(pd.DataFrame([gain.agg(["mean", "min", "max"]).to_dict() | counts]))
    yield from ()


def calibration() -> Iterator[Check]:
    """Expected calibration error, ten bins"""
    rows = {}
    for (name, other), labelled, lent in product(permutations(("cora", "citeseer")), (0.01, 0.02, 0.1), (False, True)):
        net, errors = load(name), []
        for shown, scored in tlnet.RandomSplits(labelled, 5, 0).split(net):
            model = tlnet.AutoClassifier().fit(net.keep_labels(net.nodes[shown]), source=load(other) if lent else None)
            errors.append(100 * calibration_error(model, net, scored))
        rows[name, labelled, "the other as source" if lent else "no source"] = float(np.mean(errors))
    table = show(pd.Series(rows).unstack().rename_axis(["target", "labelled"]))
    for name, error in table.xs(0.1, level="labelled").max(axis=1).items():
        yield f"calibration error on {name} at 10%", error, -np.inf, 5.0


def held_out() -> Iterator[Check]:
    """Networks outside the targets: accuracy or Micro-F1"""
    auto, rows = tlnet.AutoClassifier(), {}
    for name in ("cornell", "washington", "amazon"):
        methods: dict[str, Any] = {
            "Auto": auto,
            "LabelSpreading": tlnet.LabelSpreading(),
            "Prior": tlnet.Prior(),
        }
        if name == "amazon":
            methods |= {"WvRN": tlnet.WvRN()}
        else:
            methods |= {"ICA": tlnet.ICA()}
            methods |= {f"from {source}": (auto, load(source)) for source in ("webkb", "cora")}
        table = means(methods, name, [0.02, 0.1, 0.5], 5 if name == "amazon" else 20)
        rows[name] = table.iloc[:, 0].unstack(sort=False)
    show(pd.concat(rows, names=["network"]))
    yield from ()


PARTS = {
    part.__name__: part
    for part in (single, multi, citations, like, other_citations, unlike, generated, calibration, held_out)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--jobs", type=int, default=1, help="joblib's workers")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    checks: list[Check] = []
    with joblib.parallel_config(n_jobs=options.jobs):
        for name in options.parts or PARTS:
            print(f"== {PARTS[name].__doc__}", flush=True)
            checks += PARTS[name]()
    for what, value, least, most in checks:
        target = f"at least {least:5.1f}" if most == np.inf else f"at most  {most:5.1f}"
        print(f"{what:40} {value:6.2f}   {target}   {'met' if least <= value <= most else 'MISSED'}")
    return int(not all(least <= value <= most for _, value, least, most in checks))


if __name__ == "__main__":
    sys.exit(main())
