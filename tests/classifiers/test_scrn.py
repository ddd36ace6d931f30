import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import tlnet


def test_the_scores_of_the_authors_code():
    """`scrn_case.json` holds a generated network and what Wang and Sukthankar's MATLAB code gives for it."""
    case = json.loads((Path(__file__).parents[1] / "reference" / "scrn_case.json").read_text())

    def matrix(rows, width):
        i, j, value = np.array(case[rows]).T
        return sparse.coo_array((value, (i, j)), shape=(case["n_nodes"], case[width]))

    net = tlnet.Network(matrix("edges", "n_nodes"), list(map(set, case["labels"]))).keep_labels(case["labelled_nodes"])
    scrn = tlnet.SCRN(social_features=matrix("social_features", "n_social_features"), max_iter=15, tol=0)
    np.testing.assert_allclose(scrn.fit(net).scores_, case["scrn_scores"], rtol=0, atol=1e-9)
    np.testing.assert_allclose(tlnet.WvRN(max_iter=15, tol=0).fit(net).scores_, case["wvrn_scores"], rtol=0, atol=1e-9)


@pytest.mark.parametrize("similarity", ["intersection", "cosine", "inner"])
@pytest.mark.parametrize("reference", ["sum", "mean"])
def test_every_variant_against_a_dense_version(random_network, similarity, reference):
    net = random_network(multilabel=True).keep_labels(range(10))
    W, SF = net.adjacency.toarray(), np.random.default_rng(0).poisson(0.8, (30, 6))

    def unit(X, order=1):
        return X / np.maximum(np.linalg.norm(X, order, axis=1, keepdims=True), 1e-300)

    S = net.indicator * 1.0
    for t in range(6):
        RV = S.T @ SF / (S.sum(axis=0)[:, None] if reference == "mean" else 30 if t else 1)
        alike = {
            "intersection": np.minimum(SF[:, None] ** 0.5, RV**0.5).sum(axis=2),
            "cosine": unit(SF, 2) @ unit(RV, 2).T,
            "inner": SF @ RV.T,
        }[similarity]
        beta = 0.5 * 0.99**t
        S[10:] = unit(beta * unit(unit(alike) * (unit(W) @ S)) + (1 - beta) * S)[10:]
    model = tlnet.SCRN(social_features=SF, similarity=similarity, reference=reference, b=0.5, max_iter=6, tol=0)
    np.testing.assert_allclose(model.fit(net).scores_, S, atol=1e-12)


@pytest.mark.parametrize("model", [tlnet.WvRN(), tlnet.SCRN(5, random_state=0)])
def test_the_loop_stops_when_the_scores_settle(random_network, model):
    model.set_params(max_iter=500, tol=1e-3, keep_history=True).fit(random_network().keep_labels(range(10)))
    moves = np.abs(np.diff(model.history_, axis=0)).max(axis=(1, 2))
    assert len(moves) == model.n_iter_ < 500 and moves[-1] <= 1e-3 < moves[:-1].min()
    assert model.history_[-1].equals(model.scores_)
