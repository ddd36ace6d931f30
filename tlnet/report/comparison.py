"""Which methods apply to a network, how they fare on its known labels, and what that means in words."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

import tlnet
from tlnet.evaluation import NetworkCV, compare, summarize
from tlnet.network import Network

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


def methods_for(network: Network, source: Network | None = None, method: str = "AutoClassifier") -> dict[str, Any]:
    """The methods worth comparing on this network, as `compare` takes them. `method` comes first."""
    chosen = next((name for name in METHODS if name.lower() == method.lower()), None)
    if chosen is None:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")
    if not network.indicator.any():
        raise ValueError("The network has no known labels. Give a node table as nodes, and its column as label.")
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


def cross_validate(methods: dict[str, Any], network: Network, n_splits: int = 5, **options: Any) -> pd.DataFrame | None:
    """Hide each fold of the known labels in turn and score every method on it. None if there is one label."""
    if (n_known := int(network.indicator.any(axis=1).sum())) < 2:
        return None
    return compare(methods, network, cv=NetworkCV(None, n_splits=min(n_splits, n_known)), **options)


def chance_agreement(network: Network) -> float:
    """How often two labelled nodes picked at random have a label in common, from up to 2,000 of them."""
    known = np.random.default_rng(0).permutation(np.flatnonzero(network.known))[:2000]
    Y = network.indicator[known].astype(np.float32)
    return float((Y @ Y.T > 0)[~np.eye(len(Y), dtype=bool)].mean()) if len(Y) > 1 else 1.0


def metric_of(results: pd.DataFrame) -> tuple[str, str]:
    """The column that methods are judged by, and its name in prose."""
    return ("accuracy", "accuracy") if "accuracy" in results else ("micro_f1", "Micro-F1")


def score_table(results: pd.DataFrame | None, network: Network) -> pd.DataFrame:
    """Each method's mean and spread over the folds, its lead over Prior, and whether that is clear."""
    if results is None:
        return pd.DataFrame()
    table = summarize(results, baseline=BASELINE).droplevel("labelled")
    clear = table.low > 0
    if not network.multilabel:
        # Hiding a fold makes its own classes rarer among the rest, so Prior scores below chance on even
        # classes. A method must also beat the largest class's true share, allowing for several tries.
        n, largest = int(network.known.sum()), network.indicator.sum(axis=0).max()
        clear &= bdtrc((table["mean"] * n).round() - 1, n, largest / n) < 0.05 / max(len(table) - 1, 1)
    columns = {
        metric_of(results)[1]: table["mean"],
        "sd": table.sd,
        "Macro-F1": results.groupby("method").macro_f1.mean(),
        "lead over Prior": table.difference,
        "lead is clear": clear,
    }
    return pd.DataFrame(columns, table.index).round(3)


def verdict(results: pd.DataFrame | None, network: Network) -> str:
    """How far to trust the first method's predictions, in a few sentences."""
    n_known = int(network.known.sum())
    if results is None:
        return "One known label is too few to test a method on. Label more before you trust the predictions."
    table, metric = score_table(results, network), metric_of(results)[1]
    method, scores, clear = table.index[0], table[metric], table["lead is clear"]
    baseline = "the commonest labels" if network.multilabel else "the majority class"
    sentences = [
        f"On known labels hidden from it, {method} has a mean {metric} of {scores[method]:.0%}; "
        f"always answering {baseline} has {scores[BASELINE]:.0%}."
    ]
    if not clear.any():
        sentences.insert(0, "Nothing beats the majority class by more than chance: do not rely on these predictions.")
    else:
        best = scores[clear].idxmax()
        if not clear[method]:
            sentences.append(f"That lead may be chance. {best}'s {scores[best]:.0%} is not: try it as the method.")
        elif summarize(results, baseline=method).droplevel("labelled").low[best] > 0:
            sentences.append(f"{best} does better still, at {scores[best]:.0%}: try it as the method.")
    if network.indicator.any(axis=0).sum() == 1:
        sentences.append("All known nodes have the same label, so no other can be predicted.")
    if n_known < FEW_LABELS:
        sentences.append(f"With only {n_known} known labels, every score is rough.")
    return " ".join(sentences)
