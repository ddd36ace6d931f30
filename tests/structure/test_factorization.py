import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tlnet
from tlnet.structure import choosing_k, evidence
from tlnet.structure.factorization import SOLVERS, lower_bound


def dense_J(factors, P_t, P_s, beta):
    J = np.sum((P_t - factors.F_t @ factors.A @ factors.R_t.T) ** 2) + beta * np.sum(factors.A**2)
    return J if P_s is None else J + np.sum((P_s - factors.F_s @ factors.A @ factors.R_s.T) ** 2)


@pytest.mark.parametrize("solver", ["projected", "paper"])
@given(seed=st.integers(0, 999), k=st.integers(1, 20), beta=st.floats(0, 5), alone=st.booleans())
def test_J_and_the_constraints_against_a_dense_version(random_network, dense_P, solver, seed, k, beta, alone):
    target, source = random_network(seed), None if alone else random_network(seed + 1, n=20)
    factors = tlnet.factorize(
        target, source=source, k=k, beta=beta, solver=solver, max_iter=30, tol=0, random_state=seed
    )
    P_t, P_s = (None if net is None else dense_P(net.adjacency.toarray(), 0.9) for net in (target, source))
    assert factors.objective[-1] == pytest.approx(dense_J(factors, P_t, P_s, beta))
    assert factors.objective[-1] >= lower_bound(target, source=source, k=k) and factors.A.min() >= 0
    for part in (factors.F_t, factors.R_t) if alone else (factors.F_t, factors.R_t, factors.F_s, factors.R_s):
        assert part.min() >= 0 and np.allclose(part.sum(axis=1), 1)


@given(seed=st.integers(0, 999), k=st.integers(1, 20), beta=st.floats(0, 5), start=st.sampled_from(list(SOLVERS)))
def test_no_projected_step_raises_the_dense_J(random_network, seed, k, beta, start):
    """The step itself, from either start: `factorize` would hide a rise by stopping there."""
    Ps = [tlnet.Propagation(net) for net in (random_network(seed), random_network(seed + 1, n=20))]
    (sides, A), Js = SOLVERS[start].start(Ps, k, beta, seed, float), []
    for _ in range(12):
        Js.append(sum(np.sum((s.P.toarray() - s.F @ A @ s.R.T) ** 2) for s in sides) + beta * np.sum(A**2))
        sides = [SOLVERS["projected"].update(side, A) for side in sides]
        A = SOLVERS["projected"].update_A(A, sides, beta)
    assert np.diff(Js).max() <= 1e-9 * Js[0]


def test_single_precision_keeps_J(dense_P):
    net = tlnet.datasets.generate(800, 1600)
    factors = tlnet.factorize(net, k=40, max_iter=25, tol=0, random_state=0)
    # All 25 iterations ran, so the guard against a rise by rounding hid no real one.
    assert factors.F_t.dtype == np.float32 and factors.n_iter == 25
    assert factors.objective[-1] == pytest.approx(
        dense_J(factors, dense_P(net.adjacency.toarray(), 0.9), None, 0.5), rel=1e-5
    )


def test_the_papers_rules_as_printed(random_network, dense_P):
    nets = random_network(0), random_network(1)
    before, after = (
        tlnet.factorize(nets[0], source=nets[1], k=4, solver="paper", max_iter=n, random_state=0) for n in (30, 31)
    )
    A, above, below = before.A, 0, 0.5 * before.A
    for net, F, R, new_F in zip(
        nets, (before.F_t, before.F_s), (before.R_t, before.R_s), (after.F_t, after.F_s), strict=True
    ):
        P = dense_P(net.adjacency.toarray(), 0.9)
        F = F * (P @ R @ A.T) / (F @ F.T @ P @ R @ A.T)
        F /= F.sum(axis=1, keepdims=True)
        R = R * (P.T @ F @ A) / (R @ R.T @ P.T @ F @ A)
        R /= R.sum(axis=1, keepdims=True)
        above, below = above + F.T @ P @ R, below + F.T @ F @ A @ R.T @ R
        np.testing.assert_allclose(new_F, F, atol=1e-9)
    np.testing.assert_allclose(after.A, A * above / below, atol=1e-9)


@pytest.mark.parametrize("k", [5, 20, 60])
def test_our_solver_ends_lower(k):
    target, source = map(tlnet.datasets.resolve, ("synthetic-papers", "synthetic-reports"))
    ours, theirs = (
        tlnet.factorize(target, source=source, k=k, solver=s, random_state=0) for s in ("projected", "paper")
    )
    assert ours.objective[-1] < theirs.objective[-1]


def test_swapping_the_networks_swaps_the_factors(random_network):
    a, b = random_network(0), random_network(1, n=40)
    assert np.array_equal(
        tlnet.factorize(a, source=b, k=5, random_state=0).F_s,
        tlnet.factorize(b, source=a, k=5, random_state=0).F_t,
    )


@pytest.mark.parametrize("bad", [{"k": 31}, {"k": 0}, {"k": 2.5}, {"beta": -1}, {"alpha": 1}, {"solver": "best"}])
def test_bad_settings_are_named(random_network, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        tlnet.factorize(random_network(), **{"k": 3} | bad)


def test_Q_is_equation_35(random_network):
    net, F = random_network().keep_labels(range(20)), np.random.default_rng(0).random((30, 4))
    expected = sum((F @ F.T)[np.ix_(Z, Z)].sum() / Z.sum() for Z in net.indicator.T)
    assert choosing_k.quality(F, net) == pytest.approx(expected)


def test_the_evidence_is_the_gaussian_likelihood(random_network):
    net, S = random_network().one_vs_rest(), np.random.default_rng(0).random((30, 4))
    X, y = net.features.toarray(), net.indicator[:, 0] - net.indicator[:, 0].mean()

    def likelihood(w):
        K = X @ X.T + w**2 * S @ S.T + evidence.NOISE * np.eye(30) + 10
        return -(29 * np.log(y @ np.linalg.solve(K, y)) + np.linalg.slogdet(K)[1]) / 2

    expected = [likelihood(w) - likelihood(0) for w in evidence.WEIGHTS]
    np.testing.assert_allclose(evidence.log_evidence(net, net.features, [S])[0], expected, atol=1e-9)
