"""Which nodes to label next."""

import numpy as np
import pytest

import tlnet
from tlnet.auto.suggest import NOISE, SHARPNESS, _most_telling
from tlnet.structure.scaling import unit_rows

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_each_pick_lowers_the_variance_most():
    rng = np.random.default_rng(0)
    Z, doubt = unit_rows(rng.normal(size=(23, 4))), rng.random(20)
    K, told = np.exp(SHARPNESS * (Z @ Z.T - 1)), [20, 21, 22]

    def variance(rows):
        left = K - K[:, rows] @ np.linalg.solve(K[np.ix_(rows, rows)] + NOISE * np.eye(len(rows)), K[rows])
        return doubt @ left.diagonal()[:20]

    for _ in range(6):
        told.append(min(set(range(20)) - set(told), key=lambda i: variance([*told, i])))
    assert _most_telling(Z[:20], Z[20:], doubt, 6) == told[3:]


@pytest.mark.parametrize("n_features", [0, 200])
def test_suggested_labels_beat_as_many_random_ones(n_features):
    def accuracy(truth, nodes):
        return (tlnet.AutoClassifier().fit(truth.keep_labels(nodes)).predict() == truth.labels).drop(nodes).mean()

    gains = []
    for seed in range(4):
        truth = tlnet.datasets.generate(700, 2000, 8, homophily=0.85, n_features=n_features, random_state=seed)
        first = tlnet.suggest(truth.keep_labels([]), 10)
        chosen = first.append(tlnet.suggest(truth.keep_labels(first), 10))
        gains += [accuracy(truth, chosen) - np.mean([accuracy(truth, range(start, start + 20)) for start in (0, 20)])]
    assert np.mean(gains) > 0.03


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("features", [False, True])
@pytest.mark.parametrize("n_known", [0, 1, 12, 30])
def test_picks_are_distinct_unknown_and_repeatable(random_network, multilabel, features, n_known):
    target = random_network(multilabel=multilabel, features=features).keep_labels(range(n_known))
    assert sorted(tlnet.suggest(target, 100)) == list(range(n_known, 30)) and tlnet.suggest(target, 0).empty
    assert tlnet.suggest(target, 5, random_state=1).equals(tlnet.suggest(target, 5, random_state=1))


def test_a_large_request_and_a_network_with_nothing():
    assert tlnet.suggest(tlnet.datasets.generate(500).keep_labels([]), 320).nunique() == 320
    assert sorted(tlnet.suggest(tlnet.Network(np.zeros((3, 3)), nodes=list("abc")), 3)) == list("abc")


def test_a_given_model_is_used_and_checked(random_network):
    target = random_network().keep_labels(range(12))
    assert tlnet.suggest(target, 6, model=tlnet.AutoClassifier().fit(target)).equals(tlnet.suggest(target, 6))
    with pytest.raises(ValueError, match="other nodes"):
        tlnet.suggest(target, 6, model=tlnet.WvRN().fit(random_network(n=20)))
    for bad in (-1, 0.1):
        with pytest.raises(ValueError, match="whole number"):
            tlnet.suggest(target, bad)
