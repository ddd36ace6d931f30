import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tlnet
from tlnet.structure import edge_clusters
from tlnet.structure.edge_clusters import cluster_edges, social_features


def edge_vectors(net, table):
    return np.eye(len(net))[table.u] + np.eye(len(net))[table.v]


@given(seed=st.integers(0, 999), k=st.integers(1, 100))
def test_social_features_count_each_nodes_edges(random_network, seed, k):
    net = random_network(seed)
    table, SF = cluster_edges(net, k, random_state=seed), social_features(net, k, random_state=seed).toarray()
    assert len(table) == net.n_edges and SF.shape[1] == min(k, net.n_edges)
    assert np.array_equal(SF, edge_vectors(net, table).T @ np.eye(SF.shape[1])[table.cluster])


@given(seed=st.integers(0, 999))
def test_an_iteration_is_one_of_dense_cosine_k_means(seed):
    net = tlnet.Network.from_networkx(nx.barabasi_albert_graph(40, 4, seed))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edge_clusters, "OUTLYING", 0)  # k-means alone, with no outliers pooled after it
        before, after = (cluster_edges(net, 6, max_iter=n, random_state=seed) for n in (4, 5))
    E = edge_vectors(net, before)
    centroids = E.T @ np.eye(6)[before.cluster]
    cosine = E @ centroids / np.maximum(np.linalg.norm(centroids, axis=0), 1e-9)
    np.testing.assert_allclose(cosine[np.arange(len(E)), after.cluster], cosine.max(axis=1), atol=1e-6)


def test_far_edges_join_the_nearest_cluster_and_unseeded_components_stay_whole():
    path = cluster_edges(tlnet.Network(np.eye(500, k=1)), 3, random_state=0)
    assert np.count_nonzero(np.diff(path.cluster)) == 2
    triangles = cluster_edges(tlnet.Network.from_networkx(nx.caveman_graph(20, 3)), 4, random_state=0)
    assert (triangles.groupby(triangles.u // 3).cluster.nunique() == 1).all()
    assert triangles.cluster.value_counts().tolist() == [15] * 4


def test_edges_far_from_every_centroid_are_pooled():
    """Two stars of 300 leaves, each with tails of one further edge. The tails resemble neither star."""
    graph = nx.disjoint_union(nx.star_graph(300), nx.star_graph(300))
    graph.add_edges_from((leaf, 602 + i) for i, leaf in enumerate([1, 2, 3, 302, 303, 304]))
    table = cluster_edges(tlnet.Network.from_networkx(graph), 2, random_state=0)
    assert table.cluster[table.v < 602].nunique() == 2 and table.cluster[table.v >= 602].nunique() == 1
