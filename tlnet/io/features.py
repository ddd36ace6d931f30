"""Numeric, categorical and text columns as one sparse matrix, through scikit-learn's transformers."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.io.ids import positions
from tlnet.io.numbers import is_missing, mostly_numbers, read_numbers
from tlnet.io.table import Table, as_list, plain_form

KINDS = ("numeric", "categorical", "text")
MAX_WORDS = 20_000


def feature_columns(table: Table, features: Any) -> dict[int, tuple[str | None, bool]]:
    """Each column meant, with its kind if stated ("zip:categorical") and whether it was named in full."""
    if isinstance(features, Mapping):
        features = [f"{name}:{kind}" for name, kind in features.items()]
    chosen: dict[int, tuple[str | None, bool]] = {}
    for given in as_list(features):
        for part in [given] if table.find(re.sub(":[a-z]+$", "", str(given))) else str(given).split(","):
            name, _, kind = str(part).strip().rpartition(":")
            name, kind = (name, kind) if kind in KINDS and name else (str(part).strip(), "")
            for column, named in table.select([name], "features").items():
                if named or column not in chosen:
                    chosen[column] = (kind or None, named)
    return chosen


def without_leaks(
    table: Table, chosen: dict[int, tuple[str | None, bool]], ids: pd.Series, barred: list[int], labels: Any
) -> dict[int, str | None]:
    """The id and the label are never features; nor is a copy of the label that a pattern happens to match."""
    kept, copies = {}, []
    truth = None if labels is None or not chosen else ids.map(labels.map(str)).dropna()
    for column, (kind, named) in chosen.items():
        if column in barred and named:
            table.fail("the id and the label cannot be features. Take it out of features", column=column)
        if named or not (column in barred or (any(table.names or []) and not table.heading(column))):
            if not named and truth is not None and _same_grouping(table.cells[column].loc[truth.index], truth):
                copies.append(column)
            else:
                kept[column] = kind
    if copies:
        table.note(f"left out of the features as copies of the label: {table.titles(copies)}")
    return kept


def _same_grouping(cells: pd.Series, labels: pd.Series) -> bool:
    """Whether a column is the label under other names. Among a handful of nodes that may be chance."""
    ours, theirs = pd.factorize(cells)[0], pd.factorize(labels)[0]
    return bool((ours == theirs).all() and theirs.any() and (len(cells) >= 10 or (cells == labels).all()))


def read_features(
    table: Table, columns: dict[int, str | None], ids: pd.Series, nodes: pd.Index, decimal: str | None
) -> tuple[sparse.csr_array, list[str]]:
    """The (nodes, features) matrix, with every value in [0, 1], and the names of its columns."""
    blocks, names, numeric = [], [], {}
    rows, repeats = positions(ids, nodes), not ids.is_unique
    for column, kind in columns.items():
        cells, title = table.cells[column], table.title(column)
        kind = kind or _kind(cells)
        values = _numbers(table, column, decimal) if kind == "numeric" else cells.where(cells != "")
        filled = values.notna().to_numpy()
        if repeats:
            pairs = pd.DataFrame({"id": ids, "value": values})[filled].drop_duplicates()
            table.refuse(pairs.id.duplicated(), column, "{} differs from this node's earlier row. Keep one value")
        if not filled.any():
            table.fail("there are no values. Take the column out of features", column=column)
        by_node = np.full(len(nodes), np.nan if kind == "numeric" else "", dtype=float if kind == "numeric" else object)
        by_node[rows[filled]] = values.to_numpy()[filled]
        if kind == "numeric":
            numeric[title] = by_node
            continue
        block, parts = _words(table, column, by_node) if kind == "text" else _categories(by_node)
        table.note(f"{title!r} read as {kind}, {len(parts):,} features")
        blocks.append(block)
        names += [f"{title}={part}" for part in parts]
    if numeric:
        blocks.insert(0, _scaled(table, np.column_stack(list(numeric.values()))))
    return sparse.csr_array(sparse.hstack(blocks)), [*numeric, *names]


def _kind(cells: pd.Series) -> str:
    if mostly_numbers(cells):
        return "categorical" if cells.str.fullmatch(r"0\d+").any() else "numeric"  # 01234 is a code
    filled = cells[cells != ""]
    words = filled.head(2000).str.count(r"[\s;|,]+").mean() + 1
    varied = filled.nunique() > min(len(filled) / 2, 200)
    return "text" if words >= 6 or (words >= 1.5 and varied) else "categorical"


def _numbers(table: Table, column: int, decimal: str | None) -> pd.Series:
    values = read_numbers(table, column, decimal)
    if values.isna().any():
        table.refuse(
            values.isna() & ~is_missing(table.cells[column]),
            column,
            "{} is not a finite number. Correct it or empty the cell, or, if the column holds categories, "
            f'write "{table.title(column)}:categorical" in features',
        )
    return values


def _scaled(table: Table, values: np.ndarray) -> sparse.csr_array:
    """From 0 to 1, so that a column in large units does not drown the others."""
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    table.note(f"numeric features scaled to 0–1: {values.shape[1]:,}")
    if gaps := np.isnan(values).sum():
        table.note(f"missing numbers filled with their column's median: {gaps:,}")
    steps = make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler(clip=True))
    return sparse.csr_array(steps.fit_transform(values))


def _categories(values: np.ndarray) -> tuple[sparse.csr_array, list[str]]:
    """One column a category, whatever its case; an empty cell is in none."""
    from sklearn.preprocessing import OneHotEncoder

    codes, distinct = pd.factorize(values)
    values = np.array([plain_form(text) for text in distinct], dtype=object)[codes]
    categories = sorted(set(values) - {""})
    encoder = OneHotEncoder(categories=[categories], handle_unknown="ignore")
    return sparse.csr_array(encoder.fit_transform(values[:, None])), categories


def _words(table: Table, column: int, values: np.ndarray) -> tuple[sparse.csr_array, list[str]]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(max_features=MAX_WORDS, sublinear_tf=True, token_pattern=r"\w+")
    try:
        return sparse.csr_array(vectorizer.fit_transform(values)), vectorizer.get_feature_names_out().tolist()
    except ValueError:
        table.fail(f'there are no words. Write "{table.title(column)}:categorical" in features', column=column)
