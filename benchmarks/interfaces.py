"""An analyst's whole job through the API, the notebook and the command: `python benchmarks/interfaces.py [NODES ...]`.

The input is a generated network saved as tables: five edges a node, five classes, a text and an amount for each node,
and 5% of the labels. A second one, a tenth of the size and fully labelled, is the source for a fit with no labels.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import in_new_process, timed
from scipy import sparse

import tlnet
from tlnet import memo, paths

FEATURES, TOPICS = "text,amount", ["art", "law", "music", "sport", "travel"]


def save(folder, n, labelled, seed):
    net, rng = tlnet.datasets.generate(n, 5 * n, 5, n_features=676, random_state=seed), np.random.default_rng(n)
    words = np.array([f"{chr(97 + i // 26)}{chr(97 + i % 26)}x" for i in range(676)])
    nodes = {
        "id": [f"n{i}" for i in range(n)],
        "topic": net.labels.map(TOPICS.__getitem__).where(rng.random(n) < labelled),
        "text": [" ".join(row) for row in np.split(words[net.features.indices], net.features.indptr[1:-1])],
        "amount": rng.lognormal(3 + net.labels / 4).round(2),
    }
    folder.mkdir()
    pd.DataFrame(nodes).to_csv(folder / "nodes.csv", index=False)
    pd.DataFrame(nodes).drop(columns="topic").to_csv(folder / "unlabelled.csv", index=False)
    ends = pd.DataFrame(np.column_stack(sparse.triu(net.adjacency).coords), columns=["source", "target"])
    ("n" + ends.astype(str)).to_csv(folder / "edges.csv", index=False)
    (folder / "network.toml").write_text(f'label = "topic"\nfeatures = "{FEATURES}"\n')


def api(folder):
    """Each step once, in this order, in a new process."""
    seconds = {}

    def step(name, call):
        seconds[name], result = timed(call)
        return result

    net = step("read the tables", lambda: tlnet.datasets.resolve(folder / "target"))
    model = step("fit", lambda: tlnet.AutoClassifier().fit(net))
    step("assess", model.assess)
    step("predict_sets", lambda: model.predict_sets(0.9))
    step("suspects", model.suspects)
    step("explain a node", lambda: model.explain(net.nodes[~net.known][0]))
    step("suggest 20", lambda: tlnet.suggest(net, 20, random_state=0, model=model))
    source = tlnet.datasets.resolve(folder / "source")
    memo.clear()
    step("fit with a source and no labels", lambda: tlnet.AutoClassifier().fit(net.keep_labels([]), source=source))
    return seconds


def command(folder, *words, **parameters):
    parameters |= {"edges": "target/edges.csv", "features": FEATURES}
    words = [sys.executable, "-m", *words, *(word for pair in parameters.items() for word in ("-p", *pair))]
    return timed(lambda: subprocess.run(words, cwd=folder, check=True, capture_output=True))[0]


def measure(n):
    with tempfile.TemporaryDirectory() as scratch:
        folder, labels = Path(scratch), {"nodes": "target/nodes.csv", "label": "topic"}
        save(folder / "target", n, 0.05, 41)
        save(folder / "source", max(n // 10, 1000), 1, 42)
        notebook = paths.NOTEBOOKS / "11_your_own_network.ipynb"
        unlabelled = {"nodes": "target/unlabelled.csv", "source": "source"}
        return in_new_process(api, folder) | {
            "notebook 11 under papermill": command(folder, "papermill", notebook, "out.ipynb", **labels),
            "tlnet run 11": command(folder, "tlnet", "run", "11", "--out", "a", **labels),
            "tlnet run 11, a source and no labels": command(folder, "tlnet", "run", "11", "--out", "b", **unlabelled),
        }


if __name__ == "__main__":
    sizes = list(map(int, sys.argv[1:])) or [2_000, 200_000]
    print(pd.DataFrame({f"{n:,} nodes, s": measure(n) for n in sizes}).round(2).to_string())
