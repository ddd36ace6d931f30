"""What a source network is worth to AutoClassifier, from no target label upwards.

    python benchmarks/transfer.py [PART ...] [--repeats N]

Figures are percentages, and means over the draws of the labels. docs/transfer.md reports them.
"""

import argparse
import time
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

import tlnet
from tlnet import Network, memo
from tlnet.auto import source_model
from tlnet.datasets import generate
from tlnet.evaluation import calibration_error, score

FAMILIES = {
    "citations": ("citationv1", "dblpv7", "acmv9"),
    "airports": ("airports-usa", "airports-brazil", "airports-europe"),
    "twitch": ("twitch-de", "twitch-engb"),
    "universities": ("webkb", "texas", "cornell", "washington"),
}
# The source model's constants, each with a smaller and a larger value than its own.
ALTERNATIVES = {
    "N_TOPICS": (64, 192),
    "BROAD": (0.125, 0.5),
    "NARROW": (0.75, 3.0),
    "PENALTY": (2.0, 8.0),
    "FEATURE_ALPHA": (0.9, 0.98),
    "CHANCE_ALPHA": (0.8, 0.95),
    "SKILL_POWER": (1, 4),
}

load = cache(tlnet.datasets.load)


def measure(truth: Network, source: Network | None, n_labels: int, repeats: int) -> pd.Series:
    """Accuracy, or ROC-AUC for two classes, or Micro-F1 with true label counts; the calibration error; the trust."""
    metric, rows = "micro_f1" if truth.multilabel else "roc_auc" if len(truth.classes) == 2 else "accuracy", []
    for seed in range(repeats if n_labels else 1):
        shown, scored = np.split(np.random.default_rng(seed).permutation(len(truth)), [n_labels])
        model = tlnet.AutoClassifier().fit(truth.keep_labels(truth.nodes[shown]), source=source)
        found = score(model, truth, scored, True, metric)[metric]
        rows.append((found, calibration_error(model, truth, scored), model.sources_.trust.sum()))
    return 100 * pd.DataFrame(rows, columns=["score", "calibration error", "trust"]).mean()


def curve(pairs: Iterable[tuple[Network, Network]], labelled: list[float], repeats: int) -> pd.DataFrame:
    """Each target with its source and alone. An amount under 1 is a share of the nodes, and any other a count."""
    rows, alone = {}, cache(measure)
    for source, truth in pairs:
        for amount in labelled:
            n = round(amount * len(truth)) if amount < 1 else int(amount)
            without = alone(truth, None, n, repeats)[:2].add_suffix(" alone") if n else None
            rows[amount, source.name, truth.name] = pd.concat([measure(truth, source, n, repeats), without])
    table = pd.DataFrame(rows).T.rename_axis(["labels", "source", "target"]).sort_index(level=0, sort_remaining=False)
    show(table)
    return table.groupby("labels").mean()


def family(name: str) -> Iterator[tuple[Network, Network]]:
    return ((load(source), load(target)) for source, target in permutations(FAMILIES[name], 2))


def citations(repeats: int) -> pd.DataFrame:
    """Shared words and topics: Micro-F1"""
    return curve(family("citations"), [0, 0.001, 0.01, 0.1], repeats)


def airports(repeats: int) -> pd.DataFrame:
    """Shared classes and no features: accuracy"""
    return curve(family("airports"), [0, 0.02, 0.1, 0.5], repeats)


def twitch(repeats: int) -> pd.DataFrame:
    """Shared features that tell little: ROC-AUC"""
    return curve(family("twitch"), [0, 2, 20, 100, 1000], repeats)


def balance(repeats: int) -> pd.DataFrame:
    """Twitch, with three quarters of the target's explicit streamers removed: ROC-AUC"""

    def thinned(net: Network) -> Network:
        return net.subnetwork(net.indicator[:, 0] | (np.random.default_rng(0).random(len(net)) < 0.25))

    return curve([(source, thinned(truth)) for source, truth in family("twitch")], [0, 2, 20, 100], repeats)


def universities(repeats: int) -> pd.DataFrame:
    """Shared words, and links that join unlike pages: accuracy"""
    return curve(family("universities"), [0, 0.02, 0.1, 0.5], repeats)


def unrelated(repeats: int) -> pd.DataFrame:
    """Cora and CiteSeer, which share no class: accuracy"""
    return curve(permutations([load("cora"), load("citeseer")], 2), [0.01, 0.02], repeats)


def random_settings(rng: np.random.Generator) -> dict[str, Any]:
    n = int(rng.integers(600, 2000))
    return {
        "n_nodes": n,
        "n_edges": int(n * rng.uniform(1.2, 5)),
        "n_classes": int(rng.integers(3, 8)),
        "homophily": rng.uniform(0.3, 0.95),
        "n_features": int(rng.integers(200, 1200)),
        "words_per_node": int(rng.integers(8, 30)),
        "topical": rng.uniform(0.03, 0.4),
        "random_state": int(rng.integers(1_000_000)),
    }


def gains(cases: Iterable[tuple[Network, dict[str, Network]]], counts: list[int], repeats: int) -> pd.DataFrame:
    """Points of accuracy over no source, and the change in calibration error, by labels and kind of source."""
    rows = []
    for truth, sources in cases:
        for n in counts:
            alone = measure(truth, None, n, repeats)
            for kind, source in sources.items():
                rows.append({"labels": n, "source": kind, **measure(truth, source, n, repeats) - alone})
    how = {"score": ["mean", "min"], "calibration error": "mean", "trust": "mean"}
    return pd.DataFrame(rows).groupby(["labels", "source"]).agg(how)


def generated(repeats: int) -> pd.DataFrame:
    """Sixty pairs generated with random settings, which share nothing: points over no source"""
    rng = np.random.default_rng(7)
    networks = [[generate(**random_settings(rng)) for _ in range(6)] for _ in range(12)]
    return gains([(truth, {"unrelated": source}) for truth, *sources in networks for source in sources], [30], repeats)


def sharing_cases(seed: int) -> Iterator[tuple[Network, dict[str, Network]]]:
    """Twelve targets, each with eight sources that declare its classes and, all but one, its features."""
    rng = np.random.default_rng(seed)

    def declared(net: Network) -> Network:
        return net.declare(feature_space="words", label_space="topics")

    for _ in range(12):
        ours, other = random_settings(rng), random_settings(rng)
        twin = ours | {"random_state": other["random_state"]}
        like, k = generate(**twin), ours["n_classes"]
        W, X, y = like.adjacency, sparse.csr_array(like.features), like.labels.to_numpy()
        sources = {
            "same settings": like,
            "other settings": generate(**other | {name: ours[name] for name in ("n_classes", "n_features")}),
            "other homophily": generate(**dict(twin, homophily=0.95 if ours["homophily"] < 0.6 else 0.05)),
            "two classes swapped": Network(W, np.r_[1, 0, 2:k][y], X),
            "all classes permuted": Network(W, (y + 1) % k, X),
            "labels shuffled": Network(W, rng.permutation(y), X),
            "words shuffled": Network(W, y, X[:, rng.permutation(ours["n_features"])]),
            "no features": Network(W, y),
        }
        yield declared(generate(**ours)), {kind: declared(source) for kind, source in sources.items()}


def sharing(repeats: int) -> pd.DataFrame:
    """Ninety-six generated pairs that declare the same classes, rightly or not: points over no source"""
    return gains(sharing_cases(8), [10, 30, 100], repeats)


def settings(repeats: int) -> pd.DataFrame:
    """No labels: for each target, every constant of the source model chosen on the tasks with other targets"""

    def scores(changes: dict[str, float], pairs: list[tuple[Network, Network]]) -> pd.Series:
        usual = {name: getattr(source_model, name) for name in changes}
        vars(source_model).update(changes)
        memo.clear()
        found = {(truth.name, source.name): measure(truth, source, 0, 1).score for source, truth in pairs}
        vars(source_model).update(usual)
        memo.clear()
        return pd.Series(found)

    pairs = [pair for name in FAMILIES for pair in family(name)]
    usual, rows = scores({}, pairs), {}
    options = {f"{name} = {value}": (name, value) for name in ALTERNATIVES for value in ALTERNATIVES[name]}
    tried = {option: scores({name: value}, pairs) for option, (name, value) in options.items()}
    change = pd.DataFrame(tried).sub(usual, axis=0).sort_index()
    of_target = {target: name for name, targets in FAMILIES.items() for target in targets}
    show(change.groupby(lambda task: of_target[task[0]]).mean().T)
    for target, name in of_target.items():
        # Each family counts alike, and a constant moves to whichever value helps most on the other targets.
        others = change.drop(target).groupby(lambda task: of_target[task[0]]).mean().mean()
        chosen = dict(options[option] for option in others[others > 0].sort_values().index)
        found = scores(chosen, [pair for pair in pairs if pair[1].name == target]).mean()
        rows[name, target] = {"as shipped": usual.sort_index()[target].mean(), "chosen elsewhere": found}
    show(table := pd.DataFrame(rows).T)
    return table.groupby(level=0).mean()


def seconds(repeats: int) -> pd.DataFrame:
    """The slowest first fit of each family, in seconds"""
    rows = []
    for name in FAMILIES:
        for source, truth in family(name):
            for n in (0, 100):
                memo.clear()
                start = time.perf_counter()
                tlnet.AutoClassifier().fit(truth.keep_labels(truth.nodes[:n]), source=source)
                rows.append({"family": name, "labels": n, "seconds": time.perf_counter() - start})
    return pd.DataFrame(rows).pivot_table("seconds", "family", "labels", "max")


def show(table: pd.DataFrame) -> None:
    print(table.to_string(float_format="{:.2f}".format, na_rep="-"), end="\n\n", flush=True)


PARTS = {
    part.__name__: part
    for part in (citations, airports, twitch, balance, universities, unrelated, generated, sharing, settings, seconds)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--repeats", type=int, default=5, help="draws of the labels")
    options = parser.parse_args()
    if strange := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(strange))}")
    for part in options.parts or PARTS:
        print(f"== {PARTS[part].__doc__}", flush=True)
        show(PARTS[part](options.repeats))


if __name__ == "__main__":
    main()
