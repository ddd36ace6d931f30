import os
from pathlib import Path

import pytest
from scipy import sparse

import tlnet


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    """`read_network` on the text of an edge file and of a node file."""

    def read(edges, nodes=None, **options):
        return tlnet.read_network(write("edges.csv", edges), nodes and write("nodes.csv", nodes), **options)

    return read


@pytest.fixture(scope="session")
def edges_of():
    """A network's edges as {"a b": weight}."""

    def edges_of(net):
        ends = zip(*sparse.find(net.adjacency), strict=True)
        return {" ".join(sorted(map(str, net.nodes[[u, v]]))): w for u, v, w in ends}

    return edges_of


@pytest.fixture
def labels_of():
    """The known labels by id; several are joined with +."""

    def labels_of(net):
        rows = zip(net.nodes, net.indicator, strict=True)
        return {node: "+".join(map(str, net.classes[row])) for node, row in rows if row.any()}

    return labels_of


@pytest.fixture
def samples():
    if not (folder := os.environ.get("TLNET_SAMPLES")):
        pytest.skip("TLNET_SAMPLES does not name a folder with the airport and movie tables.")
    return Path(folder)
