import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import tlnet
from tlnet.io import InputError
from tlnet.paths import EXAMPLES

LONG = "1234567890123456789"
EDGES = pd.DataFrame({"source": ["007", "NA"], "target": ["NA", LONG], "weight": [1.5, 2]})
NODES = pd.DataFrame({"id": ["007", "NA", LONG], "topic": ["x", None, "y"]})
PATH = np.array([[0, 2, 0], [2, 0, 1], [0, 1, 0]])


def save(table, path):
    if path.suffix == ".xlsx":
        table.to_excel(path, index=False)
    elif path.suffix == ".parquet":
        table.to_parquet(path)
    else:
        table.to_csv(path, index=False, sep="\t" if ".tsv" in path.name else ",")
    return path


@pytest.mark.parametrize("kind", ["csv", "tsv.gz", "csv.bz2", "csv.xz", "csv.zip", "csv.tar.gz", "xlsx", "parquet"])
def test_ids_stay_what_they_are_in_every_format(tmp_path, edges_of, labels_of, kind):
    for edges, nodes in ((kind, "csv"), ("csv", kind)):
        net = tlnet.read_network(
            save(EDGES, tmp_path / f"e.{edges}"), save(NODES, tmp_path / f"n.{nodes}"), label="topic"
        )
        assert edges_of(net) == {"007 NA": 1.5, f"{LONG} NA": 2}
        assert labels_of(net) == {"007": "x", LONG: "y"}


def test_numbers_in_a_workbook_match_text_in_a_csv(tmp_path, write, labels_of):
    edges = write("e.csv", f"1,007\n007,{LONG}\n")
    nodes = save(pd.DataFrame({"id": [1.0, 7.0], "topic": [0.0, 1.0]}), tmp_path / "n.xlsx")
    assert labels_of(tlnet.read_network(edges, nodes, label="topic")) == {"1": "0", "007": "1"}
    save(pd.DataFrame({"id": [1, int(LONG)], "topic": [0, 1]}), nodes)
    with pytest.raises(InputError, match=r"row 3.*lost digits"):
        tlnet.read_network(edges, nodes, label="topic")


def test_sheets_are_found_by_their_headers_or_named(tmp_path, labels_of):
    book = tmp_path / "book.xlsx"

    def write(**sheets):
        with pd.ExcelWriter(book) as writer:
            for name, table in sheets.items():
                table.to_excel(writer, sheet_name=name, index=False, startrow=1, startcol=1)

    write(About=pd.DataFrame({"Read me": ["first"]}), One=NODES, Two=EDGES)
    assert labels_of(tlnet.read_network(book, label="topic")) == {"007": "x", LONG: "y"}
    write(Old=NODES.assign(topic="z"), New=NODES)
    with pytest.raises(InputError, match=r"book\.xlsx#Old"):
        tlnet.read_network(EDGES, book, label="topic")
    assert labels_of(tlnet.read_network(EDGES, f"{book}#New", label="topic"))["007"] == "x"


@pytest.mark.parametrize(
    "nodes",
    [
        pd.DataFrame({"id": [3, 1], "topic": ["x", "y"]}),
        pd.DataFrame({"id": [3, 1], "topic": ["x", "y"]}, index=[1, 2]),
        pd.DataFrame({"topic": ["x", "y"]}, index=[3, 1]),
        pd.Series({3: "x", 1: "y"}, name="topic"),
    ],
)
@pytest.mark.parametrize(
    "edges",
    [
        pd.DataFrame({"a": [1, 2], "b": [2, 3]}),
        pd.DataFrame([[1, 2], [2, 3]], index=[7, 9]),
        [(1, 2), (2, 3)],
    ],
)
def test_frames_keep_their_own_ids(labels_of, edges_of, edges, nodes):
    net = tlnet.read_network(edges, nodes, label="topic")
    assert labels_of(net) == {3: "x", 1: "y"} and set(edges_of(net)) == {"1 2", "2 3"}


def test_a_frame_numbered_by_node_needs_no_id_column(labels_of):
    net = tlnet.read_network(PATH, pd.DataFrame({"topic": [1, 0, 0], "n": [2, 1, 0]}), label="topic", features="n")
    assert labels_of(net) == {0: "1", 1: "0", 2: "0"}


def test_lists_in_parquet_are_several_labels(tmp_path, labels_of):
    nodes = save(NODES.assign(topic=[["x", "y"], None, ["y"]]), tmp_path / "n.parquet")
    assert labels_of(tlnet.read_network(EDGES, nodes, label="topic")) == {"007": "x+y", LONG: "y"}


WRITERS = {
    "g.graphml": nx.write_graphml,
    "g.gexf": nx.write_gexf,
    "g.gml.gz": nx.write_gml,
    "g.json": lambda graph, path: path.write_text(json.dumps(nx.node_link_data(graph, edges="links"))),
}


@pytest.mark.parametrize("name", WRITERS)
def test_graph_files(tmp_path, edges_of, labels_of, name):
    graph = nx.karate_club_graph()
    graph.add_node(34)
    WRITERS[name](graph, tmp_path / name)
    net, expected = (
        tlnet.read_network(tmp_path / name, label="club"),
        tlnet.Network.from_networkx(graph, "club"),
    )
    assert edges_of(net) == edges_of(expected) == edges_of(tlnet.read_network(graph))
    assert net.labels.tolist() == expected.labels.tolist() == tlnet.read_network(graph, label="club").labels.tolist()


def test_a_graph_takes_labels_from_a_table_and_keeps_its_ids(labels_of):
    net = tlnet.read_network(nx.grid_2d_graph(2, 2), pd.DataFrame({"id": [(1, 1)], "t": ["x"]}), label="t")
    assert labels_of(net) == {(1, 1): "x"} and net.n_nodes == 4


def test_matrices(tmp_path):
    np.save(tmp_path / "a.npy", PATH)
    sparse.save_npz(tmp_path / "a.npz", sparse.csr_array(PATH))
    io.mmwrite(tmp_path / "a.mtx", sparse.coo_array(PATH))
    io.savemat(tmp_path / "a.mat", {"network": sparse.csr_array(PATH), "group": [1, 1, 2]})
    np.savetxt(tmp_path / "a.txt", PATH, fmt="%d")
    labelled = pd.DataFrame(PATH, list("abc"), list("abc"))
    for source in (PATH, sparse.csr_array(PATH), labelled, pd.DataFrame(PATH), *tmp_path.iterdir()):
        assert (tlnet.read_network(source).adjacency.toarray() == PATH).all(), source
    assert tlnet.read_network(tmp_path / "a.mat").labels.tolist() == [1, 1, 2]


def test_linqs(write, edges_of):
    content, cites = write("x.content", "a\t0\t1\tred\r\nb\t1\t1\tblue\r\n"), write("x.cites", "a\tb\nb\tz\n")
    for files in ((cites, content), (content, cites), (content,)):
        net = tlnet.read_network(*files)
        assert edges_of(net) == {"a b": 1} and net.labels.tolist() == ["red", "blue"]
        assert net.features.toarray().tolist() == [[0, 1], [1, 1]]


def test_nothing_is_unpickled(tmp_path):
    EDGES.to_pickle(tmp_path / "e.pkl")
    np.save(tmp_path / "e.npy", EDGES.to_numpy())
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="pickle"):
            tlnet.read_network(path)


@pytest.mark.parametrize("name", ["e.xlsx", "e.parquet", "e.csv.gz", "e.graphml", "e.mat"])
def test_a_damaged_file_is_named(write, name):
    with pytest.raises(InputError, match=name):
        tlnet.read_network(write(name, "not what it says"))


def test_a_folder_of_tables(tmp_path, write, labels_of):
    write("Edges.txt", "a b\nb c\n")
    write("nodes.csv", "id,topic,n\na,x,1\nb,y,2\n")
    with pytest.raises(InputError, match=r"network\.toml"):
        tlnet.datasets.resolve(tmp_path)
    write("network.toml", 'label = "topic"\nfeatures = ["n"]\n')
    net = tlnet.datasets.resolve(str(tmp_path))
    assert labels_of(net) == {"a": "x", "b": "y"} and net.feature_names.tolist() == ["n"]
    write("network.toml", 'lable = "topic"\n')
    with pytest.raises(InputError, match="lable"):
        tlnet.datasets.resolve(tmp_path)


def test_the_example_folder():
    net = tlnet.datasets.resolve(EXAMPLES)
    assert (net.n_nodes, net.n_edges, net.known.sum()) == (240, 600, 72)
    assert {"pages", "venue=journal", "title=galaxy"} <= set(net.feature_names)


def test_the_airports(samples):
    net = tlnet.read_network(
        samples / "europe-airports.edgelist", samples / "labels-europe-airports.txt", label="label"
    )
    assert (net.n_nodes, net.n_edges, net.known.sum(), len(net.classes)) == (399, 5993, 399, 4)
