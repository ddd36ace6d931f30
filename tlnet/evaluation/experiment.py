"""`compare`: every method on the same splits, in parallel if asked, and resumable."""

import os
import time
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone

from tlnet import memo
from tlnet.evaluation.cache import CellCache, code_version, describe
from tlnet.evaluation.cv import make_splits
from tlnet.evaluation.methods import as_model, seeded
from tlnet.evaluation.metrics import chosen_metrics, score
from tlnet.evaluation.splits import RandomSplits
from tlnet.network import Network
from tlnet.progress import progress_bar
from tlnet.threads import caught_warnings


def compare(
    methods: Mapping[Any, Any],
    network: Network,
    labelled: float | Iterable[float] | None = None,
    repeats: int = 10,
    *,
    cv: Any = None,
    metrics: Any = None,
    oracle: bool | str = False,
    random_state: int = 0,
    n_jobs: int | None = None,
    cache: str | Path | Literal[False] | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Fit each method on the same splits of the known labels, and score it on nodes it was not shown.

    Parameters
    ----------
    methods : name → method, or name → (method, source)
        A model with `fit(network)` and `predict()`; a scikit-learn classifier, which is fitted on the node features;
        or a function from a network to predictions (see `FromFunction`). A `random_state` of None becomes ours.
    labelled : the share, or shares, of the known labels to show; 0.1 by default, or the splitter's own
    repeats : the number of `RandomSplits` for each share, unless `cv` is given
    cv : a number of folds; a list of (shown, scored) nodes, as ids or masks; "public" or "public+validation" for a
        catalog network's public splits; or a splitter: `NetworkCV`, `PerClassSplits`, or any of scikit-learn's
    metrics : names such as "roc_auc", "average_precision", "log_loss" and "balanced_accuracy", and functions of
        (y_true, y_pred) or (y_true, y_score); a dict names their columns. See `score` for the default.
    oracle : for multi-label networks, whether models are told each node's number of labels; see `score`
    n_jobs : joblib's workers; inside `joblib.parallel_config(backend="dask")` they are the cluster's.
        The results are the same for any number.
    cache : a folder that keeps each finished cell, so that an interrupted sweep goes on from there.
        By default `TLNET_CACHE` if that is set; False for none. Cells that run your own code are never kept.

    Returns
    -------
    One row a method, label share and split: method, labelled, split, a column a metric, and seconds.
    Work that needs no labels is done once, and its time falls on the first cell that needs it.

    Examples
    --------
    >>> from sklearn.naive_bayes import BernoulliNB
    >>> from tlnet.datasets import generate
    >>> compare({"Bayes": BernoulliNB()}, generate(n_features=50), cv=3, metrics="roc_auc").columns.tolist()
    ['method', 'labelled', 'split', 'roc_auc', 'seconds']
    """
    if oracle not in (True, False, "both"):
        raise ValueError(f'oracle must be True, False or "both", not {oracle!r}.')
    if not isinstance(methods, Mapping) or not methods:
        raise TypeError('methods must map names to models, such as {"ICA": tlnet.ICA()}.')
    splits = make_splits(
        network, RandomSplits(0.1, repeats, random_state) if cv is None else cv, labelled, random_state
    )
    metrics, jobs = chosen_metrics(metrics, network.multilabel), {}
    for name, method in methods.items():
        model, source = method if isinstance(method, tuple) else (method, None)
        jobs[name] = _Job(seeded(as_model(model), random_state), source, network, oracle, metrics)
    cells = [(name, at) for name in jobs for at in splits]

    folder, keys, rows = os.environ.get("TLNET_CACHE") if cache is None else cache, {}, {}
    if folder and (version := code_version()):
        store = CellCache(Path(folder), version)
        job_keys = {name: describe(job) for name, job in jobs.items()}
        keys = {(name, at): str(describe((job_keys[name], splits[at]))) for name, at in cells if job_keys[name]}
        rows = {cell: row for cell, key in keys.items() if (row := store.read(key))}

    # Each method's first cell does its label-free work, which then travels to the workers with its other cells.
    # The last method starts first: costly ones tend to be listed last, and would leave the other workers idle.
    todo = [cell for cell in cells if cell not in rows]
    first = list({name: (name, at) for name, at in reversed(todo)}.values())
    remembered = dict.fromkeys(jobs, memo.about(network))
    complaints: dict[tuple[Any, type[Warning]], dict[Any, Warning]] = {}
    with progress_bar(len(todo), network.name or "compare", progress) as bar:
        for batch in (first, [cell for cell in todo if cell not in first]):
            tasks = [_Cell(jobs[name], (name, at), *splits[at], remembered[name], batch is first) for name, at in batch]
            run = Parallel(n_jobs, return_as="generator_unordered", mmap_mode="c")
            for cell, row, used, warned in run(delayed(task)() for task in tasks):
                rows[cell], remembered[cell[0]] = row, used
                memo.adopt(used)
                # A library's deprecations are for its callers, not for the user.
                for warning in (w for w in warned if not isinstance(w, DeprecationWarning)):
                    complaints.setdefault((cell[0], type(warning)), {})[cell] = warning
                if cell in keys:
                    store.write(keys[cell], row)
                bar.update()
    for (name, category), by_cell in complaints.items():
        message = f"{name}, in {len(by_cell)} of {len(splits)} fits: {next(iter(by_cell.values()))}"
        warnings.warn(message, category, stacklevel=2)
    return pd.DataFrame(
        {"method": name, "labelled": share, "split": number, **rows[name, (share, number)]}
        for name, (share, number) in cells
    )


@dataclass
class _Job:
    """A method on a network: all that a cell's result depends on, but for its split."""

    model: Any
    source: Any
    network: Network
    oracle: bool | str
    metrics: dict[str, Any]


@dataclass(eq=False)
class _Cell:
    """One method on one split. Being a callable, it reaches a Dask worker whole and can be sent again."""

    job: _Job
    name: Any
    shown: np.ndarray
    scored: np.ndarray
    remembered: memo.Entries
    is_first: bool
    caller: int = field(default_factory=os.getpid)

    def __call__(self) -> tuple[Any, dict[str, float], memo.Entries, list[Warning]]:
        job = self.job
        if self.is_first and os.getpid() != self.caller:
            # Workers outlive a sweep, and joblib takes one that only grows for a leak.
            memo.clear(keep=job.network)
        memo.adopt(self.remembered)
        # One BLAS thread: workers do not crowd each other, and sums round alike for any number of workers.
        with caught_warnings() as caught, memo.recording() as used:
            start = time.perf_counter()
            model = clone(job.model, safe=False)
            target = job.network.keep_labels(np.bincount(self.shown, minlength=job.network.n_nodes) > 0)
            model.fit(target) if job.source is None else model.fit(target, source=job.source)
            row = score(model, job.network, self.scored, job.oracle, job.metrics)
            row["seconds"] = time.perf_counter() - start
        return self.name, row, used if self.is_first else {}, caught
