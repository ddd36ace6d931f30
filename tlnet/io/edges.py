"""From a table of edges, or a matrix written as a table, to ids and an adjacency."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.io.edge_header import WEIGHT, find_ends
from tlnet.io.ids import check_ids, originals
from tlnet.io.numbers import is_missing, mostly_numbers, read_numbers
from tlnet.io.table import Table, counts_rows
from tlnet.matrices import adjacency_from_edges


@dataclass
class Links:
    """A network before it meets its node table. `ids` are text; `values` gives back ids that were not."""

    name: str
    ids: pd.Index
    adjacency: sparse.csr_array
    notes: list[str] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    attributes: Table | None = None  # a graph file brings its own node table


def read_edges(table: Table, ends: Any, weight: Any, decimal: str | None) -> Links:
    """One edge a row of a table whose header is settled."""
    table.refuse_spill()
    columns = find_ends(table, ends)
    _skip_commented(table, *columns)
    for column in columns:
        table.refuse(table.cells[column] == "", column, "an end of this edge is missing. Fill it in or delete the row")
    first, second = (table.cells[column] for column in columns)
    if "." in first.iloc[0] + second.iloc[0] and _whole_numbers(first) and _whole_numbers(second):
        table.note("ids written as floats, such as 1.0, read as whole numbers")
        first, second = (_without_fraction(cells) for cells in (first, second))
    codes, ids = pd.factorize(pd.concat([first, second], ignore_index=True))
    check_ids(table, columns, ids)
    others = [column for column in table.columns if column not in columns]
    chosen = _weight_column(table, others, weight)
    weights = None if chosen is None else _weights(table, chosen, decimal)
    if unused := [column for column in others if column != chosen]:
        table.note(f"columns not used: {table.titles(unused)}")
    adjacency, notes = adjacency_from_edges(codes[: len(first)], codes[len(first) :], len(ids), weights)
    return Links(table.name, ids, adjacency, table.notes + notes, originals(table, columns))


def read_square(table: Table, weight: Any, decimal: str | None) -> Links | None:
    """The adjacency matrix that a table spells out, with or without ids along its sides, if it is one."""
    n_rows, n_columns = table.cells.shape
    if n_columns < 3 or n_rows not in (n_columns, n_columns - 1):
        return None
    cells = table.cells
    top, body = (table.names, cells) if table.names else (cells.iloc[0].tolist(), cells.iloc[1:])
    if n_rows == n_columns and not any(table.names or []) and mostly_numbers(cells[0].head(1)):
        # A few edges with a weight and a time are a square of numbers too, but not a symmetric one.
        grid = cells.to_numpy()
        if n_rows < 6 and (grid != grid.T).any() and not cells.isin(["0", "1"]).all(axis=None):
            return None
        body, ids, columns = cells, pd.RangeIndex(n_rows).astype("str"), list(cells)
    elif len(body) == n_columns - 1 and sorted(top[1:]) == sorted(body[0]) and body[0].is_unique:
        ids, columns = pd.Index(body[0]), [top.index(name, 1) for name in body[0]]
    else:
        return None
    if not all(mostly_numbers(body[column].replace("", "0")) for column in columns):
        return None
    table.cells = body.replace("", "0")
    table.note("read as an adjacency matrix")
    matrix = np.column_stack([_weights(table, column, decimal) for column in columns])
    adjacency = sparse.csr_array(matrix != 0 if weight is False else matrix)
    numbers = {} if table.frame is None else dict(zip(ids, range(n_rows), strict=False))
    return Links(table.name, ids, adjacency, table.notes, numbers if 0 in columns else originals(table, [0]))


def _whole_numbers(cells: pd.Series) -> bool:
    """Whether a column is all 7, all 7.0 (pandas, after a gap) or all 7.000000000000000000e+00 (NumPy)."""
    forms = (r"\d+", r"(0|[1-9]\d{0,14})\.0", r"\d\.\d{12}0{6}e\+0\d")
    return any(cells.str.fullmatch(form).all() for form in forms)


def _without_fraction(cells: pd.Series) -> pd.Series:
    return cells.astype(float).astype(int).astype("str") if "." in cells.iloc[0] else cells


def _skip_commented(table: Table, first: int, second: int) -> None:
    """The row #a,b is an edge put out of use if a is a node and no edge ends in an id like #a."""
    starts, ends = table.cells[first], table.cells[second]
    marked = starts.str.startswith("#")
    if first == 0 and table.separator and marked.any() and not ends.str.startswith("#").any():
        bare = starts[marked].str[1:]
        if marked.mean() < 0.5 and (bare.isin(starts) | bare.isin(ends)).all():
            table.note(f"edges behind a # skipped: {marked.sum():,}")
            table.keep(~marked)


def _weight_column(table: Table, others: list[int], weight: Any) -> int | None:
    """The column the user names; else one called weight or the like; else the unnamed column of numbers."""
    if weight is False:
        return None
    if weight not in (None, True):
        column = table.column(weight, "weight")
        return column if column in others else table.fail("an end is not a weight. Name another", column=column)
    called = [c for pattern in ("weight", WEIGHT) for c in table.called(pattern) if c in others]
    if called:
        return called[0] if (table.cells[called[0]] != "").any() else None
    candidates = [
        column
        for column in others
        if (weight or not re.search(r"\D", "".join(table.names or [])))  # pandas calls columns 0, 1, 2
        and mostly_numbers(table.cells[column])
        and not (column == 0 and counts_rows(table.cells[0]))
        # Seconds or milliseconds since 1970, or a date such as 20240131.
        and not _all_match(table, column, r"([6-9]\d{8}|1\d{9})(\d{3}|\.\d+)?|(19|20)\d\d[01]\d[0-3]\d")
    ]
    if len(candidates) > 1 or (candidates and not weight and _all_match(table, candidates[0], r"(19|20)\d\d")):
        table.fail(
            f"{table.titles(candidates)} may hold weights, times or something else. Say weight="
            f"{candidates[0] + 1} for the column of weights, or weight=False if there is none"
        )
    if weight and not candidates:
        table.fail("no column holds weights. Leave out weight")
    if candidates:
        table.note(f"weights taken from {table.title(candidates[0])}")
    return candidates[0] if candidates else None


def _all_match(table: Table, column: int, pattern: str) -> bool:
    cells = table.cells[column]
    return bool(re.fullmatch(pattern, cells.iloc[0]) and cells.str.fullmatch(pattern).all())


def _weights(table: Table, column: int, decimal: str | None) -> np.ndarray:
    weights = read_numbers(table, column, decimal)
    mend = "or pass weight=False to ignore all weights"
    if weights.isna().any():
        table.refuse(is_missing(table.cells[column]), column, f"the weight is missing. Fill it in, {mend}")
        table.refuse(weights.isna(), column, f"the weight {{}} is not a finite number. Correct it, {mend}")
    table.refuse(weights < 0, column, f"the weight {{}} is negative. Drop or rescale such edges, {mend}")
    return weights.to_numpy()
