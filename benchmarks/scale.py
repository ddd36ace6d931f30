"""Growth to a million nodes, the choice of solver, and the wait for a first fit: `python benchmarks/scale.py`.

Writes docs/growth.png and docs/growth.csv.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import in_new_process, timed

import tlnet

SIZES = (10_000, 100_000, 1_000_000)
METHODS = {
    "LabelSpreading": lambda: tlnet.LabelSpreading(),
    "ICA": lambda: tlnet.ICA(random_state=0),
    "SCRN": lambda: tlnet.SCRN(random_state=0),
    "TrICA": lambda: tlnet.TrICA(k=32, random_state=0),
    "AutoClassifier": lambda: tlnet.AutoClassifier(random_state=0),
}
FIRST_FIT = "import tlnet; tlnet.{}().fit(tlnet.datasets.resolve('synthetic-papers').keep_labels(range(40))).predict()"


def grow(method, n_nodes):
    """Five edges a node, heavy-tailed degrees, 10 classes, 5,000 sparse features and 10% labels."""

    def network(n):
        net = tlnet.datasets.generate(n, 5 * n, 10, n_features=5000)
        return net, net.keep_labels(np.arange(n) % 10 == 0)

    METHODS[method]().fit(network(3000)[1])
    net, target = network(n_nodes)
    seconds, labels = timed(lambda: METHODS[method]().fit(target).predict())
    return {
        "method": method,
        "nodes": n_nodes,
        "time, s": seconds,
        "accuracy": (labels == net.labels)[~target.known].mean(),
    }


def solve(name, solver):
    """Setting up P and multiplying it by 32 columns, twenty times, as a short factorisation does."""
    net = tlnet.datasets.load(name)
    X = np.random.default_rng(0).random((len(net), 32), dtype=np.float32)
    for warm in ("direct", "iterative"):
        tlnet.Propagation(tlnet.Network(np.eye(3, k=1)), solver=warm) @ X[:3]
    setup, P = timed(lambda: tlnet.Propagation(net, solver=solver))
    seconds = setup + 20 * timed(lambda: P @ X)[0]
    return {"network": name, "solver": solver, "is": type(P.solver).__name__, "seconds": seconds}


def first_fit(method):
    """A whole new process: once with nothing compiled, as after an install, and once more."""
    with tempfile.TemporaryDirectory() as compiled:
        command, env = (
            [sys.executable, "-c", FIRST_FIT.format(method)],
            os.environ | {"NUMBA_CACHE_DIR": compiled},
        )
        first, later = (timed(lambda: subprocess.run(command, env=env, check=True))[0] for _ in range(2))
    return {"method": method, "after install, s": first, "later, s": later}


def plot(growth):
    from tlnet import plots

    plots.use_style()
    fig, axes = plots.panels(2, size=(4.8, 3.2))
    for ax, quantity in zip(axes, ["time, s", "peak MB"], strict=True):
        plots.curves(growth, "nodes", quantity, axes=ax, title="Five edges a node, 10% labelled")
        ax.set(xscale="log", yscale="log")
    os.environ["TLNET_OUT"] = str(Path(__file__).parents[1] / "docs")
    plots.save(fig, "growth", growth)


def main(parts):
    if "waiting" in parts:
        print(pd.DataFrame(map(first_fit, METHODS)).round(1).to_string(index=False), flush=True)
    if "growth" in parts:
        growth = pd.DataFrame(in_new_process(grow, method, n) for method in METHODS for n in SIZES)
        factors = growth.groupby("method")[["time, s", "peak MB"]].pct_change().add(1).add_prefix("× ")
        print(growth.join(factors).round(2).to_string(index=False, na_rep=""), flush=True)
        plot(growth)
    if "solvers" in parts:
        cases = [
            (name, solver) for name in ("cora", "blogcatalog", "imdb") for solver in ("auto", "direct", "iterative")
        ]
        print(pd.DataFrame(in_new_process(solve, *case) for case in cases).round(3).to_string(index=False))


if __name__ == "__main__":
    main(sys.argv[1:] or ["waiting", "growth", "solvers"])
