"""Graph formats by their specifications, arrays, archives and workbooks."""

import gzip
import json
from types import SimpleNamespace
from zipfile import ZipFile

import networkx as nx
import numpy as np
import openpyxl
import pytest
from scipy import io, sparse

import tlnet
from tlnet.io import InputError

NAMES = '*Vertices 3\n1 "a" 0.1 0.2 box ic Red\n2 b\n3 "c c"\n'
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="d" for="edge" attr.name="weight"><default>2</default></key><graph edgedefault="{}">{}</graph></graphml>"""
LINK = {"source": 0, "target": 1}


@pytest.mark.parametrize(
    ("name", "text", "edges", "n_arcs"),
    [
        ("g.net", NAMES + "*Matrix\n0 2 0\n0 0 1\n0 0 0\n", {"a b": 2, "b c c": 1}, 2),
        ("g.net", "*Vertices 4 2\n*Matrix\n1 0\n3 1\n", {"1 3": 1, "2 3": 3, "2 4": 1}, None),
        ("g.net", NAMES + "*Arcs\n1 2 1.5 c Blue\n*Edges\n2 3\n", {"a b": 1.5, "b c c": 1}, 3),
        ("g.txt", "% made up\n*Network n\n" + NAMES + "*arcslist\n1 2 3\n2\n", {"a b": 1, "a c c": 1}, 2),
        ("g.net", NAMES + '*Edges :1 "x"\n1 2\n*Edges :2 "y"\n1 2\n', {"a b": 2}, None),
        ("g.gml", 'Creator "x" graph [directed 1 node [id 1 label "A &amp; B"] node [id 2 label "[C]"] '
         "edge [source 1 target 2 value 2E+3 graphics [width 1]]]", {"A & B [C]": 2000}, 1),
        ("g.gml", 'graph [node [id 1 label "K"] node [id 2 label "K"] node [id 3 label "L"] '
         "edge [source 1 target 2]]", {"1 2": 1}, None),
        ("g.xml", GRAPHML.format("directed", '<edge source="a" target="b"/><edge source="b" target="c" '
         'directed="false"><data key="d">1e-3</data></edge>'), {"a b": 2, "b c": 0.001}, 3),
        ("g.graphml", GRAPHML.format("undirected", '<node id="a"><graph><node id="b"/><edge source="a" target="b"/>'
         "</graph></node>"), {"a b": 2}, None),
        ("g.gexf", '<gexf version="1.3"><graph defaultedgetype="directed"><edges><edge source="a" target="b" '
         'weight="3"/><edge source="b" target="c"/></edges></graph></gexf>', {"a b": 3, "b c": 1}, 2),
        ("g.gexf", '<gexf><graph><attributes class="edge"><attribute id="w" title="Weight"/></attributes><edges><edge '
         'source="a" target="b"><attvalues><attvalue for="w" value="4"/></attvalues></edge></edges></graph></gexf>',
         {"a b": 4}, None),
        ("g.net", "*Vertices 2\n*Edges\n1 2 1,5 [1]\n1 2 1,5 [2]\n", {"1 2": 3}, None),
        ("g.json", json.dumps({"nodes": [{"name": "a"}, {"name": "b"}], "links": [LINK]}), {"a b": 1}, None),
        ("g.json", json.dumps({"nodes": [{"id": 1}, {"id": 2}], "links": [LINK]}), {"1 2": 1}, None),
        ("g.json", json.dumps({"nodes": [{}, {}], "edges": [LINK], "directed": True}), {"0 1": 1}, 1),
        ("g.cyjs", json.dumps({"elements": {"nodes": [], "edges": [{"data": LINK}]}}), {"0 1": 1}, None),
        ("g.json", '[["a", "b"], ["b", "c"]]', {"a b": 1, "b c": 1}, None),
        ("g.sif", "a a\tbinds to\tb\tc\nd\n", {"a a b": 1, "a a c": 1}, None),
        ("g.adjlist", "# by node\na b c\nb a\nd\n", {"a b": 1, "a c": 1}, None),
        ("out.g", "% asym unweighted\n1 2\n2 3\n", {"1 2": 1, "2 3": 1}, 2),
        ("g.csv", "Source,Target,Type\na,b,Directed\nb,c,Undirected\n", {"a b": 1, "b c": 1}, 3),
    ],
)  # fmt: skip
def test_graph_files_and_the_direction_that_they_declare(write, edges_of, name, text, edges, n_arcs):
    net, flat = (tlnet.read_network(write(name, text), directed=directed) for directed in (None, False))
    assert edges_of(net) == edges_of(flat) == edges and not net.known.any()
    assert (net.arcs.nnz if net.directed else None) == n_arcs
    assert not flat.directed and ("declared direction ignored" in flat.summary()["cleaned"]) == net.directed


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.net", NAMES + "*Edges\n1 4\n", "line 6.*from 1 to 3"),
        ("g.net", "a b\nb c\n", "no Pajek file"),
        ("g.paj", NAMES + "*Partition x\n", r"\*Partition"),
        ("g.gml", "graph [ node [ id 1 ]", "bracket"),
        ("g.graphml", GRAPHML.format("undirected", "<hyperedge/>"), "hyperedges"),
        ("g.json", '{"nodes": [], "adjacency": []}', '"links"'),
        ("g.json", '{"a": ["b"], "b": ["c"]}', "node-link"),
        ("g.json", json.dumps({"nodes": [{"id": "a"}], "links": [LINK]}), "no node's id, name or position"),
        ("g.sif", "", "no nodes"),
        ("g.gv", "digraph G {\na -> b\n}", "Graphviz"),
        ("g.txt", "dl n=2\ndata:\n0 1\n1 0\n", "UCINET"),
        ("g.mat", b"MATLAB 7.3 MAT-file" + bytes(200), "MATLAB 7.3"),
        ("g.png", bytes(range(256)) * 4, "no format that tlnet reads"),
    ],
)
def test_refusals_give_the_true_cause(write, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        tlnet.read_network(write(name, content))


@pytest.mark.parametrize("read", [tlnet.read_network, tlnet.Network.from_networkx])
def test_graphs_in_memory_keep_their_arcs_and_add_up_their_events(edges_of, read):
    graph = nx.MultiDiGraph([(0, 1, {"weight": w}) for w in (10, 20, 20)] + [(1, 0, {"weight": 4})])
    graph.add_edges_from((1, 2, {"weight": 1, "day": day}) for day in (1, 2))
    assert read(graph).arcs.toarray().tolist() == [[0, 30, 0], [4, 0, 2], [0, 0, 0]]
    assert edges_of(read(graph, repeats="max")) == {"0 1": 20, "1 2": 1}
    flat = read(graph, directed=False, repeats="sum")
    assert edges_of(flat) == {"0 1": 54, "1 2": 2} and "direction ignored" in flat.summary()["cleaned"]
    assert read(nx.path_graph(3), directed=True).arcs.nnz == 4


class Tensor:
    def __init__(self, values):
        self.values = np.array(values)

    def detach(self):
        return self

    def cpu(self):
        return self.values


def test_pytorch_geometric_data(edges_of):
    ends, x = Tensor([[0, 1], [2, 2]]), Tensor(np.eye(4))
    data = SimpleNamespace(edge_index=ends, x=x, y=Tensor([[0], [1], [1], [-1]]), train_mask=x, edge_weight=None)
    net = tlnet.read_network(data, minus_one="unknown")
    assert edges_of(net) == {"0 2": 1, "1 2": 1} and net.labels[net.known].tolist() == [0, 1, 1]
    assert net.features.shape == (4, 4) and "train_mask" in net.summary()["cleaned"]


def test_bundles(tmp_path, write, edges_of, labels_of):
    W, path = sparse.csr_array([[0, 2, 0], [0, 0, 1], [0, 0, 0]]), tmp_path / "g.npz"
    parts = {
        f"{x}_{part}": getattr(W, part) for x in ("adj", "attr") for part in ("data", "indices", "indptr", "shape")
    }
    np.savez(path, **parts, labels=[1, 0, 1], class_names=["x", "y"], ids=np.array([{}], dtype=object))
    net = tlnet.read_network(path, directed=True)
    assert (net.arcs != W).nnz == (net.features != W).nnz == 0 and net.labels.tolist() == ["y", "x", "y"]
    assert labels_of(tlnet.read_network(path, write("n.csv", "id,label\n2,z\n"))) == {"2": "z"}
    np.savez(path, edge_index=[[0, 1, 1], [1, 2, 3]], edge_weight=[1, 2, 3])
    assert edges_of(tlnet.read_network(path)) == {"0 1": 1, "1 2": 2, "1 3": 3}
    np.savez(path, edges=[[1, 2], [2, 3]], y=[0, 0, 1])
    with pytest.raises(InputError, match="count from 0"):
        tlnet.read_network(path)


@pytest.mark.parametrize("labels", [np.array(["red", "", "blue"], dtype=object), np.array(["red ", "    ", "blue"])])
def test_matlab_strings_are_one_label_a_node(tmp_path, labels):
    io.savemat(tmp_path / "g.mat", {"A": np.ones((3, 3)), "labels": labels})
    assert tlnet.read_network(tmp_path / "g.mat").labels.tolist() == ["red", None, "blue"]


def test_archives(tmp_path, write):
    with ZipFile(path := tmp_path / "g.zip", "w") as archive:
        for name in ("g/", "g/.DS_Store", "__MACOSX/g/._g.net"):
            archive.writestr(name, "")
        archive.writestr("g/g.sif", "a pp b c\n")
    assert tlnet.read_network(path).n_nodes == 3
    with ZipFile(path, "a") as archive:
        archive.writestr("g/nodes.csv", "id,label\na,x\n")
    with pytest.raises(InputError, match=r"g\.zip#"):
        tlnet.read_network(path)
    assert tlnet.read_network(f"{path}#g.sif", f"{path}#nodes.csv").known.sum() == 1
    assert tlnet.read_network(write("g.NET.gz", gzip.compress(NAMES.encode()))).n_nodes == 3


def test_workbooks(tmp_path, edges_of, labels_of):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    sheets = {
        "Edges": [["source", "target"], ["old", "older"]],
        "Now": [["Who knows whom"], ["source", "target"], ["a", "b"], [None, "c"]],
        "People": [["id", "team"], ["a", "x"], ["b", None], ["c", "#DIV/0!"]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Edges"].sheet_state = "hidden"
    for name, cells in (("Now", "A1:B1"), ("Now", "A3:A4"), ("People", "B2:B3")):
        book[name].merge_cells(cells)
    book.save(path)
    net = tlnet.read_network(path, label="team")
    assert edges_of(net) == {"a b": 1, "a c": 1} and labels_of(net) == {"a": "x", "b": "x"}
    assert "not from ['Edges'" in net.summary()["cleaned"] and "#DIV/0!" in net.summary()["cleaned"]
    assert edges_of(tlnet.read_network(f"{path}#Edges")) == {"old older": 1}
    for value, cause in (("#REF!", "failed formula"), (1234567890123456, "lost digits")):
        book["Now"]["B4"] = value
        book.save(path)
        with pytest.raises(InputError, match=f"row 4.*{cause}"):
            tlnet.read_network(path)


def test_open_document_sheets(tmp_path):
    def save(attribute):
        cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'
        rows = "".join(
            f"<table:table-row>{cell.format(attribute, tail)}{cell.format('', head)}</table:table-row>"
            for tail, head in (("source", "target"), ("a", "b"))
        )
        body = f'<office:spreadsheet><table:table table:name="One">{rows}</table:table></office:spreadsheet>'
        with ZipFile(path := tmp_path / "book.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            archive.writestr("content.xml", f"<office:document-content>{body}</office:document-content>")
        return path

    assert tlnet.read_network(save('table:number-rows-spanned="1"')).nodes.tolist() == ["a", "b"]
    with pytest.raises(InputError, match="merged rows"):
        tlnet.read_network(save('table:number-rows-spanned="2"'))
