import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import tlnet
from tlnet.structure import propagation
from tlnet.structure.solvers import Chebyshev, Triangular


@pytest.mark.parametrize("solver", ["direct", "iterative"])
@given(seed=st.integers(0, 999), alpha=st.floats(0, 0.99))
def test_P_is_the_dense_inverse(random_network, dense_P, solver, seed, alpha):
    net = random_network(seed)
    P, expected = tlnet.Propagation(net, alpha, solver=solver), dense_P(net.adjacency.toarray(), alpha)
    np.testing.assert_allclose(P.toarray(), expected, atol=1e-8)
    np.testing.assert_allclose(P.squared_norm, np.sum(expected**2))
    np.testing.assert_allclose(P.eigenvalues, np.linalg.eigvalsh(expected)[::-1])


def test_algorithm_1_ends_at_the_closed_form(random_network):
    net = random_network().keep_labels(range(6))
    P = tlnet.Propagation(net)
    *_, last = P.iterate(net.indicator, tol=1e-12)
    np.testing.assert_allclose(last, P.closed_form(net.indicator), atol=1e-10)
    np.testing.assert_allclose(last, tlnet.LabelSpreading().fit(net).scores_, atol=1e-10)


def test_the_affinities(random_network):
    net = random_network()
    W, X = net.adjacency.toarray(), net.features.toarray()
    distance = np.linalg.norm(X[:, None] - X, axis=2)
    expected = W * np.exp(-(distance**2) / (2 * np.median(distance[W > 0]) ** 2))
    np.testing.assert_allclose(propagation.affinity_matrix(net, "gaussian").toarray(), expected)
    assert (propagation.affinity_matrix(net, "binary").toarray() == (W > 0)).all()
    with pytest.raises(ValueError, match="needs node features"):
        propagation.affinity_matrix(random_network(features=False), "gaussian")


def test_the_solver_follows_the_fill_in():
    assert isinstance(tlnet.Propagation(tlnet.Network(sparse.eye_array(30_000, k=1))).solver, Triangular)
    assert isinstance(tlnet.Propagation(tlnet.datasets.generate(5000, 30_000)).solver, Chebyshev)


def test_a_large_P_is_never_formed_and_its_norm_is_estimated(monkeypatch):
    net = tlnet.datasets.generate(2000)
    exact = tlnet.Propagation(net).squared_norm
    monkeypatch.setattr(propagation, "EXACT_NORM_NODES", 100)
    assert tlnet.Propagation(net).squared_norm == pytest.approx(exact, rel=0.03)
    with pytest.raises(ValueError, match="limit is 15,000 nodes"):
        tlnet.PICA().fit(tlnet.datasets.generate(15_001))


def test_labels_reach_the_end_of_a_long_tail_of_a_large_network():
    core, tail = tlnet.datasets.generate(30_000, 150_000, 8), 200
    chain = sparse.diags_array(np.r_[np.zeros(len(core) - 1), np.ones(tail)], offsets=1)
    W = sparse.block_diag([core.adjacency, sparse.csr_array((tail, tail))]) + chain
    net = tlnet.Network(W, {**core.labels[::10], len(core): 7})
    quick, exact = tlnet.LabelSpreading().fit(net), tlnet.LabelSpreading(tol=1e-12).fit(net)
    assert (quick.predict().iloc[-tail:] == 7).all() and (quick.predict() == exact.predict()).mean() > 0.999
