"""How each real network of the catalog is read. `data/README.md` credits their makers."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from scipy import sparse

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


def public_splits(name: str) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The (train, validation, test) node positions with which results on a network are published.

    chameleon, chameleon-directed, minesweeper and tolokers have the ten splits of Platonov et al. (2023),
    and photo the one of Luo, Shi and Wu (2024).
    """
    if (name := name.lower()) not in WITH_SPLITS:
        raise ValueError(f"{name!r} has no public splits. These have: {', '.join(WITH_SPLITS)}.")
    with np.load(fetch(name)[-1], allow_pickle=False) as stored:
        if "train" in stored:
            return [(stored["train"], stored["valid"], stored["test"])]
        masks = zip(stored["train_masks"], stored["val_masks"], stored["test_masks"], strict=True)
        return [(np.flatnonzero(train), np.flatnonzero(valid), np.flatnonzero(test)) for train, valid, test in masks]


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


def _platonov(path: Path, name: str) -> Network:
    with np.load(path, allow_pickle=False) as stored:
        labels, edges = stored["node_labels"], stored["edges"]
        adjacency, notes = adjacency_from_edges(edges[:, 0], edges[:, 1], len(labels))
        return Network(adjacency, labels, stored["node_features"], name=name, cleaned=notes)


def _photo(archive: Path, split: Path, name: str) -> Network:
    with ZipFile(archive) as files, np.load(files.open(files.namelist()[0]), allow_pickle=False) as stored:
        adjacency, features = (
            sparse.csr_array(
                tuple(stored[f"{x}_{part}"] for part in ("data", "indices", "indptr")), stored[f"{x}_shape"]
            )
            for x in ("adj", "attr")
        )
        return Network(adjacency, stored["class_names"][stored["labels"]], features, name=name)


def _airports(edges: Path, labels: Path, name: str) -> Network:
    """The classes are the quartiles of an airport's activity, so they mean the same in each region."""
    table = pd.read_csv(labels, sep=" ", index_col="node")
    first, second = (table.index.get_indexer(end) for end in np.loadtxt(edges, dtype=int).T)
    adjacency, notes = adjacency_from_edges(first, second, len(table))
    return Network(adjacency, table["label"], nodes=table.index, name=name, cleaned=notes, label_space="airports")


def _twitch(edges: Path, users: Path, listed: Path, name: str) -> Network:
    mature = pd.read_csv(users, index_col="new_id")["mature"].sort_index()
    first, second = pd.read_csv(edges).to_numpy().T
    adjacency, notes = adjacency_from_edges(first, second, len(mature))
    features = sparse.lil_array((len(mature), 3170))
    for node, columns in json.loads(listed.read_text("utf-8")).items():
        features[int(node), columns] = 1
    return Network(adjacency, mature, features, name=name, cleaned=notes, feature_space="Twitch", label_space="Twitch")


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
    **dict.fromkeys(["chameleon", "chameleon-directed", "minesweeper", "tolokers"], _platonov),
    "photo": _photo,
    **dict.fromkeys(["airports-usa", "airports-brazil", "airports-europe"], _airports),
    **dict.fromkeys(["twitch-de", "twitch-engb"], _twitch),
}
WITH_SPLITS = ("chameleon", "chameleon-directed", "minesweeper", "tolokers", "photo")
