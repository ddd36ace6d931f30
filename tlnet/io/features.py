"""The feature columns of a table as one sparse matrix: numbers as they are, and counts of words and categories."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.io.ids import positions
from tlnet.io.numbers import ERRORS, PLAIN, is_missing, mostly_numbers, read_numbers
from tlnet.io.table import TEXT, Table, all_match, as_list, plain_form

KINDS = ("numeric", "categorical", "text", "vector", "set")
MAX_WORDS = 20_000
Block = tuple[sparse.csr_array, list[str]]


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
    truth = ids.map(labels.map(str)).dropna() if labels is not None and chosen else ids.head(0)
    classes, kept = pd.factorize(truth)[0], {}
    for column, (kind, named) in chosen.items():
        if column in barred and named:
            table.fail("the id and the label cannot be features. Take it out of features", column=column)
        if not named and (column in barred or (column == 0 and column in table.called(""))):
            continue
        cells = table.cells[column].loc[truth.index]
        # Among a handful of nodes, the same grouping under other names may be chance.
        if (
            not named
            and classes.any()
            and (pd.factorize(cells)[0] == classes).all()
            and (len(cells) >= 10 or (cells == truth).all())
        ):
            table.note(f"{table.title(column)!r} left out of the features, as a copy of the label")
        else:
            kept[column] = kind
    return kept


def read_features(
    table: Table, columns: dict[int, str | None], ids: pd.Series, nodes: pd.Index, decimal: str | None
) -> Block:
    """The (nodes, features) matrix and the names of its columns."""
    rows, repeats = pd.Series(positions(ids, nodes), ids.index), not ids.is_unique
    named = table.called("(feature|attribute|word|term)(id|name|index)?")
    valued = table.called("value|count|weight")
    if named and set(columns) == {named[0], *valued[:1]} and (valued or repeats):
        return _long(table, rows, named[0], valued[:1], len(nodes), decimal)
    blocks, numeric, gaps = [], {}, 0
    for column, kind in columns.items():
        cells, title = table.cells[column], table.title(column)
        kind = kind or _kind(table, column)
        values = (
            _numbers(table, column, decimal).dropna()
            if kind == "numeric"
            else cells[~cells.str.lower().isin(["", *ERRORS])]
        )
        if values.empty:
            table.fail("there are no values. Take the column out of features", column=column)
        at = rows if len(values) == len(rows) else rows[values.index]
        if repeats:
            first = ~pd.DataFrame({"row": at, "value": values}).duplicated()
            at, values = at[first], values[first]
            mend = "Keep one value or, if each row gives one feature, call the columns node, feature and value"
            table.refuse(at.duplicated(), column, f"{{}} differs from this node's earlier row. {mend}")
        if kind == "numeric":
            filled = np.full(len(nodes), np.median(values) if len(values) < len(nodes) else 0.0)
            filled[at], gaps = values, gaps + len(nodes) - len(values)
            numeric[title] = filled
            continue
        block, parts = READERS[kind](table, column, values)
        table.note(f"{title!r} read as {kind}, {len(parts):,} features")
        table.count(
            f"failed formulas in {title!r} taken as empty", (cells != "").sum() - len(values) if not repeats else 0
        )
        place = sparse.csr_array((np.ones(len(at)), (at, np.arange(len(at)))), (len(nodes), len(at)))
        blocks.append((place @ block, [f"{title}={part}" for part in parts]))
    table.count("missing numbers filled with their column's median", gaps)
    if numeric:
        blocks.insert(0, (sparse.csr_array(np.array(list(numeric.values())).T), list(numeric)))
    return sparse.hstack([block for block, _ in blocks], format="csr"), [name for _, part in blocks for name in part]


def _kind(table: Table, column: int) -> str:
    cells = table.cells[column]
    if mostly_numbers(cells):
        return "categorical" if cells.str.fullmatch(r"0\d+").any() else "numeric"  # 01234 is a code
    filled = cells[cells != ""]
    if len(filled) and (all_match(filled, r"\[(?s:.*)\]") or all_match(filled, rf"{PLAIN}([\s,;|]+{PLAIN})*")):
        lists = [_items(text) for text in filled.head(2000)]
        items, even = {item for row in lists for item in row}, len(set(map(len, lists))) == 1
        if not all(re.fullmatch(f"{PLAIN}|", item) for item in items):
            return "set"
        if not all(item.isdecimal() for item in items) or items <= {"0", "1"}:
            return "vector"
        if even and all(len(set(row)) == len(row) for row in lists):
            mend = f'Write "{table.title(column)}:vector" or "{table.title(column)}:set" in features'
            table.fail(f"each cell may list a node's values, or the numbers of its features. {mend}", column=column)
        return "vector" if even else "set"
    words = filled.head(2000).str.count(r"[\s;|,]+").sum() / max(1, min(len(filled), 2000)) + 1
    return "text" if words >= 6 or (words >= 1.5 and filled.nunique() > min(len(filled) / 2, 200)) else "categorical"


def _numbers(table: Table, column: int, decimal: str | None) -> pd.Series:
    values = read_numbers(table, column, decimal)
    if values.isna().any():
        mend = f'Correct it or empty the cell, or write "{table.title(column)}:categorical" in features'
        table.refuse(values.isna() & ~is_missing(table.cells[column]), column, f"{{}} is not a finite number. {mend}")
    return values


def _items(text: str) -> list[str]:
    """The items of "1,0,1", "[0.5 0.1]" or "['red fox', 'hen']"."""
    quoted = re.findall(r"'([^']*)'|\"([^\"]*)\"", text)
    return [one or other for one, other in quoted] or re.findall(r"[^\s,;|\[\]]+", text)


def _indicators(rows: Any, items: Any, n_rows: int, values: Any = None) -> Block:
    """One column for each distinct item, numbers in their own order, with a 1 or the value where a row has it."""
    codes, distinct = pd.factorize(pd.Series(items, dtype=TEXT))
    names = sorted(distinct, key=lambda name: (len(name) if name.isdecimal() else 99, name))
    where = (rows, positions(distinct, names)[codes])
    matrix = sparse.csr_array((np.ones(len(codes)) if values is None else values, where), (n_rows, len(names)))
    return matrix.sign() if values is None else matrix, names


def _long(table: Table, rows: pd.Series, name: int, value: list[int], n_nodes: int, decimal: str | None) -> Block:
    """Rows of (node, feature, value), or of (node, feature). A feature that a node's rows leave out is zero."""
    values = read_numbers(table, value[0], decimal) if value else pd.Series(1.0, rows.index)
    table.refuse(table.cells[name] == "", name, "the feature is missing. Fill it in or delete the row")
    table.refuse(values.isna(), (value or [name])[0], "{} is not a finite number. Correct it or delete the row")
    entries = pd.DataFrame({"row": rows, "name": table.cells[name], "value": values}).drop_duplicates()
    table.refuse(entries.duplicated(["row", "name"]), name, "this node has another value of {} above. Keep one")
    table.note("read as one value of one feature a row")
    matrix, names = _indicators(entries["row"], entries["name"], n_nodes, entries["value"])
    return matrix, [f"{table.title(name)}={part}" for part in names]


def _categories(table: Table, column: int, cells: pd.Series) -> Block:
    codes, distinct = pd.factorize(cells)
    return _indicators(np.arange(len(cells)), pd.array(list(map(plain_form, distinct)), TEXT).take(codes), len(cells))


def _sets(table: Table, column: int, cells: pd.Series) -> Block:
    lists = [_items(text) for text in cells]
    rows = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    return _indicators(rows, [item for row in lists for item in row], len(lists))


def _vectors(table: Table, column: int, cells: pd.Series) -> Block:
    lines = cells.str.replace(r"[\s,;|\[\]'\"]+", " ", regex=True).str.strip()
    sizes = lines.str.count(r"\S+")
    table.refuse(sizes != sizes.mode()[0], column, f"{{}} does not have {sizes.mode()[0]} numbers, as the others do")
    table.refuse(~lines.str.fullmatch(f"{PLAIN}( {PLAIN})*"), column, "{} holds something other than numbers")
    return sparse.csr_array(np.loadtxt(lines.tolist(), ndmin=2)), list(map(str, range(sizes.iloc[0])))


def _words(table: Table, column: int, cells: pd.Series) -> Block:
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(max_features=MAX_WORDS, token_pattern=r"\w+")
    try:
        return sparse.csr_array(vectorizer.fit_transform(cells.tolist())), vectorizer.get_feature_names_out().tolist()
    except ValueError:
        table.fail(f'there are no words. Write "{table.title(column)}:categorical" in features', column=column)


READERS = {"categorical": _categories, "set": _sets, "vector": _vectors, "text": _words}
