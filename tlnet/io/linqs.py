"""The LINQS format: a `.content` file of id, features and class, and a `.cites` file of links."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.matrices import adjacency_from_edges
from tlnet.network import Network


def parse_linqs(content: str, cites: str, **options: Any) -> Network:
    """A network from the text of the two files. Links that name an id with no content row are dropped."""
    rows = [line.split(maxsplit=1) for line in content.splitlines() if line.strip()]
    nodes = pd.Index([row[0] for row in rows])
    values, labels = zip(*(row[1].rsplit(maxsplit=1) for row in rows), strict=True)
    features = sparse.csr_array(np.loadtxt(values, dtype=np.float32, ndmin=2))
    ends = nodes.get_indexer(cites.split()).reshape(-1, 2)
    found = (ends >= 0).all(axis=1)
    adjacency, notes = adjacency_from_edges(ends[found, 0], ends[found, 1], len(nodes))
    if not found.all():
        notes.insert(0, f"links to ids with no content row dropped: {(~found).sum():,}")
    return Network(adjacency, labels, features, nodes, cleaned=notes, **options)
