import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tlnet import Network, matrices

PATH = np.eye(3, k=1)


def test_direction_and_loops_are_cleaned_and_recorded():
    net = Network([[5, 1, 0], [3, 0, 2], [0, 0, 0]])
    assert net.adjacency.toarray().tolist() == [[0, 3, 0], [3, 0, 2], [0, 2, 0]]
    assert [note.rsplit(": ")[-1] for note in net.cleaned] == ["1", "2"]


@pytest.mark.parametrize(
    "labels",
    [
        ["x", None, "y"],
        np.array(["x", np.nan, "y"], dtype=object),
        {"c": "y", "a": "x"},
        pd.Series({"c": "y", "a": "x"}),
        pd.Series(["x", pd.NA, "y"], dtype="string"),
        pd.Categorical(["x", None, "y"]),
    ],
)
def test_single_labels_in_any_form(labels):
    net = Network(PATH, labels, nodes=list("abc"))
    assert not net.multilabel and net.labels.to_dict() == {"a": "x", "b": None, "c": "y"}


@pytest.mark.parametrize(
    "labels",
    [
        [{0, 1}, None, {1}],
        [[0, 1], [], [1]],
        [[1, 1], [0, 0], [0, 1]],
        sparse.csr_array([[1, 1], [0, 0], [0, 1]]),
        pd.DataFrame({0: [0, 1], 1: [1, 1]}, index=[2, 0]),
    ],
)
def test_several_labels_in_any_form(labels):
    net = Network(PATH, labels)
    assert net.multilabel and net.indicator.tolist() == [[True, True], [False, False], [False, True]]
    assert net.known.tolist() == [True, False, True]


def test_known_can_say_that_a_node_has_no_label():
    net = Network(PATH, np.array([[1, 1], [0, 0], [0, 1]]), known=[True, True, False])
    assert net.known.tolist() == [True, True, False] and not net.indicator[2].any()


def test_columns_of_one_table_stay_in_step_with_its_ids():
    table = pd.DataFrame({"id": [2, 0, 1], "label": list("xyz"), "size": [7, 8, 9]})
    net = Network(PATH, table.label, table[["size"]], table.id)
    assert net.labels[2] == "x" and net.features.toarray().ravel().tolist() == [7, 8, 9]


def test_minus_one_must_be_explained():
    with pytest.raises(ValueError, match="minus_one"):
        Network(PATH, [0, -1, 1])
    assert Network(PATH, [0, -1, 1], minus_one="unknown").known.tolist() == [True, False, True]
    assert Network(PATH, [0, -1, 1], minus_one="class").classes.tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"adjacency": [[0, -1], [0, 0]]}, "negative.*row 0, column 1"),
        ({"adjacency": [[0, np.nan], [0, 0]]}, "missing"),
        ({"adjacency": np.ones((2, 3))}, "square"),
        ({"adjacency": sparse.coo_array((10**9, 10**9))}, "limit"),
        ({"labels": ["x"]}, "1 labels for 3 nodes"),
        ({"labels": {7: "x"}}, "not nodes"),
        ({"labels": np.full((3, 2), 2)}, "only 0 and 1"),
        ({"nodes": ["a", "a", "b"]}, "more than once"),
        ({"features": np.ones((2, 2))}, "shape"),
        ({"features": [["a"], ["b"], ["c"]]}, "numbers"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        Network(**{"adjacency": PATH} | arguments)


def test_a_network_cannot_be_changed_from_outside():
    W = sparse.csr_array(PATH + PATH.T)
    net = Network(W, ["x", None, "y"])
    W.data[:] = 9
    labels, known, adjacency = net.labels, net.known, net.adjacency
    labels[1], known[1] = "x", True
    adjacency.data = adjacency.data * 5
    with pytest.raises(ValueError, match="read-only"):
        net.adjacency.data[0] = 7
    assert net.adjacency.max() == 1 and net.labels[1] is None and not net.known[1]


def test_keep_labels_leaves_no_trace_of_the_others():
    one, other = (Network(PATH, labels).keep_labels([0]) for labels in (["x", "x", "y"], ["x", "y", "x"]))
    assert one.classes.tolist() == ["x", "y"] and pickle.dumps(one) == pickle.dumps(other)
    with pytest.raises(ValueError, match="not nodes"):
        one.keep_labels([5])


def test_one_vs_rest_takes_the_largest_class():
    net = Network(np.zeros((5, 5)), ["x", "y", "y", "z", None]).one_vs_rest()
    assert net.labels.tolist() == ["rest", "y", "y", "rest", None]


def test_from_networkx_keeps_any_id_and_counts_an_edge_once():
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from([((0, 1), "b", 2), ("b", (0, 1), 2), ("b", 3, 1)])
    graph.nodes[(0, 1)]["kind"] = "pair"
    net = Network.from_networkx(graph, label="kind")
    assert net.nodes.tolist() == [(0, 1), "b", 3] and net.adjacency.sum() == 6
    assert net.keep_labels([(0, 1)]).labels.tolist() == ["pair", None, None]


def test_only_real_names_or_a_declaration_are_shared():
    def with_names(names):
        return Network(PATH, [0, 1, 1], np.eye(3), feature_names=names)

    for numbered in (None, ["0", "1", "2"], ["x0", "x1", "x2"]):
        assert with_names(numbered).shared_features(with_names(numbered)).empty
    assert with_names(["cat", "co2", "dog"]).shared_features(with_names(["dog", "emu", "co2"])).tolist() == [
        "co2",
        "dog",
    ]
    declared = with_names(None).declare(feature_space="ours")
    assert len(declared.shared_features(declared)) == 3 and declared.shared_classes(declared).empty


def test_an_edge_list_keeps_the_largest_weight_of_a_pair():
    W, notes = matrices.adjacency_from_edges(np.array([0, 1, 2, 1]), np.array([1, 0, 2, 2]), 3, np.array([1, 4, 1, 2]))
    assert W.toarray().tolist() == [[0, 4, 0], [4, 0, 2], [0, 2, 0]] and len(notes) == 2


def test_the_display_escapes_names():
    assert "<b>" not in Network(PATH, name="<b>", cleaned=["<b>"])._repr_html_()


@pytest.mark.parametrize("mark", [-1, "-1"])
def test_minus_one_among_text_labels_is_asked_about(mark):
    W, labels = np.ones((3, 3)), ["red", mark, "blue"]
    with pytest.raises(ValueError, match="minus_one"):
        Network(W, labels)
    assert [Network(W, labels, minus_one=meaning).known.sum() for meaning in ("unknown", "class")] == [2, 3]


def test_labels_that_mostly_occur_once_are_refused_unless_listed_as_classes():
    W, notes = np.zeros((300, 300)), [f"note {n}" for n in range(300)]
    with pytest.raises(ValueError, match="free text"):
        Network(W, notes)
    assert len(Network(W, notes, classes=notes).classes) == 300


@pytest.mark.parametrize(("labels", "kind"), [([3, None, 5], "i"), ([True, None, False], "b")])
def test_known_labels_keep_their_type_beside_unknown_ones(labels, kind):
    net = Network(np.ones((3, 3)), labels)
    assert np.asarray(net.labels[net.known]).dtype.kind == kind
    assert net.with_labels(net.labels).labels.equals(net.labels) and net.labels.isna().tolist() == [False, True, False]
