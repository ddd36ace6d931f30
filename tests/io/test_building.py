import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tlnet
from tlnet.io import InputError, affiliations

PAPERS = "author,paper\na,p1\nb,p1\na,p2\nb,p2\nb,p2\nc,p2\nd,p3\ne,\nf,\n"


def test_weights_count_shared_groups(write, edges_of):
    path = write("papers.csv", PAPERS)
    assert edges_of(tlnet.from_affiliations(path)) == {"a b": 2, "a c": 1, "b c": 1}
    assert edges_of(tlnet.from_affiliations(path, weighted=False))["a b"] == 1
    assert edges_of(tlnet.from_affiliations(path, member="paper")) == {"p1 p2": 2}


def test_a_cell_may_list_the_members(write, edges_of):
    path = write("papers.csv", "paper,authors\np1,a; b\np2,a;b;c\n")
    assert edges_of(tlnet.from_affiliations(path, member="authors")) == {"a b": 2, "a c": 1, "b c": 1}


def test_an_unknown_group_links_nobody(write):
    assert tlnet.from_affiliations(write("films.csv", "film,director\na,N/A\nb,N/A\nc,d1\n")).n_edges == 0


def test_filters_keep_labels_and_say_what_they_dropped(write, labels_of):
    path, nodes = write("papers.csv", PAPERS), pd.DataFrame({"id": list("abd"), "area": list("xyz")})
    net = tlnet.from_affiliations(path, nodes, label="area", min_count=2)
    assert labels_of(net) == {"a": "x", "b": "y"} and "2 groups dropped: 4" in net.cleaned[-1]
    assert tlnet.from_affiliations(path, min_degree=2).nodes.tolist() == ["a", "b", "c"]
    with pytest.raises(InputError, match="min_degree"):
        tlnet.from_affiliations(path, min_degree=3)


def test_too_many_edges_are_refused_before_they_are_made(write, monkeypatch):
    monkeypatch.setattr(affiliations, "MAX_EDGES", 3)
    with pytest.raises(InputError, match="'p2' alone has 3"):
        tlnet.from_affiliations(write("papers.csv", PAPERS))


def test_films_that_share_a_director(samples):
    net = tlnet.from_affiliations(samples / "movie_directors.dat", samples / "movie_genres.dat", label="genre")
    assert (net.n_edges, len(net.classes), net.multilabel) == (27_916, 20, True)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(1, 80), st.integers(0, 1000))
def test_snowball_uses_up_a_component_before_it_starts_another(n_nodes, seed):
    net = tlnet.datasets.generate(80, 60)
    part = tlnet.snowball(net, n_nodes, seed)
    taken = pd.Series(net.mask(part.nodes)).groupby(net.components).mean()
    assert part.n_nodes == n_nodes
    assert taken.between(0, 1, inclusive="neither").sum() <= 1
    assert part.components.max() + 1 == (taken > 0).sum()
    assert part.labels.equals(net.labels[part.nodes])
    assert part.nodes.equals(tlnet.snowball(net, n_nodes, seed).nodes)


def test_snowball_cannot_take_more_nodes_than_there_are():
    with pytest.raises(ValueError, match="from 1 to 80"):
        tlnet.snowball(tlnet.datasets.generate(80), 81)


def test_one_huge_group_is_refused():
    with pytest.raises(InputError, match="14,000 members"):
        tlnet.from_affiliations(pd.DataFrame({"member": range(14_000), "group": "all"}))
