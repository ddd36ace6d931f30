import pandas as pd
import pytest

from tlnet.io import InputError

EDGES = "source,target\na,b\nb,c\nc,d\n"
NUMBERED = "source,target\n1,2\n2,3\n3,0\n"


@pytest.mark.parametrize(
    "text",
    [
        "id,topic\na,red\nb,blue\nc,\nd,red\n",
        "Documents by topic\nExported,today\n\n ID ; Topic \na; red\nb;blue \nd;red\n",
        "All nodes and their topic\nid topic\na red\nb blue\nc\nd red\n",
        "# id,topic\na,red\nb,blue\nd,red\n",
        "topic,id\nred,a\nblue,b\nred,d\n",
        ",paper,topic\n0,a,red\n1,b,blue\n2,d,red\n",
        '"","id","topic"\n"1","a","red"\n"2","b","blue"\n"3","c",NA\n"4","d","red"\n',
        "id,topic\na,red\nb,blue\nc,?\nd,Red.\na,red\na,\n",
        'id\ttopic\ttitle\na\tred\t"Open quote\nb\tblue\tx\nd\tred\tA 5" disk\n',
        'id,topic,text\na,red,"one\n# two"\nb,blue,x\n# note\nd,red,y\n',
    ],
)
def test_node_tables_as_people_save_them(read, labels_of, text):
    net = read(EDGES, text, label="topic")
    assert labels_of(net) == {"a": "red", "b": "blue", "d": "red"}
    assert net.n_nodes == 4 and not net.multilabel


@pytest.mark.parametrize(
    "text", ["a x\nb y\nc x\n", "paper,field\na,x\nb,y\nc,x\n", "id,n,class\na,1,x\nb,1,y\nc,2,x\n"]
)
def test_the_label_column_need_not_be_named(read, labels_of, text):
    assert labels_of(read(EDGES, text)) == {"a": "x", "b": "y", "c": "x"}


def test_an_index_column_is_the_id_only_if_nothing_else_is(read, labels_of):
    assert labels_of(read(NUMBERED, ",paper,topic\n0,3,x\n1,2,y\n", label="topic")) == {"3": "x", "2": "y"}
    assert labels_of(read(NUMBERED, ",age,topic\n0,3,x\n1,40,y\n", label="topic")) == {"0": "x", "1": "y"}


def test_nodes_of_either_file_are_kept_in_the_node_table_s_order(read, edges_of):
    net = read(EDGES, "id,topic\nz,x\nc,y\n", label="topic")
    assert net.nodes.tolist() == ["z", "c", "a", "b", "d"]
    assert set(edges_of(net)) == {"a b", "b c", "c d"}
    assert "without edges: 1" in net.summary()["cleaned"] and "without a label: 3" in net.summary()["cleaned"]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("id,t\na,x;y\nb,y\n", "t"),
        ("id,t\na,x | y\nb,y;\n", "t"),
        ("id,t\na,\"['x', 'y']\"\nb,['y']\nc,[]\n", "t"),
        ("id,x,y\na,1,1\nb,0,1\nc,0,0\nd,,\nTotal,1,2\n", ["x", "y"]),
        ("id,x,y\na,TRUE,yes\nb,,x\n", "x,y"),
        ("id,t1,t2\na,x,y\nb,y,\nc,,\nd,,\n", "t*"),
        ("id,t\na,x,y\nb,y\n", "t"),
    ],
)
def test_several_labels_a_node(read, labels_of, text, label):
    net = read(EDGES, text, label=label)
    assert labels_of(net) == {"a": "x+y", "b": "y"} and net.multilabel and net.n_nodes == 4


def test_commas_separate_labels_that_also_stand_alone(read, labels_of):
    assert labels_of(read(EDGES, 'id,t\na,"x, y"\nb,y\nc,x\n', label="t"))["a"] == "x+y"
    assert labels_of(read(EDGES, 'id,t\na,"Food, drink"\nb,Sport\n', label="t"))["a"] == "Food, drink"


def test_many_repeated_rows_are_several_labels(read, labels_of):
    net = read(EDGES, "id,t\n" + "".join(f"{node},x\n{node},y\n" for node in "abcde"), label="t")
    assert set(labels_of(net).values()) == {"x+y"}


@pytest.mark.parametrize(
    ("rows", "message", "mend", "expected"),
    [
        ("a,x\nb,y\na,y", "row 4.*'a'.*row 2.*multilabel=True", {"multilabel": True}, {"a": "x+y", "b": "y"}),
        ("a,1\nb,-1", "row 3.*minus_one", {"minus_one": "unknown"}, {"a": "1"}),
        ("a,1.0\nb,-1.0", "row 3.*minus_one", {"minus_one": "class"}, {"a": "1", "b": "-1"}),
        ("a,EU\nb,NA", "row 3.*unknown=", {"unknown": ""}, {"a": "EU", "b": "NA"}),
        ("a,mild\nb,None", "row 3.*unknown=", {"unknown": "None"}, {"a": "mild"}),
        ("a,AA\nb,Aa", "match_case", {"match_case": True}, {"a": "AA", "b": "Aa"}),
        ('a,"x, y"\nb,y', "row 2.*multilabel=False", {"multilabel": False}, {"a": "x, y", "b": "y"}),
        ("a,1 2\nb,2", "row 2.*label_separator", {"label_separator": " "}, {"a": "1+2", "b": "2"}),
        ("a,x,z\nb,y", "row 2.*multilabel=True", {"multilabel": True}, {"a": "x+z", "b": "y"}),
        ("A,x\nb,y", "row 2.*match_case=False", {"match_case": False}, {"a": "x", "b": "y"}),
    ],
)
def test_what_is_ambiguous_is_asked_and_the_mend_works(read, labels_of, rows, message, mend, expected):
    with pytest.raises(InputError, match=f"nodes.csv.*{message}"):
        read(EDGES, f"id,t\n{rows}\n", label="t")
    assert labels_of(read(EDGES, f"id,t\n{rows}\n", label="t", **mend)) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,t\np,x\nq,y\n", {}, "none of the ids.*node_id"),
        ("id,t\na,\nb,\n", {}, "no label is known"),
        ("id,topic\na,x\n", {}, "no column 't'.*'topic'"),
        ("id,t,t\na,x,y\n", {}, "2 columns"),
        ("id,t\na,x\n,y\n", {}, "row 3.*id is missing"),
        ("id,t\na,x\n", {"features": "t"}, "cannot be features"),
        ("id,t\na,x\n", {"features": "id"}, "cannot be features"),
        ("id,t,n\na,x,1\nb,y,2\nc,y,many\n", {"features": "n"}, "row 4.*n:categorical"),
        ("id,t,n\na,x,1\na,x,2\n", {"features": "n"}, "row 3.*earlier row"),
    ],
)
def test_what_is_wrong_is_refused(read, text, options, message):
    with pytest.raises(InputError, match=f"nodes.csv.*{message}"):
        read(EDGES, text, label="t", **options)


def test_a_short_row_whose_id_starts_with_a_hash_is_no_comment(read, labels_of):
    net = read("#a,#b\n#b,#c\n", "id,t,n\n#a,x\n#c,y,2\n#b,y,3\n", label="t")
    assert labels_of(net) == {"#a": "x", "#b": "y", "#c": "y"}


def test_measurements_are_not_classes(read):
    with pytest.raises(InputError, match="measurements"):
        read(NUMBERED, "id,t\n" + "".join(f"{n},0.{n}5\n" for n in range(10)), label="t")


def frame(net):
    return pd.DataFrame(net.features.toarray(), net.nodes, net.feature_names)


def test_numeric_categorical_and_text_features(read):
    nodes = "id;t;size;zip;title\na;x;1.000,5;01;red fox\nb;y;3.000,5;02;red red hen\nc;;n/a;01;\n"
    X = frame(read(EDGES, nodes, label="t", features="size, zip, title"))
    assert X.columns.tolist() == ["size", "zip=01", "zip=02", "title=fox", "title=hen", "title=red"]
    assert X["size"].tolist() == [1000.5, 3000.5, 2000.5, 2000.5]
    assert X["zip=01"].tolist() == [1, 0, 1, 0]
    assert X.filter(like="title").to_numpy().tolist() == [[1, 0, 1], [0, 1, 2], [0, 0, 0], [0, 0, 0]]


def test_only_named_columns_are_features_and_a_pattern_skips_the_label_s_copies(read):
    nodes = "id,t,copy,n\na,x,x,1\nb,y,y,2\nc,,x,3\n"
    assert read(EDGES, nodes, label="t").features is None
    assert read(EDGES, nodes, label="t", features="*").feature_names.tolist() == ["n"]
    assert read(EDGES, nodes, label="t", features={"n": "categorical"}).feature_names[0] == "n=1"


def test_a_feature_table_is_matched_by_id(read, write):
    table = write("features.tsv", "id\tT\tn\nd\tq\t4\nb\tq\t2\na\tr\t0\nc\tr\t3\n")
    X = frame(read(EDGES, "id,t\na,x\nb,y\n", label="t", feature_table=table))
    assert X.to_dict() == {"n": {"a": 0, "b": 2, "c": 3, "d": 4}}


def test_free_text_is_no_label(read):
    rows = "".join(f'{n},"note {n}, written on day {n + 1}"\n' for n in range(300))
    with pytest.raises(InputError, match="free text"):
        read(NUMBERED, f"id,t\n{rows}", label="t")
    assert not read(NUMBERED, f"id,t\n{rows.replace(', ', ' ')}").known.any()


def test_a_list_of_zeros_and_ones_marks_the_classes(read, labels_of):
    assert labels_of(read(EDGES, 'id,t\na,"[1, 0, 1]"\nb,"[0, 1, 0]"\n', label="t")) == {"a": "0+2", "b": "1"}


def test_names_to_show_are_no_labels(read):
    assert not read(EDGES, "Id,Label\na,Ann\nb,Bo\nc,Cy\nd,Dee\n").known.any()


@pytest.mark.parametrize(
    ("edges", "nodes", "labels"),
    [
        (NUMBERED, "label\nx\n\ny\nx\n", {"0": "x", "2": "y", "3": "x"}),
        ("1 2\n2 3\n", "x\ny\nx\n", {"1": "x", "2": "y", "3": "x"}),
        ("0 1\n", "1\n0\n1\n", {"0": "1", "1": "0", "2": "1"}),
        ("0 1\n1 2\n", "big cat\nsmall dog\nbig cat\n", {"0": "big cat", "1": "small dog", "2": "big cat"}),
        ("0 1\n1 2\n", "\nx\ny\n", None),
        (NUMBERED, "topic\nx\ny\nx\ny\n", None),
        (NUMBERED, "x\ny\nx\n", None),
        (EDGES, "x\ny\nx\ny\n", None),
    ],
)
def test_one_label_a_line_must_fit_the_nodes(read, labels_of, edges, nodes, labels):
    if labels:
        assert labels_of(read(edges, nodes)) == labels
    else:
        with pytest.raises(InputError, match="column of ids"):
            read(edges, nodes)


@pytest.mark.parametrize(
    ("cells", "features", "rows"),
    [
        (["[0.5, -1]", "[2, 1e1]"], "f", [[0.5, -1], [2, 10]]),
        (["0 2 0", "1 0 0"], "f", [[0, 2, 0], [1, 0, 0]]),
        (["3,10,7", "10", "7,3,3"], "f", [[1, 1, 1], [0, 0, 1]]),
        (["['red fox']", "['hen', 'red fox']"], "f", [[0, 1], [1, 1]]),
        (["[3, 9]", "[4, 9]"], "f:set", [[1, 0, 1], [0, 1, 1]]),
        (["[3, 9]", "[4, 9]"], "f", "f:vector"),
        (["1,0,1", "0,1,1", "0,0,1,1"], "f", "row 4.*3 numbers"),
    ],
)
def test_several_features_in_one_cell(read, cells, features, rows):
    nodes = "id\tf\n" + "".join(f"{node}\t{cell}\n" for node, cell in zip("abc", cells, strict=False))
    if isinstance(rows, str):
        with pytest.raises(InputError, match=rows):
            read(EDGES, nodes, features=features)
    else:
        assert read(EDGES, nodes, features=features).features[:2].toarray().tolist() == rows


def test_a_matrix_without_ids_has_a_line_a_node(read, write):
    net = read("0 1\n1 2\n", "1,0\n0,1\n1,1\n", label="*", feature_table=write("x.csv", "0.5,1\n0.5,2\n-1.5,3\n"))
    assert net.indicator.tolist() == [[1, 0], [0, 1], [1, 1]] and net.features.toarray()[:, 1].tolist() == [1, 2, 3]
