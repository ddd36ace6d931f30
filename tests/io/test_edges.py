import csv
import gzip

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tlnet
from tlnet.io import InputError, files

PLAIN = {"ann bo": 1, "bo cy": 1, "ann cy": 1}
WEIGHTED = {"ann bo": 1.5, "bo cy": 2, "ann cy": 3}
NUMBERED = {"1 2": 1, "2 3": 1, "1 3": 1}


@pytest.mark.parametrize(
    "text",
    [
        "ann,bo\nbo,cy\ncy,ann",
        "\ufeffSource;Target\r\nann;bo\r\n\r\nbo;cy\r\ncy;ann\r\n;\r\n",
        "from|to\rann|bo\rbo|cy\rcy|ann\r",
        "  ann   bo \nbo\tcy\n cy ann # closes the loop\n",
        "# Directed graph: a, b, c\n# FromNodeId\tToNodeId\nann\tbo\nbo\tcy\n% note\ncy\tann\n",
        "#source,target\nann,bo\nbo,cy\ncy,ann\n",
        "#my own edge list\nann bo\nbo cy\ncy ann\n",
        "Who knows whom\n\nann,bo\nbo,cy\ncy,ann\n",
        "Links from spring to summer\nsource target\nann bo\nbo cy\ncy ann\n",
        "Exported by,the office\n\nperson1,person2\nann,bo\nbo,cy\ncy,ann\n",
        "Edges, spring term\nsource,target\nann,bo\nbo,cy\ncy,ann\n",
        "sep=;\nuser;friend\nann;bo\nbo;cy\ncy;ann\n",
        '"source", "target"\n"ann", "bo"\n"bo", "cy"\n"cy", "ann"\n',
        ",0,1\n0,ann,bo\n1,bo,cy\n2,cy,ann\n",
        "0,1\nann,bo\nbo,cy\ncy,ann\n",
        ",mentor,student\n0,ann,bo\n1,bo,cy\n2,cy,ann\n",
        '"from" "to"\n"1" "ann" "bo"\n"2" "bo" "cy"\n"3" "cy" "ann"\n',
        "source,target\nann,bo\nsource,target\nbo,cy\ncy,ann\n",
        "ann bo {}\nbo cy {}\ncy ann {}\n",
        "ann,bo,1700000000\nbo,cy,1700000500\ncy,ann,1700000900\n",
        "ann,bo,2024-01-31\nbo,cy,2024-02-01\ncy,ann,2024-02-02\n",
        "ann,bo,friend\nbo,cy,colleague\ncy,ann,friend\n",
        "date,sender,receiver,year\n2024-01-31,ann,bo,2024\n2024-01-31,bo,cy,2024\n2024-01-31,cy,ann,2024\n",
        "source,target\nann,bo\nbo,ann\nann,bo\nann,ann\nbo,cy\ncy,ann\n",
        ",ann,bo,cy\nann,0,1,1\nbo,1,0,1\ncy,1,1,0\n",
    ],
)
def test_unweighted_files_as_people_save_them(read, edges_of, text):
    net = read(text)
    assert edges_of(net) == PLAIN
    assert net.n_nodes == 3


@pytest.mark.parametrize(
    "text",
    [
        "ann,bo,1.5\nbo,cy,2\ncy,ann,3\n",
        ",0,1,2\n0,ann,bo,1.5\n1,bo,cy,2\n2,cy,ann,3\n",
        "weight,a,b\n1.5,ann,bo\n2,bo,cy\n3,cy,ann\n",
        "ann;bo;1,5\nbo;cy;2\ncy;ann;3,0\n",
        "ann bo 1,5\nbo cy 2,0\ncy ann 3,0\n",
        "mentor,student,WEIGHT\nann,bo,1.5\nbo,cy,2\ncy,ann,3\nTotal,,6.5\n",
        "Id,Weight,Type,Target,Source\n0,1.5,Directed,bo,ann\n1,2,Directed,cy,bo\n2,3,Directed,ann,cy\n",
        "% sym weighted\nann bo 1.5 1700000000\nbo cy 2 1700000001\ncy ann 3 1700000002\n",
        "ann bo {'weight': 1.5}\nbo cy {'kind': 'x', 'weight': 2}\ncy ann {'weight': 3, 'kind': 'y'}\n",
        "ann,bo,1.5\nbo,ann,1\nbo,cy,2\ncy,bo,2\ncy,ann,3\n",
    ],
)
def test_weighted_files_as_people_save_them(read, edges_of, text):
    assert edges_of(read(text)) == WEIGHTED


@pytest.mark.parametrize(
    "text",
    [
        "mentor student\n1 2\n2 3\n3 1\n",
        "1.0,2\n2.0,3\n3.0,1\n",
        "\n".join(f"{u:.18e} {v:.18e}" for u, v in [(1, 2), (2, 3), (3, 1)]),
        ",a,b\n0,1,2\n1,2,3\n2,3,1\n",
    ],
)
def test_numbered_nodes(read, edges_of, text):
    assert edges_of(read(text)) == NUMBERED


@pytest.mark.parametrize(
    ("text", "edge"),
    [
        ("8 9\n1 2\n2 3\n", "8 9"),
        ("n8,n9\nn1,n2\nn2,n3\n", "n8 n9"),
        ("u,v\nv,w\nw,u\n", "u v"),
        ("the,cat\nfrom,to\nto,the\n", "cat the"),
        ("#python,#java\n#java,#go\n#go,#python\n", "#java #python"),
        ("#python ann\n#java ann\n#go bo\n", "#python ann"),
        ("C#,F#\nF#,Go\nGo,C#\n", "C# F#"),
        ("New York,Los Angeles\nLos Angeles,San Jose\nSan Jose,New York\n", "Los Angeles New York"),
    ],
)
def test_a_first_edge_is_not_taken_for_a_header(read, edges_of, text, edge):
    edges = edges_of(read(text))
    assert edge in edges and len(edges) == 3


@pytest.mark.parametrize(
    ("text", "message", "mend", "n_edges"),
    [
        ("mentor,student\nann,bo\nbo,cy\n", "row 1.*header=True", {"header": True}, 2),
        ("dee,eve\nann,bo\nbo,cy\n", "row 1.*header=False", {"header": False}, 3),
        ("source,target,weight\na,b,1\n\nb,c,-2\n", "row 4, column 'weight'.*negative", {"weight": False}, 2),
        ("a b 1\nb c\nc a 2\n", "row 2, column 3.*missing", {"weight": False}, 3),
        ("source,target,weight\na,b,high\n", "row 2.*'high'", {"weight": False}, 1),
        ("a,b,2019\nb,c,2020\n", "weight=3", {"weight": False}, 2),
        ("a,b,1,5\nb,c,2,7\n", "weight=3", {"weight": 4}, 2),
        ('source,target,weight\na,b,"1,200"\nb,c,3\n', "row 2.*decimal=", {"decimal": "."}, 2),
        ("ann knows bo\nbo likes cy\ncy knows ann\n", "ends=", {"ends": "1,3"}, 3),
        ("#source,target\nann,bo\n#ann,dee\nbo,cy\n", "comments=True", {"comments": True}, 2),
        ("0,3,4\n1,4,5\n2,5,1\n3,1,2\n4,2,3\n", "ends=", {"ends": [2, 3]}, 5),
        ("p,q,from,to\na,b,2019,2020\nb,c,2019,2021\n", "period", {"ends": "p,q"}, 2),
    ],
)
def test_what_is_ambiguous_is_asked_and_the_mend_works(read, text, message, mend, n_edges):
    with pytest.raises(InputError, match=f"edges.csv.*{message}"):
        read(text)
    assert read(text, **mend).n_edges == n_edges


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("source,target\n", "no rows"),
        ("source,target\na,b\nc,\n", "row 3.*missing"),
        ("source,target,weight\na,b,0,5\nb,c,1\n", "row 2.*more cells"),
        ('source,target\na,b\n"c,d\ne,f\n', "line 3.*quote"),
        ("source,target\n1.23457E+18,b\n", "row 2.*lost digits"),
        ("a b c d\nb c\nc a d\nd a\n", "adjlist"),
    ],
)
def test_what_is_wrong_is_refused(read, text, message):
    with pytest.raises(InputError, match=f"edges.csv.*{message}"):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_encodings(read, encoding):
    net = read("source,target\nSão Paulo,Málaga\nMálaga,Zürich\n".encode(encoding))
    assert set(net.nodes) == {"São Paulo", "Málaga", "Zürich"}


def test_short_utf8_is_not_taken_for_latin1(read):
    assert read("from,to\n€,½\nÜ,ÉCOLE\n").nodes.tolist() == ["€", "Ü", "½", "ÉCOLE"]


def test_another_encoding_can_be_named(read):
    assert "Омск" in read("from,to\nОмск,Тула\n".encode("cp1251"), encoding="cp1251").nodes


def test_the_summary_says_what_was_done(read):
    said = read("source,target,km\na,b,5\nb,a,5\nc,c,1\n").summary()["cleaned"]
    assert "self-loops dropped: 1" in said and "merged" in said and "not used: 'km'" in said


@pytest.mark.parametrize(("name", "pack"), [("edges.csv", bytes), ("edges.csv.gz", gzip.compress)])
def test_the_size_limit_counts_unpacked_bytes(write, monkeypatch, name, pack):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    assert tlnet.read_network(write(name, pack(b"1 2\n" * 250))).n_edges == 1
    with pytest.raises(InputError, match="limit"):
        tlnet.read_network(write(name, pack(b"1 2\n" * 251)))


AWKWARD = [
    "007",
    "7",
    "NA",
    "nan",
    "null",
    "1234567890123456789",
    "-5",
    "1e5",
    "=1+1",
    "#tag",
    'a "b"',
    "a,b",
    "a;b",
    "é",
]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.tuples(*[st.sampled_from(AWKWARD)] * 2, st.integers(1, 99)), min_size=1, max_size=12),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_edge_list_comes_back_as_written(tmp_path_factory, edges_of, rows, separator, quoting):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([("source", "target", "weight"), *rows])
    arcs = {(u, v): sum(row[2] for row in set(rows) if row[:2] == (u, v)) for u, v, _ in rows if u != v}
    expected = {" ".join(sorted(arc)): max(w, arcs.get(arc[::-1], 0)) for arc, w in arcs.items()}
    net = tlnet.read_network(path)
    assert edges_of(net) == expected
    assert set(net.nodes) == {node for row in rows for node in row[:2]}


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("20 1 2\n20 2 3\n40 1 3\n60 1 2\n", "2,3"),
        ("1700000000 10 901\n1700000020 11 902\n1700000040 12 901\n", "2,3"),
        ("2024-01-31,ann,bo\n2024-02-01,bo,cy\n2024-02-02,dee,eve\n", "2,3"),
        ("31220 1558 1567 3B 3B\n31220 1560 1570 3B 3A\n31240 1567 1560 3B 3B\n", "2,3"),
        ("1 0.5 2\n3 0.25 4\n5 1.5 6\n", "1,3"),
        ("ann likes tea\nbo likes jam\ncy hates ale\n", "1,3"),
        ("ticket,buyer,seller\nt1,ann,bo\nt2,bo,cy\nt3,cy,ann\n", "buyer,seller"),
    ],
)
def test_a_time_a_number_or_a_relation_is_never_taken_for_an_end(read, text, ends):
    with pytest.raises(InputError, match="ends="):
        read(text)
    assert read(text, ends=ends, weight=False).n_edges == 3


@pytest.mark.parametrize("header", ["t,i,j", "date,user1,user2", "type,head,tail", "weight,from,to"])
def test_a_header_that_names_the_other_column_needs_no_question(read, edges_of, header):
    assert edges_of(read(f"{header}\n1,1,2\n1,2,3\n1,3,1\n")) == NUMBERED


@pytest.mark.parametrize("seed", range(12))
def test_headerless_pairs_with_a_weight_need_no_question(read, seed):
    graph = nx.gnm_random_graph(n := [10, 15, 60, 400][seed % 4], [2, 1, 3][seed % 3] * n, seed)
    weights = np.random.default_rng(seed).integers(1, 6, len(graph.edges))
    net = read("".join(f"{u} {v} {weight}\n" for (u, v), weight in zip(graph.edges, weights, strict=True)))
    assert net.adjacency.sum() == 2 * weights.sum()


@pytest.mark.parametrize("header", ["userId,movieId", "student,course", "Author ID,Paper ID"])
def test_two_kinds_of_thing_with_the_same_numbers_are_asked_about(read, labels_of, header):
    with pytest.raises(InputError, match="bipartite=True"):
        read(text := f"{header}\n1,2\n2,3\n")
    net = read(text, "id,label\n2,x\n", bipartite=True)
    assert (net.n_nodes, read(text, bipartite=False).n_nodes, labels_of(net)) == (4, 3, {"2": "x"})
    assert read(f"{header}\n1,12\n2,13\n").n_nodes == 4


@pytest.mark.parametrize(
    ("options", "weights"),
    [({}, [3, 1]), ({"repeats": "sum"}, [5, 2]), ({"repeats": "max"}, [1, 1]), ({"weight": False}, [1, 1])],
)
def test_events_add_up_and_copies_do_not(read, edges_of, options, weights):
    text = ",from,to,day\n0,a,b,1\n1,a,b,2\n2,a,b,3\n3,a,b,3\n4,b,a,1\n5,b,c,1\n6,c,b,1\n"
    assert edges_of(read(text, **options)) == dict(zip(["a b", "b c"], weights, strict=True))


def test_a_table_keeps_its_arcs_when_told_to(read):
    assert read("to,from\nb,a\n", directed=True).arcs.toarray().tolist() == [[0, 1], [0, 0]]
    assert "direction ignored" in read("to,from\nb,a\n").summary()["cleaned"]


def test_a_row_that_could_be_data_is_not_dropped(read):
    with pytest.raises(InputError, match=r"row 1.*above the header"):
        read("ann,bo\nsource,target\nbo,cy\n")
    assert read("node1,node2\nnode2,node3\n").n_edges == 2
    assert read("source,target,weight\na,b,1\nb,c,2\ntotal,a,3\n").n_edges == 3


def test_an_adjacency_list_is_refused_before_it_is_padded(read):
    with pytest.raises(InputError, match=r"row 3.*5,000 cells.*adjlist"):
        read("1 2\n2 3\n" + " ".join(map(str, range(5000))) + "\n3 4\n")


def test_the_note_names_the_encoding_that_was_chosen(read):
    net = read("source,target\nŁódź,Kraków\nKraków,Gdańsk\nPoznań,Wrocław\n".encode("cp1250"))
    assert "Łódź" in net.nodes and "read as cp1250" in net.summary()["cleaned"]
    assert read("from,to\nMichał,Paweł\n".encode("cp1250")).nodes.tolist() == ["Michał", "Paweł"]


@pytest.mark.parametrize("encoding", ["windows-1250", "latin2", "utf-16-le", "UTF16", "mac_latin2", "utf-7"])
def test_an_encoding_may_be_for_one_file_of_the_two(read, labels_of, encoding):
    edges, nodes = "from,to\nŁódź,a\n", "id,label\nŁódź,żółty\n"
    for pair in ((edges.encode(encoding), nodes), (edges, nodes.encode(encoding))):
        assert labels_of(read(*pair, encoding=encoding)) == {"Łódź": "żółty"}
    assert labels_of(read(edges.encode(encoding), "id,label\na,x\n", encoding=encoding)) == {"a": "x"}


def test_a_missing_file_is_given_with_its_full_place_and_without_the_stack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError) as raised:
        tlnet.read_network("nowhere.csv")
    (shown,) = raised.value._render_traceback_()
    assert str(tmp_path / "nowhere.csv") in shown and isinstance(raised.value, InputError)


@pytest.mark.parametrize("mark", "#%")
def test_many_comments_with_windows_line_ends(read, mark):
    assert read(f"{mark} a remark \r\n" * 600 + "a b\r\nb c\r\n").n_edges == 2


@pytest.mark.parametrize("title", ["Flights report\n\n", "Export 2024\n\n", "All the flights we took\n"])
def test_a_title_above_a_table_without_a_header(read, edges_of, title):
    assert edges_of(read(f"{title}1 2 5\n2 3 1\n")) == {"1 2": 5, "2 3": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("71 5 6\n15 5 7\n402 8 7\n9 8 9\n", "link's number"),
        ("1 2 3\n2 3\n3 4\n4 1\n", "adjlist"),
        ("source,distance\na,1.5\nb,2\n", "one end"),
        (",e1,e2,e3\nann,1,0,1\nbo,0,1,1\ncy,1,1,0\ndee,0,0,1\n", "matrix"),
        ("4 3\n0 1\n1 2\n2 3\n", "numbers of nodes and edges"),
    ],
)
def test_tables_that_only_look_like_edge_lists(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
