import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_info, threadpool_limits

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


def test_workers_change_no_result_and_use_one_thread_each():
    class OneThread(tlnet.Prior):
        def fit(self, target):
            assert {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"} <= {1}
            return super().fit(target)

    more = {"threads": OneThread()}
    pd.testing.assert_frame_equal(sweep(n_jobs=2, more=more), sweep(more=more), check_exact=True)


def test_workers_do_label_free_work_once(tmp_path):
    class Laborious(tlnet.Prior):
        def fit(self, target):
            memo.remember((tmp_path, target.fingerprint), lambda: (tmp_path / os.urandom(8).hex()).touch())
            return super().fit(target)

    for _ in range(2):
        tlnet.compare({"m": Laborious()}, tlnet.datasets.generate(100), [0.1, 0.2, 0.5], 4, n_jobs=2, cache=False)
    assert len(list(tmp_path.iterdir())) == 1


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

    assert is_new(tlnet.ICA(), metrics="log_loss") and is_new(LogisticRegression()) and not is_new(LogisticRegression())
    monkeypatch.setattr(experiment, "code_version", lambda: "another release")
    assert is_new(tlnet.ICA())


class Mine(tlnet.Prior):
    pass


def halved(X):
    return X / 2


@pytest.mark.parametrize(
    ("method", "metrics"),
    [
        (Mine(), None),
        (lambda net: tlnet.WvRN().fit(net).predict(), None),
        (tlnet.ICA(make_pipeline(FunctionTransformer(partial(halved)), LogisticRegression())), None),
        (tlnet.Prior(), lambda y_true, y_pred: 1),
    ],
)
def test_cells_that_run_the_users_code_are_never_cached(tmp_path, random_network, method, metrics):
    tlnet.compare({"m": method}, random_network(), 0.5, 1, metrics=metrics, cache=tmp_path)
    assert not list(tmp_path.rglob("*.json"))


def test_nothing_is_cached_once_tlnet_itself_is_edited(monkeypatch):
    assert cache.code_version()
    monkeypatch.setattr(tlnet, "_IMPORTED_AT", 0)
    assert cache.code_version() is None


def test_threads_leave_the_process_as_they_found_it(random_network):
    def state():
        return [pool["num_threads"] for pool in threadpool_info()], list(warnings.filters), warnings.showwarning

    def work(seed):
        tlnet.ICA().fit(random_network(seed).keep_labels(range(10)))
        tlnet.compare({"m": tlnet.ICA()}, random_network(seed), 0.5, 2)

    work(0)
    with threadpool_limits(2):
        before = state()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(12)))
        assert state() == before


def test_warnings_are_gathered_by_method():
    with pytest.warns(ConvergenceWarning, match="hasty, in 2 of 2 fits"):
        tlnet.compare({"hasty": tlnet.ICA(max_iter=1)}, tlnet.datasets.resolve("synthetic-papers"), 0.1, 2)
