import numpy as np

import tlnet
from tlnet import memo


def test_work_is_shared_by_splits_and_never_sees_a_label(random_network):
    seen = []

    @memo.once
    def work(network, size=1, random_state=0):
        seen.append(network.known.sum())

    memo.clear()
    net = random_network()
    work(net), work(net.keep_labels([1]), size=1), work(random_network())
    assert seen == [0]
    work(net, 2), work(random_network(1)), work(net, random_state=None), work(net, random_state=None)
    assert seen == [0] * 5


def test_a_sources_work_depends_on_its_labels(random_network):
    count, net = memo.once_per_labelling(lambda network: network.known.sum()), random_network()
    assert (count(net), count(net.keep_labels([1]))) == (30, 1)


def test_the_store_is_bounded_in_bytes_and_drops_the_least_recently_used(monkeypatch):
    monkeypatch.setattr(memo, "MAX_BYTES", 20_000)
    made = []
    for key, size in [("a", 1000), ("b", 1000), ("a", 1000), ("c", 1000), ("huge", 9000), ("a", 1000), ("b", 1000)]:
        memo.remember(key, lambda key=key, size=size: made.append(key) or {"inside": np.zeros(size)})
    assert made == ["a", "b", "c", "huge", "b"]


def test_unseeded_fits_keep_nothing_more(random_network):
    target = random_network().keep_labels(range(12))
    for model in (tlnet.AutoClassifier(random_state=None), tlnet.TrICA(), tlnet.SCRN()):
        before = len(memo.about(model.fit(target).network_))
        assert len(memo.about(model.fit(target).network_)) == before


def test_the_rest_of_one_class_is_not_the_rest_of_another():
    net = tlnet.Network(np.zeros((3, 3)), list("xyz"))
    assert net.one_vs_rest("x").shared_classes(net.one_vs_rest("y")).empty
    assert net.one_vs_rest("x").shared_classes(net.one_vs_rest("x").keep_labels([0])).tolist() == ["x", "rest"]
