"""Made-up files in the forms that published networks have, each of which invites a misreading."""

from pathlib import Path

import pytest

import tlnet
from tlnet.io import InputError

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize(
    ("name", "n_nodes", "edges", "labels"),
    [
        ("same_names.net", 4, {"1 2": 1, "3 4": 1}, ""),
        ("edgeslist.net", 5, dict.fromkeys(["a b", "a c", "a d", "b d", "b e"], 1), ""),
        ("two_relations.net", 3, {"a b": 1, "b c": 1}, ""),
        ("no_vertex_rows.net", 4, dict.fromkeys(["1 2", "2 3", "3 4", "1 3"], 1), ""),
        ("two_mode.net", 3, {"a club": 1, "b club": 1}, ""),
        ("exponent.gml", 3, {"0 1": 0.5, "1 2": 0.00001}, ""),
        ("mixed.gexf", 3, {"a b": 1, "b c": 1}, ""),
        ("undeclared.gexf", 2, {"a b": 1}, "p"),
        ("by_position.json", 3, {"a b": 1, "b c": 1}, "xxy"),
        ("by_name.json", 3, {"a b": 1, "b c": 1}, "xxy"),
        ("hubs.sif", 7, dict.fromkeys(["g1 h1", "g1 h2", "g2 h3", "g2 h4", "g1 g3"], 1), ""),
        ("out.clubs", 5, dict.fromkeys(["1 column 2:1", "1 column 2:2", "2 column 2:1", "3 column 2:2"], 1), ""),
        ("not_a_total.csv", 4, {"add mul": 1, "add div": 1, "add sum": 1}, ""),
        ("percent.csv", 3, {"a b": 0.5, "b c": 0.5}, ""),
        ("payments.csv", 3, {"a b": 30, "b c": 5}, ""),
        ("bundle.npz", 3, {"0 1": 1, "1 2": 1}, "001"),
    ],
)
def test_what_is_read(edges_of, labels_of, name, n_nodes, edges, labels):
    net = tlnet.read_network(CASES / name)
    assert (net.n_nodes, edges_of(net), "".join(labels_of(net).values())) == (n_nodes, edges, labels)


@pytest.mark.parametrize(
    ("name", "mend", "n_nodes", "weights"),
    [
        ("cites_sparse.tab", {"ends": "2,4"}, 5, [1, 1, 1, 1]),
        ("contacts.txt", {"ends": "2,3"}, 3, [1, 1, 3]),
        ("ratings.csv", {"bipartite": True}, 5, [1, 1, 1, 1]),
        ("no_target.csv", {"ends": "1,2"}, 5, [1, 1, 1]),
        ("marks.csv", {"comments": False}, 4, [1, 1, 1]),
    ],
)
def test_what_is_asked(edges_of, name, mend, n_nodes, weights):
    with pytest.raises(InputError, match=f"{name}.*{next(iter(mend))}="):
        tlnet.read_network(CASES / name)
    net = tlnet.read_network(CASES / name, **mend)
    assert (net.n_nodes, sorted(edges_of(net).values())) == (n_nodes, weights)


def test_a_question_about_columns_shows_the_first_rows():
    with pytest.raises(InputError, match=r"\n +20 +501 +502\n"):
        tlnet.read_network(CASES / "contacts.txt")


def test_a_format_that_is_not_read_is_named():
    with pytest.raises(InputError, match=r"UCINET DL.*does not read"):
        tlnet.read_network(CASES / "edges.dl")


def test_two_rows_are_the_tails_and_the_heads():
    assert tlnet.read_network(CASES / "edge_index.npy").n_edges == 5


@pytest.mark.parametrize("seeds", [CASES / "seeds.csv", {"a": "red", "d": "blue"}])
def test_one_seed_a_class(labels_of, seeds):
    assert labels_of(tlnet.read_network(CASES / "chain.csv", seeds)) == {"a": "red", "d": "blue"}


def test_a_failed_formula_is_no_class():
    net = tlnet.read_network(CASES / "chain.csv", CASES / "error_cell.csv")
    assert net.classes.tolist() == ["blue", "red"] and "#DIV/0!" in net.summary()["cleaned"]


def test_one_label_a_line(labels_of):
    assert labels_of(tlnet.datasets.resolve(CASES / "by_row")) == dict(zip("012345", "220011", strict=True))


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"features": "feature"}, [[1, 0, 0, 0, 1], [0, 1, 0, 0, 1], [0, 0, 1, 1, 0], [1, 0, 0, 1, 0]]),
        ({"feature_table": CASES / "feat.json"}, [[1, 0, 1], [0, 0, 1], [0, 1, 0], [1, 0, 0]]),
        ({"feature_table": CASES / "feat_long.csv"}, [[1, 1], [0, 1], [0, 0], [0, 0]]),
    ],
)
def test_features_in_one_cell_in_lists_and_in_rows(options, rows):
    net = tlnet.read_network(CASES / "vec_edges.txt", CASES / "vec_nodes.txt", **options)
    assert net.features.toarray().tolist() == rows and net.labels.tolist() == [0, 0, 1, 1]
