import os
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_info

import tlnet
from tlnet import memo
from tlnet.evaluation import cache, experiment, score

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def sweep(**options):
    net, source = map(tlnet.datasets.resolve, ("synthetic-papers", "synthetic-reports"))
    methods = {"TrICA": (tlnet.TrICA(k=10), source), "SCRN": tlnet.SCRN(20), "Random": tlnet.Random()}
    return tlnet.compare(methods | options.pop("more", {}), net, [0.1, 0.3], 3, **options).drop(columns="seconds")


def test_random_splits_follow_the_reference_rule():
    for s, (shown, scored) in enumerate(tlnet.RandomSplits(0.1, 5).split(np.zeros(265))):
        order = np.random.default_rng(s).permutation(265)
        assert shown.tolist() == order[:26].tolist() and scored.tolist() == order[26:].tolist()


def test_network_cv_scores_each_known_node_once(random_network):
    splits = list(tlnet.NetworkCV(0.25, n_splits=4).split(random_network().keep_labels(range(5, 25))))
    assert sorted(np.concatenate([scored for _, scored in splits])) == list(range(5, 25))
    assert all(len(shown) == 5 and set(shown) <= set(range(5, 25)) - set(scored) for shown, scored in splits)
    with pytest.raises(ValueError, match="too few nodes"):
        next(tlnet.NetworkCV(0.9, n_splits=2).split(np.zeros(20)))


def test_methods_share_splits_and_are_scored_only_on_hidden_nodes(random_network):
    net, seen = random_network(), []

    class Parrot:
        """Right on every node it was shown, and wrong on every other."""

        def fit(self, target):
            seen.append(target.known)

        def predict(self):
            return net.labels.where(seen[-1], (net.labels + 1) % 3)

    table = tlnet.compare({"a": Parrot(), "b": Parrot()}, net, 0.2, 2)
    assert list(table) == ["method", "labelled", "split", "accuracy", "macro_f1", "seconds"]
    assert (table.accuracy == 0).all() and seen[0].sum() == 6
    assert seen[0].equals(seen[1]) and seen[2].equals(seen[3]) and not seen[0].equals(seen[2])


def test_any_splitter_works_and_a_percentage_is_refused(random_network):
    table = tlnet.compare({"vote": tlnet.WvRN()}, random_network(), cv=StratifiedKFold(5))
    assert table.labelled.tolist() == [0.8] * 5
    with pytest.raises(ValueError, match="share between 0 and 1"):
        tlnet.compare({"vote": tlnet.WvRN()}, random_network(), labelled=10)


def test_multi_label_metrics_by_hand():
    net = tlnet.Network(np.zeros((4, 4)), [{"a"}, {"a"}, {"a"}, {"a", "b"}])
    model = tlnet.Prior().fit(net.keep_labels([0]))
    alone = {"micro_f1": 6 / 7, "macro_f1": 1 / 2, "hamming_loss": 1 / 6}
    told = {"oracle_micro_f1": 1, "oracle_macro_f1": 1, "oracle_hamming_loss": 0}
    assert score(model, net, np.array([1, 2, 3]), "both") == pytest.approx(alone | told)


def test_differences_are_paired():
    from scipy.stats import ttest_rel

    a, b = [0.5, 0.7, 0.9], [0.52, 0.71, 0.93]
    results = pd.DataFrame({"method": list("aaabbb"), "labelled": 0.1, "split": [0, 1, 2] * 2, "accuracy": a + b})
    row = tlnet.summarize(results.sample(frac=1, random_state=0), baseline="a").loc[0.1, "b"]
    assert (row.difference, row.low, row.high) == pytest.approx((0.02, *ttest_rel(b, a).confidence_interval()))


def test_workers_change_no_result_and_use_one_thread_each():
    class OneThread(tlnet.Prior):
        def fit(self, target):
            assert {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"} <= {1}
            return super().fit(target)

    more = {"threads": OneThread()}
    pd.testing.assert_frame_equal(sweep(n_jobs=2, more=more), sweep(more=more), check_exact=True)


@pytest.mark.parametrize("wrap", [lambda net: net, lambda net: {"named": net}])
def test_workers_do_a_sources_work_once_for_each_share(tmp_path, wrap):
    class Rehearsing(tlnet.Prior):
        def fit(self, target, source=None):
            net = source["named"] if isinstance(source, dict) else source
            memo.remember(
                (tmp_path, net.fingerprint, target.known.sum()), lambda: (tmp_path / os.urandom(8).hex()).touch()
            )
            return super().fit(target)

    method = {"rehearsing": (Rehearsing(), wrap(tlnet.datasets.generate(50)))}
    tlnet.compare(method, tlnet.datasets.generate(100), [0.1, 0.2, 0.5], 4, n_jobs=2, cache=False, progress=False)
    assert len(list(tmp_path.iterdir())) == 3


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_results(tmp_path):
    distributed = pytest.importorskip("distributed")
    fuse, tester = tmp_path / "fuse", os.getpid()

    class Fatal(tlnet.Prior):
        """Kills the first worker that meets it with many labels, which is well into the sweep."""

        def fit(self, target):
            if os.getpid() != tester and target.known.mean() > 0.2 and not fuse.exists():
                fuse.touch()
                os._exit(1)
            return super().fit(target)

    more = {"fatal": Fatal(), "after": tlnet.ICA()}
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster), joblib.parallel_config(backend="dask"):
        on_cluster = sweep(more=more)
    assert fuse.exists()
    pd.testing.assert_frame_equal(on_cluster, sweep(more=more), check_exact=True)


@pytest.fixture
def computed(monkeypatch):
    """One entry for each cell that is really computed; the `stop`-th is interrupted."""
    cells = []

    def counting(*arguments):
        cells.append(1)
        if len(cells) == counting.stop:
            raise KeyboardInterrupt
        return score(*arguments)

    counting.stop, counting.cells = None, cells
    monkeypatch.setattr(experiment, "score", counting)
    return counting


def test_an_interrupted_sweep_goes_on_and_damage_is_recomputed(tmp_path, computed):
    computed.stop = 8
    with pytest.raises(KeyboardInterrupt):
        sweep(cache=tmp_path)
    resumed = sweep(cache=tmp_path)
    assert len(computed.cells) == 18 + 1
    cut, altered, swapped, other = sorted(tmp_path.rglob("*.json"))[:4]
    cut.write_text(cut.read_text()[:20])
    altered.write_text(altered.read_text().replace('"accuracy": 0.', '"accuracy": 0.9'))
    swapped.write_text(other.read_text())
    assert sweep(cache=tmp_path).equals(resumed) and len(computed.cells) == 19 + 3
    assert resumed.equals(sweep())


def test_two_runs_can_share_a_cache(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda _: sweep(cache=tmp_path), range(2))
    assert one.equals(other) and len(list(tmp_path.rglob("*.*"))) == 18


def test_the_cache_is_keyed_by_data_parameters_seed_and_code(tmp_path, computed, random_network, monkeypatch):
    net, other = random_network(), random_network(1)

    def is_new(method, network=net, **options):
        before = len(computed.cells)
        tlnet.compare({"m": method}, network, 0.5, 1, cache=tmp_path / "cells", **options)
        return len(computed.cells) > before

    assert is_new(tlnet.ICA()) and not is_new(tlnet.ICA(), random_network())
    assert is_new(tlnet.ICA(aggregate="count")) and is_new(tlnet.ICA(), random_state=1)
    assert is_new(tlnet.ICA(), other) and is_new(tlnet.ICA(), net.with_labels(np.arange(30) % 2))
    assert is_new((tlnet.TrICA(), other)) and is_new((tlnet.TrICA(), random_network(2)))

    monkeypatch.syspath_prepend(tmp_path)
    for body in ("pass", "edited = True"):
        (tmp_path / "my_method.py").write_text(f"import tlnet\nclass Mine(tlnet.Prior):\n    {body}\n")
        sys.modules.pop("my_method", None)
        assert is_new(__import__("my_method").Mine()) and not is_new(__import__("my_method").Mine())
    monkeypatch.setattr(cache, "code_version", lambda: "another release")
    assert is_new(tlnet.ICA())
