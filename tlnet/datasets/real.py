"""How each real network of the catalog is read. `data/README.md` credits their makers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

from tlnet.datasets.download import fetch
from tlnet.io.linqs import parse_linqs
from tlnet.io.matlab import read_mat
from tlnet.matrices import adjacency_from_edges
from tlnet.network import Network


def load(name: str) -> Network:
    """A real network by its catalog name, in its file's row order. Never anything else in its place.

    Raises `DataUnavailable` if its files are neither in `TLNET_DATA` nor downloadable.
    """
    files = fetch(name := name.lower())
    return READERS[name](*files, name=name)


def _zipped_linqs(archive: Path, name: str) -> Network:
    with ZipFile(archive) as files:
        content, cites = (files.read(f"{name}/{name}.{part}").decode() for part in ("content", "cites"))
    return parse_linqs(content, cites, name=name)


def _linqs(content: Path, cites: Path, **options: Any) -> Network:
    return parse_linqs(content.read_text("utf-8"), cites.read_text("utf-8"), **options)


def _attack(content: Path, cites: Path, name: str) -> Network:
    """Fang et al. use the 645 attacks that have a link. The classes are URIs that end in #name."""
    everything = _linqs(content, cites, name=name)
    linked = everything.subnetwork(everything.adjacency.sum(axis=1) > 0)
    return linked.with_labels(linked.labels.str.split("#").str[-1])


def _dblp(edges: Path, labels: Path, names: Path, name: str) -> Network:
    indicator = np.loadtxt(labels, delimiter=",")
    classes = pd.read_csv(names, sep="\t", names=["name", "column"]).sort_values("column")["name"].tolist()
    first, second = np.loadtxt(edges, dtype=int).T
    adjacency, notes = adjacency_from_edges(first, second, len(indicator))
    return Network(adjacency, indicator, classes=classes, name=name, cleaned=notes)


def _chameleon(path: Path, name: str) -> Network:
    with np.load(path, allow_pickle=False) as stored:
        labels, edges = stored["node_labels"], stored["edges"]
        adjacency, notes = adjacency_from_edges(edges[:, 0], edges[:, 1], len(labels))
        return Network(adjacency, labels, stored["node_features"], name=name, cleaned=notes)


# The files of the WebKB sites and of the ArnetMiner networks name no words, so sharing is declared here.
_webkb = partial(_linqs, feature_space="WebKB", label_space="WebKB")
_arnetminer = partial(read_mat, weighted=False, feature_space="ArnetMiner", label_space="ArnetMiner")

READERS: dict[str, Callable[..., Network]] = {
    **dict.fromkeys(["cora", "citeseer"], _zipped_linqs),
    **dict.fromkeys(["webkb", "cornell", "texas", "washington"], _webkb),
    **dict.fromkeys(["acmv9", "citationv1", "dblpv7"], _arnetminer),
    # The weights stored for youtube and amazon only count the directions in which a link was listed.
    **dict.fromkeys(["youtube", "amazon", "blogcatalog", "ppi"], partial(read_mat, weighted=False)),
    "imdb": read_mat,
    "attack": _attack,
    "dblp": _dblp,
    "chameleon": _chameleon,
}
