"""How each real network of the catalog is read. `data/README.md` credits their makers."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.datasets.download import fetch
from tlnet.io.arrays import from_linqs
from tlnet.io.files import open_file
from tlnet.io.options import Options
from tlnet.io.read import read_network
from tlnet.matrices import EdgeList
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


def _read(*files: Path, space: str | None = None, **options: Any) -> Network:
    """Files that name neither their words nor their classes share them only through a declared `space`."""
    return read_network(*files, **options).declare(feature_space=space, label_space=space)


def _zipped_linqs(archive: Path, name: str) -> Network:
    return read_network(f"{archive}#{name}/{name}.content", name=name)


def _attack(content: Path, cites: Path, name: str) -> Network:
    """Fang et al. use the 645 attacks that have a link. The classes are URIs that end in #name."""
    everything = from_linqs(open_file(content), open_file(cites), Options(name=name))
    linked = everything.subnetwork(everything.adjacency.sum(axis=1) > 0)
    return linked.with_labels(linked.labels.str.split("#").str[-1])


def _dblp(edges: Path, labels: Path, names: Path, name: str) -> Network:
    indicator = np.loadtxt(labels, delimiter=",")
    classes = pd.read_csv(names, sep="\t", names=["name", "column"]).sort_values("column")["name"].tolist()
    first, second = np.loadtxt(edges, dtype=int).T
    return Network(EdgeList(first, second, len(indicator)), indicator, classes=classes, name=name)


def _photo(archive: Path, split: Path, name: str) -> Network:
    return read_network(archive, name=name)


def _airports(edges: Path, labels: Path, name: str) -> Network:
    """The classes are the quartiles of an airport's activity, so they mean the same in each region."""
    links, table = pd.read_csv(edges, sep=" ", header=None), pd.read_csv(labels, sep=" ")
    return read_network(links, table, name=name).declare(label_space="airports")


def _twitch(edges: Path, users: Path, listed: Path, name: str) -> Network:
    """Each region uses only some of the 3,170 features, which keep their numbers here."""
    mature = pd.read_csv(users, index_col="new_id")["mature"].sort_index()
    first, second = pd.read_csv(edges).to_numpy().T
    features = sparse.lil_array((len(mature), 3170))
    for node, columns in json.loads(listed.read_text("utf-8")).items():
        features[int(node), columns] = 1
    links = EdgeList(first, second, len(mature))
    return Network(links, mature, features, name=name, feature_space="Twitch", label_space="Twitch")


READERS: dict[str, Callable[..., Network]] = {
    **dict.fromkeys(["cora", "citeseer"], _zipped_linqs),
    **dict.fromkeys(["webkb", "cornell", "texas", "washington"], partial(_read, space="WebKB")),
    **dict.fromkeys(["acmv9", "citationv1", "dblpv7"], partial(_read, weight=False, space="ArnetMiner")),
    # The weights stored for youtube and amazon only count the directions in which a link was listed.
    **dict.fromkeys(["youtube", "amazon", "blogcatalog", "ppi"], partial(_read, weight=False)),
    **dict.fromkeys(["imdb", "chameleon", "minesweeper", "tolokers"], _read),
    "chameleon-directed": partial(_read, directed=True),
    "attack": _attack,
    "dblp": _dblp,
    "photo": _photo,
    **dict.fromkeys(["airports-usa", "airports-brazil", "airports-europe"], _airports),
    **dict.fromkeys(["twitch-de", "twitch-engb"], _twitch),
}
WITH_SPLITS = ("chameleon", "chameleon-directed", "minesweeper", "tolokers", "photo")
