"""Every accepted form of labels, turned into one: a nodes × classes indicator and a mask of known nodes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.matrices import by_node

# The classifiers hold several arrays of floats of this size, and must do so in 8 GB.
MAX_CELLS = 100_000_000
MINUS_ONE = [-1, "-1", "-1.0", "−1"]
COLLECTIONS = (set, frozenset, list, tuple, np.ndarray)


@dataclass(frozen=True)
class Labels:
    """`indicator[i, c]` says that node i is known to have class c; rows of unknown nodes are all False."""

    indicator: np.ndarray
    known: np.ndarray
    classes: pd.Index
    multilabel: bool

    def __post_init__(self) -> None:
        self.indicator.flags.writeable = self.known.flags.writeable = False

    def keep(self, mask: np.ndarray) -> "Labels":
        return Labels(self.indicator & mask[:, None], self.known & mask, self.classes, self.multilabel)


def as_index(values: Iterable[Any]) -> pd.Index:
    """An index in which a tuple is one id, not a row of levels."""
    if not isinstance(values, pd.Series | np.ndarray | pd.Index | range) or isinstance(values, pd.MultiIndex):
        values = list(values)
    return pd.Index(values, tupleize_cols=False)


def parse_labels(labels: Any, nodes: pd.Index, known: np.ndarray | None, classes: Any, minus_one: str | None) -> Labels:
    """Read one label a node, a set a node, or a 0/1 matrix; see `Network` for the arguments."""
    if minus_one not in (None, "unknown", "class"):
        raise ValueError(f'minus_one must be "unknown" or "class", not {minus_one!r}.')
    if labels is None:
        labels = np.full(len(nodes), np.nan)
    if isinstance(labels, Mapping):
        labels = pd.Series(list(labels.values()), index=as_index(labels), dtype=object)
    if isinstance(labels, pd.Series | pd.DataFrame):
        labels = by_node(labels, nodes, "labels")
    elif sparse.issparse(labels):
        _check_cells(*labels.shape)
        labels = labels.toarray()
    elif not isinstance(labels, np.ndarray):
        labels = list(labels)
        labels = np.array(labels) if _is_matrix(labels) else pd.Series(labels, dtype=object)
    if len(labels) != len(nodes):
        raise ValueError(f"There are {len(labels):,} labels for {len(nodes):,} nodes; use None where unknown.")
    if labels.ndim == 2:
        return _from_matrix(pd.DataFrame(labels), known, classes)
    return _from_values(pd.Series(labels).reset_index(drop=True), known, classes, minus_one)


def _is_matrix(rows: list[Any]) -> bool:
    """Equally long lists of zeros and ones are a matrix; any other lists are sets of labels."""
    return all(isinstance(row, list | np.ndarray) and len(row) == len(rows[0]) > 1 for row in rows) and all(
        value in (0, 1) for row in rows for value in row
    )


def too_varied(n_classes: int, n_labels: int) -> bool:
    """Whether hundreds of labels mostly occur once, as names, free text and measurements do."""
    return n_classes > max(200, n_labels / 2)


def _check_cells(n_nodes: int, n_classes: int) -> None:
    if n_nodes * n_classes > MAX_CELLS:
        raise ValueError(
            f"{n_nodes:,} nodes × {n_classes:,} classes is past tlnet's limit of {MAX_CELLS:,}. "
            "Check that the labels are classes, not ids or measurements."
        )


def _from_matrix(table: pd.DataFrame, known: np.ndarray | None, classes: Any) -> Labels:
    names = as_index(table.columns if classes is None else classes)
    if len(names) != table.shape[1] or names.has_duplicates:
        raise ValueError(f"The label matrix has {table.shape[1]} columns and needs as many distinct classes.")
    if not ((table == 0) | (table == 1) | table.isna()).all(axis=None):
        raise ValueError("A label matrix holds only 0 and 1. For one label a node, pass a single column.")
    indicator = np.ascontiguousarray((table == 1).to_numpy(dtype=bool, na_value=False))
    mask = np.asarray(indicator.any(axis=1) if known is None else known)
    return Labels(indicator & mask[:, None], mask, names, multilabel=True)


def _from_values(values: pd.Series, known: np.ndarray | None, classes: Any, minus_one: str | None) -> Labels:
    n = len(values)
    if classes is None and isinstance(values.dtype, pd.CategoricalDtype):
        classes = values.cat.categories
    multilabel = values.dtype == object and any(isinstance(value, COLLECTIONS) for value in values)
    empty_sets = np.zeros(n, dtype=bool)
    if multilabel:
        empty_sets[:] = [isinstance(value, COLLECTIONS) and len(value) == 0 for value in values]
        values = values.map(lambda value: list(value) if isinstance(value, COLLECTIONS) else value).explode()
    values = values.dropna()
    if known is not None:
        values = values[known[values.index]]
    if minus_one == "unknown":
        values = values[~values.isin(MINUS_ONE)]
        classes = None if classes is None else [name for name in classes if name not in MINUS_ONE]
    names = _sorted_classes(values, minus_one) if classes is None else as_index(classes)
    _check_cells(n, len(names))
    codes = names.astype(object).get_indexer(values.astype(object))
    if (codes < 0).any():
        raise ValueError(f"The label {values[codes < 0].iloc[0]!r} is not among the classes {names.tolist()}.")
    indicator = np.zeros((n, len(names)), dtype=bool)
    indicator[values.index.to_numpy(dtype=int), codes] = True
    # An empty set means "has no label" only where `known` says so, like a row of zeros.
    has_none = empty_sets & (False if known is None else known)
    return Labels(indicator, indicator.any(axis=1) | has_none, names, multilabel)


def _sorted_classes(values: pd.Series, minus_one: str | None) -> pd.Index:
    names = values.drop_duplicates().tolist()
    if all(isinstance(name, Real) and not isinstance(name, bool) and name % 1 == 0 for name in names):
        # A NaN for "unknown" turns a column of integers into floats.
        names = [int(name) for name in names]
    if too_varied(len(names), len(values)):
        raise ValueError(
            f"{len(values):,} labels have {len(names):,} different values, so they look like names, free text or "
            "measurements. Group them into classes, or list the classes in classes= if that is what they are."
        )
    if minus_one is None and any(name in MINUS_ONE for name in names):
        raise ValueError(
            "The labels include -1, which scikit-learn uses for an unknown label but may be a class. "
            'Say which: minus_one="unknown" or minus_one="class".'
        )
    return as_index(sorted(names, key=lambda name: (0, name) if isinstance(name, Real) else (1, str(name))))
