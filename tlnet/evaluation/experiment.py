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
from tlnet.evaluation.cache import CellCache, describe
from tlnet.evaluation.metrics import score
from tlnet.evaluation.splits import NetworkSplitter, RandomSplits
from tlnet.network import Network
from tlnet.progress import progress_bar
from tlnet.threads import caught_warnings


def compare(
    methods: Mapping[str, Any],
    network: Network,
    labelled: float | Iterable[float] | None = None,
    repeats: int = 10,
    *,
    cv: Any = None,
    oracle: bool | str = False,
    random_state: int = 0,
    n_jobs: int | None = None,
    cache: str | Path | Literal[False] | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Fit each method on the same splits of the known labels, and score it on nodes it was not shown.

    Parameters
    ----------
    methods : name → model, or name → (model, source)
        A model has `fit(network)` and `predict()`. One whose `random_state` is None is given ours.
    labelled : the share, or shares, of the known labels to show; 0.1 by default, or the splitter's own
    repeats : the number of `RandomSplits` for each share, unless `cv` is given
    cv : a splitter such as `NetworkCV`, or any of scikit-learn's
    oracle : for multi-label networks, whether models are told each node's number of labels; see `score`
    n_jobs : joblib's workers; inside `joblib.parallel_config(backend="dask")` they are the cluster's.
        The results are the same for any number.
    cache : a folder that keeps each finished cell, so that an interrupted sweep goes on from there.
        By default `TLNET_CACHE` if that is set; False for none.

    Returns
    -------
    One row a method, label share and split: method, labelled, split, a column a metric, and seconds.
    Work that needs no labels is done once, and its time falls on the first cell that needs it.
    """
    if oracle not in (True, False, "both"):
        raise ValueError(f'oracle must be True, False or "both", not {oracle!r}.')
    if not isinstance(methods, Mapping) or not methods:
        raise TypeError('methods must map names to models, such as {"ICA": tlnet.ICA()}.')
    splits = _splits(network, labelled, cv or RandomSplits(0.1, repeats, random_state))
    jobs = {name: _Job.of(method, network, oracle, random_state) for name, method in methods.items()}
    folder = os.environ.get("TLNET_CACHE") if cache is None else cache
    store = CellCache(Path(folder)) if folder else None
    cells = [(name, split) for name in jobs for split in splits]
    keys, rows = {}, {}
    if store:
        data, shown = describe(network), {split: describe(splits[split]) for split in splits}
        settings = {name: describe((job.model, job.source, oracle)) for name, job in jobs.items()}
        keys = {(name, split): describe((data, settings[name], shown[split])) for name, split in cells}
        rows = {cell: row for cell in cells if (row := store.read(keys[cell]))}

    # Each method's first cell does its label-independent work, which then travels with its other cells. So does
    # its first at each further share, for work that depends on the number of labels, such as a source's rehearsal.
    todo = [cell for cell in cells if cell not in rows]
    # Last method first: costly ones tend to be listed last, and started last they would leave other workers idle.
    first = list({name: (name, at) for name, at in reversed(todo)}.values())
    first_at_share = list({(name, at[0]): (name, at) for name, at in reversed(todo)}.values())[::-1]
    complaints: dict[tuple[Any, type[Warning]], dict[Any, Warning]] = {}
    with progress_bar(len(todo), network.name or "compare", progress) as bar:
        for wave in (first, first_at_share, todo):
            batch = [cell for cell in wave if cell not in rows]
            tasks = (delayed(_Cell(jobs[name], (name, at), *splits[at], wave is not todo))() for name, at in batch)
            for cell, row, shared, warned in Parallel(n_jobs, return_as="generator_unordered", mmap_mode="c")(tasks):
                rows[cell] = row
                for warning in warned:
                    complaints.setdefault((cell[0], type(warning)), {})[cell] = warning
                jobs[cell[0]].shared = jobs[cell[0]].shared | shared
                if store:
                    store.write(keys[cell], row)
                bar.update()
    for (name, category), by_cell in complaints.items():
        message = f"{name}, in {len(by_cell)} of {len(splits)} fits: {next(iter(by_cell.values()))}"
        warnings.warn(message, category, stacklevel=2)
    return pd.DataFrame(
        {"method": name, "labelled": share, "split": number, **rows[name, (share, number)]}
        for name, (share, number) in cells
    )


def seeded(model: Any, seed: int) -> Any:
    """An unfitted copy of a model, in which every `random_state` that was None is `seed`."""
    model = clone(model, safe=False)
    params = model.get_params() if hasattr(model, "get_params") else {}
    unseeded = {name: seed for name, value in params.items() if name.endswith("random_state") and value is None}
    return model.set_params(**unseeded) if unseeded else model


def source_list(source: Any) -> list[Any]:
    """What was given as `source`, as a list: it may be None, one, a list or tuple, or a dict by name."""
    if isinstance(source, Mapping):
        return list(source.values())
    return list(source) if isinstance(source, list | tuple) else [] if source is None else [source]


def _splits(network: Network, labelled: Any, cv: Any) -> dict[tuple[float, int], tuple[np.ndarray, np.ndarray]]:
    """The positions to show and to score, by label share and split number."""
    if isinstance(cv, NetworkSplitter):
        shares = [cv.labelled] if labelled is None else np.atleast_1d(labelled).tolist()
        made = {share: list(type(cv)(share, cv.n_splits, cv.random_state).split(network)) for share in shares}
    elif labelled is None:
        known = np.flatnonzero(network.known)
        pairs = cv.split(known[:, None], network.indicator[known].argmax(axis=1))
        made = {None: [(known[shown], known[scored]) for shown, scored in pairs]}
    else:
        raise ValueError(f"{type(cv).__name__} decides the share of labels itself; leave out `labelled`.")
    splits = {}
    for share, parts in made.items():
        share = share or round(float(np.mean([len(shown) for shown, _ in parts]) / network.known.sum()), 2)
        for number, (shown, scored) in enumerate(parts):
            if np.isin(scored, shown, kind="table").any():
                raise ValueError("The splitter scores nodes whose labels it also shows.")
            splits[share, number] = shown, scored
    return splits


@dataclass
class _Job:
    """A method on a network, with the label-independent results that its cells share."""

    model: Any
    source: Any
    network: Network
    oracle: bool | str
    shared: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, method: Any, network: Network, oracle: bool | str, random_state: int) -> "_Job":
        model, source = method if isinstance(method, tuple) else (method, None)
        job = cls(seeded(model, random_state), source, network, oracle)
        return job


@dataclass(eq=False)
class _Cell:
    """One method on one split. Being a callable, it reaches a Dask worker whole and can be sent again."""

    job: _Job
    name: Any
    shown: np.ndarray
    scored: np.ndarray
    report_shared: bool

    def __call__(self) -> tuple[Any, dict[str, float], dict[Any, Any], list[Any]]:
        job = self.job
        memo.adopt(job.shared)
        with caught_warnings() as caught, memo.recording() as used:
            start = time.perf_counter()
            model = clone(job.model, safe=False)
            target = job.network.keep_labels(np.bincount(self.shown, minlength=job.network.n_nodes) > 0)
            model.fit(target) if job.source is None else model.fit(target, source=job.source)
            row = score(model, job.network, self.scored, job.oracle)
            row["seconds"] = time.perf_counter() - start
        return self.name, row, used if self.report_shared else {}, caught
