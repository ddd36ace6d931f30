import numpy as np
import pytest

import tlnet
from tlnet.datasets import catalog, generate, random_graph_like
from tlnet.datasets.real import READERS

# nodes, edges, classes, features, largest weight
SIZES = {
    "cora": (2708, 5278, 7, 1433, 1),
    "citeseer": (3312, 4536, 6, 3703, 1),
    "webkb": (265, 459, 5, 1703, 1),
    "cornell": (195, 283, 5, 1703, 1),
    "texas": (187, 280, 5, 1703, 1),
    "washington": (230, 366, 5, 1703, 1),
    "attack": (645, 3172, 6, 106, 1),
    "chameleon": (890, 8854, 5, 2325, 1),
    "youtube": (22693, 96361, 47, 0, 1),
    "imdb": (19359, 362079, 21, 0, 95),
    "dblp": (28702, 66832, 4, 0, 1),
    "blogcatalog": (10312, 333983, 39, 0, 1),
    "ppi": (3890, 37845, 50, 0, 1),
    "amazon": (83742, 190097, 30, 0, 1),
    "acmv9": (9360, 15556, 5, 6775, 1),
    "citationv1": (8935, 15098, 5, 6775, 1),
    "dblpv7": (5484, 8117, 5, 6775, 1),
    "minesweeper": (10000, 39402, 2, 7, 1),
    "tolokers": (11758, 519000, 2, 10, 1),
    "chameleon-directed": (890, 8854, 5, 2325, 1),
    "photo": (7650, 119081, 8, 745, 1),
    "airports-usa": (1190, 13599, 4, 0, 1),
    "airports-brazil": (131, 1003, 4, 0, 1),
    "airports-europe": (399, 5993, 4, 0, 1),
    "twitch-de": (9498, 153138, 2, 3170, 1),
    "twitch-engb": (7126, 35324, 2, 3170, 1),
}


def test_every_catalog_entry_has_a_reader_and_no_other_name_loads():
    assert set(catalog().dataset) == set(READERS) == set(SIZES)
    with pytest.raises(ValueError, match="no network"):
        tlnet.datasets.load("synthetic-papers")


@pytest.mark.parametrize("name", SIZES)
def test_the_real_networks_have_their_known_sizes(real, name):
    net = real(name)
    assert (net.n_nodes, net.n_edges, len(net.classes), len(net.feature_names), net.adjacency.max()) == SIZES[name]
    assert net.known.all()


def test_sharing_is_declared_only_where_it_is_true(real):
    assert len(real("texas").shared_features(real("cornell"))) == 1703
    assert real("cora").shared_features(real("citeseer")).empty and real("ppi").shared_classes(real("imdb")).empty
    assert len(real("airports-brazil").shared_classes(real("airports-europe"))) == 4
    german, british = real("twitch-de"), real("twitch-engb")
    assert len(german.shared_features(british)) == 3170 and len(german.shared_classes(british)) == 2


@pytest.mark.parametrize(("name", "count"), [("chameleon", 10), ("minesweeper", 10), ("photo", 1)])
def test_public_splits_divide_the_nodes(real, name, count):
    splits = tlnet.datasets.public_splits(name)
    assert len(splits) == count
    assert all(sorted(np.concatenate(split)) == list(range(SIZES[name][0])) for split in splits)
    with pytest.raises(ValueError, match="no public splits"):
        tlnet.datasets.public_splits("cora")


def test_the_generator_is_seeded_and_does_what_it_is_asked():
    net = generate(3000, 9000, 8, labels_per_node=2, n_features=50)
    assert net.n_edges == 9000 and 1.6 < net.indicator.sum(axis=1).mean() <= 2
    assert net.fingerprint == generate(3000, 9000, 8, labels_per_node=2, n_features=50).fingerprint
    assert net.fingerprint != generate(3000, 9000, 8, labels_per_node=2, n_features=50, random_state=1).fingerprint
    assert np.diff(net.adjacency.indptr).max() > 60
    assert generate(homophily=0).summary()["neighbours agree"] < 0.35 < 0.8 < generate().summary()["neighbours agree"]
    control = random_graph_like(net)
    assert (control.n_nodes, control.n_edges) == (3000, 9000) and np.diff(control.adjacency.indptr).max() < 30
