"""Write the made-up example tables beside this file."""

from pathlib import Path

import numpy as np
import pandas as pd

WORDS = {
    "astronomy": "star orbit galaxy comet telescope planet spectrum nebula",
    "biology": "cell gene protein species enzyme tissue habitat membrane",
    "chemistry": "acid catalyst solvent polymer bond crystal reaction isotope",
    "geology": "basalt fault sediment glacier mantle erosion mineral fossil",
}
COMMON = "model survey method growth structure sample measurement change origin pattern data field"
N_NODES, N_EDGES, N_LABELLED = 240, 600, 72

rng = np.random.default_rng(0)
topics = rng.choice(list(WORDS), N_NODES, p=[0.34, 0.28, 0.22, 0.16])
side_topics = np.where(rng.random(N_NODES) < 0.35, rng.choice(list(WORDS), N_NODES), topics)
ids = np.array([f"doc{number:03}" for number in range(1, N_NODES + 1)])
labelled = rng.permutation(N_NODES) < N_LABELLED

# Most links go to a document on one of the same subjects. The last three documents have none.
pairs: set[tuple[int, int]] = set()
while len(pairs) < N_EDGES:
    one, other = sorted(rng.choice(N_NODES - 3, 2, replace=False))
    if topics[one] == topics[other] or rng.random() < (0.4 if side_topics[one] == topics[other] else 0.07):
        pairs.add((one, other))
edges = pd.DataFrame(ids[sorted(pairs)], columns=["source", "target"])
edges["weight"] = rng.choice([1, 2, 3], N_EDGES, p=[0.7, 0.2, 0.1])


def title(topic: str) -> str:
    own, common = WORDS[topic].split(), COMMON.split()
    a, b, c = (rng.choice(own if rng.random() < 0.25 else common) for _ in range(3))
    return f"{a} {b} and {c}".capitalize()


nodes = pd.DataFrame(
    {
        "id": ids,
        "topic": np.where(labelled, topics, ""),
        "pages": rng.poisson(np.where(topics == "geology", 16, 12)),
        "venue": [rng.choice(["journal", "conference", "preprint"]) for _ in ids],
        "title": [title(topic) for topic in topics],
    }
)
tags = pd.DataFrame({"id": ids, "tags": [";".join(sorted({*both})) for both in zip(topics, side_topics, strict=True)]})[
    labelled
]
for name, table in {"edges": edges, "nodes": nodes, "tags": tags}.items():
    table.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False, lineterminator="\n")
