"""Which methods apply to a network, how they fare on its known labels, and what that means in words."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

import tlnet
from tlnet.evaluation import compare, summarize
from tlnet.evaluation.metrics import score
from tlnet.evaluation.splits import folds
from tlnet.network import Network
from tlnet.review.held_out import N_FOLDS, best_classes

BASELINE = "Prior"
METHODS = (
    "AutoClassifier",
    "LabelSpreading",
    "WvRN",
    "SCRN",
    "EdgeCluster",
    "ICA",
    "PICA",
    "TrICA",
    BASELINE,
)
TRANSFERRING = ("AutoClassifier", "TrICA")
LARGE = 200_000  # nodes plus edges, past which only the quick methods are compared
FEW_LABELS = 30
LEAST_GAIN = 0.015  # that is worth changing the method for, and that rounding to whole percents cannot hide


def methods_for(network: Network, source: Network | None = None, method: str = "AutoClassifier") -> dict[str, Any]:
    """The methods worth comparing on this network, as `compare` takes them. `method` comes first."""
    chosen = next((name for name in METHODS if name.lower() == method.lower()), None)
    if chosen is None:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")
    if not network.indicator.any():
        if source is None:
            raise ValueError(
                "The network has no known labels. Give a node table as nodes and its column as label, "
                "or a labelled network as source."
            )
        if chosen != "AutoClassifier":
            raise ValueError(f"{chosen} needs known labels. Only AutoClassifier can work from a source alone.")
        return {chosen: (tlnet.AutoClassifier(), source)}
    small = network.n_nodes + network.n_edges <= LARGE
    applies = {
        "AutoClassifier": True,
        "LabelSpreading": True,
        "WvRN": True,
        "SCRN": small and network.multilabel and network.n_edges > 0,
        "ICA": small and (network.features is not None or not network.multilabel),
        "TrICA": source is not None,
        BASELINE: True,
    }
    models = {name: getattr(tlnet, name)() for name in METHODS if name == chosen or applies.get(name)}
    for model in models.values():
        if "random_state" in model.get_params():
            model.set_params(random_state=0)
    return {
        name: (models[name], source) if source is not None and name in TRANSFERRING else models[name]
        for name in sorted(models, key=lambda name: name != chosen)
    }


def fit(methods: dict[str, Any], network: Network) -> Any:
    """The first of `methods`, fitted on all the known labels."""
    first = next(iter(methods.values()))
    model, source = first if isinstance(first, tuple) else (first, None)
    return model.fit(network, source=source)


def cross_validate(
    methods: dict[str, Any], network: Network, n_splits: int = N_FOLDS, *, fitted: Any = None, **options: Any
) -> pd.DataFrame | None:
    """Hide each fold of the known labels in turn and score every method on it. None if they are all the same.

    `fitted` is the first method, already fitted. With the usual five folds, its own held-out answers are scored
    and it is not fitted again. `options` go to `compare`.
    """
    if n_splits < 2:
        raise ValueError(f"n_splits must be at least 2, not {n_splits}.")
    Y, fold = network.indicator[network.known.to_numpy()], folds(network, n_splits)
    if (Y[:1] == Y).all():
        return None
    # Hiding a fold makes its own classes rarer among the rest, so a refitted Prior would score below their share.
    usual = np.array([max(round(Y.sum() / len(Y)), 1)])
    majority = best_classes(np.zeros((1, Y.shape[1])), Y.mean(axis=0), usual).repeat(network.n_nodes, axis=0)
    answers = {BASELINE: _as_prediction(majority, network)}
    if fitted is not None and n_splits == N_FOLDS and len(held := fitted.held_out().predict()) == len(Y):
        answers = {next(iter(methods)): held} | answers
    splits = [(fold == k) for k in range(fold.max() + 1) if network.indicator[fold != k].any()]
    parts = [
        pd.DataFrame(
            {"method": name, "split": k, **score(SimpleNamespace(predict=given.copy), network, np.flatnonzero(hidden))}
            for k, hidden in enumerate(splits)
        )
        for name, given in answers.items()
    ]
    if others := {name: method for name, method in methods.items() if name not in answers}:
        parts.append(compare(others, network, cv=[((fold >= 0) & ~hidden, hidden) for hidden in splits], **options))
    results, order = pd.concat(parts), list(methods | answers)
    results = results.sort_values("method", key=lambda names: names.map(order.index), kind="stable", ignore_index=True)
    sizes = np.array([hidden.sum() for hidden in splits])
    results["labelled"] = round(1 - sizes.mean() / len(Y), 2)
    return results.assign(scored=sizes[results.split])


def _as_prediction(chosen: np.ndarray, network: Network) -> pd.Series | pd.DataFrame:
    if network.multilabel:
        return pd.DataFrame(chosen, network.nodes, network.classes)
    return pd.Series(network.classes.take(chosen.argmax(axis=1)), network.nodes)


def chance_agreement(network: Network) -> float:
    """How often two labelled nodes picked at random have a label in common, from up to 2,000 of them."""
    known = np.random.default_rng(0).permutation(np.flatnonzero(network.known))[:2000]
    Y = network.indicator[known].astype(np.float32)
    return float((Y @ Y.T > 0)[~np.eye(len(Y), dtype=bool)].mean()) if len(Y) > 1 else 1.0


def metric_of(results: pd.DataFrame) -> tuple[str, str]:
    """The column that methods are judged by, and its name in prose."""
    return ("accuracy", "accuracy") if "accuracy" in results else ("micro_f1", "Micro-F1")


def mean_scores(results: pd.DataFrame, column: str) -> pd.Series:
    """Each method's mean over the folds, in which every scored node counts alike."""
    weights = results.get("scored", pd.Series(1, results.index))
    totals, sizes = (
        values.groupby(results.method, sort=False).sum() for values in (results[column] * weights, weights)
    )
    return totals / sizes


def score_table(results: pd.DataFrame | None, network: Network) -> pd.DataFrame:
    """Each method's mean and spread over the folds, its lead over Prior, and whether that is clear."""
    if results is None:
        return pd.DataFrame()
    table = summarize(results, baseline=BASELINE).droplevel("labelled")
    column, metric = metric_of(results)
    means, clear = mean_scores(results, column), table.low > 0
    if not network.multilabel:
        # Counting right answers tells more than a few folds do. The level is strict, since held-out answers are not
        # independent, and is shared among the methods.
        n, largest = int(network.known.sum()), network.indicator.sum(axis=0).max()
        clear = bdtrc((means * n).round() - 1, n, largest / n) < 0.005 / max(len(table) - 1, 1)
    columns = {
        metric: means,
        "sd": table.sd,
        "Macro-F1": mean_scores(results, "macro_f1"),
        "lead over Prior": means - means[BASELINE],
        "lead is clear": clear,
    }
    return pd.DataFrame(columns, table.index)


def better_method(results: pd.DataFrame | None, network: Network) -> str:
    """A sentence that names a method that does clearly better than the first, or nothing."""
    if results is None:
        return ""
    table = score_table(results, network)
    method, scores, clear = table.index[0], table.iloc[:, 0], table["lead is clear"]
    ahead = summarize(results, baseline=method).droplevel("labelled").low > 0
    rivals = scores[clear & (ahead | ~clear[method]) & (scores - scores[method] >= LEAST_GAIN)]
    if rivals.empty:
        return ""
    return (
        f"{rivals.idxmax()} does better on the known nodes, {rivals.max():.0%} against {scores[method]:.0%}: "
        "try it as the method."
    )


def verdict(results: pd.DataFrame | None, network: Network) -> str:
    """What the comparison says of the first method. `Findings.verdict` speaks of the unknown nodes."""
    if results is None:
        return "The known labels are too few, or all the same, so there is nothing to compare methods on."
    table, metric, n_known = score_table(results, network), metric_of(results)[1], int(network.known.sum())
    method, scores, clear = table.index[0], table[metric], table["lead is clear"]
    baseline = "the commonest labels" if network.multilabel else "the majority class"
    sentences = [
        "" if clear.any() else f"Nothing beats {baseline} by more than chance at naming a node's label.",
        f"On known labels hidden from it, {method}'s {metric} is {scores[method]:.0%}; "
        f"always answering {baseline} gives {scores[BASELINE]:.0%}.",
        "That is no clear lead." if clear.any() and not clear[method] else "",
        better_method(results, network),
        f"With only {n_known} known labels, every score is rough." if n_known < FEW_LABELS else "",
    ]
    return " ".join(filter(None, sentences))
