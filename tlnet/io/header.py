"""Where a table proper starts and ends: titles, the header, and a last row of totals."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tlnet.io.ids import positions
from tlnet.io.names import THINGS, is_edge_header, is_node_header
from tlnet.io.numbers import MISSING, mostly_numbers, read_numbers
from tlnet.io.table import IsHeader, Table, counts_rows, key


def settle_edge_header(table: Table, wanted: list[Any], header: bool | None, listed: pd.Series) -> None:
    """A row is an edge if one of its ids appears again, here or among the `listed` ids, or looks like the others."""
    rows, ends = table.top(), [table.cells[column] for column in table.columns[:2]]

    def recurs(number: int) -> bool:
        others = [listed, *(cells[~_same_as(table, number)] for cells in ends)]
        return any((cells == text).any() for text in rows[number][:2] if text for cells in others)

    def is_edge(number: int) -> bool:
        return _look_alike(rows[number][:2], [cells.loc[number + 1 :] for cells in ends]) or recurs(number)

    named = None if header is False else _named_row(table, partial(is_edge_header, wanted=wanted), rows)
    # Nodes may be called source, or node1.
    if named and ((named == min(rows) and not re.search(r"\d", "".join(rows[named][:2]))) or not is_edge(named)):
        for number in (n for n in rows if n < named and all(rows[n][:2]) and table.separator != " " and recurs(n)):
            table.fail(f"this may be an edge, but stands above the header in row {named}. Move or delete it", number)
        return _start_at(table, named, True, listed)
    start = _first_full_row(table, recurs)
    if header is None:
        if _states_the_size(table, start):
            table.fail("this may be an edge, or the numbers of nodes and edges. Say header=False or header=True", start)
        corner = not rows[start][0] and all(rows[start][1:3])  # the heading of an index column is empty
        header = corner or (not is_edge(start) and _is_unlike_the_edges(table, start, listed))
    if header:
        table.note(f"row {start} taken as the header: {', '.join(filter(None, rows[start][:4]))}")
    return _start_at(table, start, header, listed)


def _states_the_size(table: Table, number: int) -> bool:
    row, below = table.cells.loc[number].tolist(), table.cells.loc[number + 1 :].iloc[:, :2]
    return str(len(below)) in row[1:3] and len(below) > 2 and row[0] == str(len(pd.unique(below.to_numpy().ravel())))


def _is_unlike_the_edges(table: Table, number: int, listed: pd.Series) -> bool:
    """Whether a row of new words is a header. The user is asked unless it is plainly one thing or the other."""
    row, below = table.cells.loc[number].tolist()[:50], table.cells.loc[number + 1 :].head(1000)
    if below.empty or len(row) < 2:
        return False
    ids = pd.concat([below.iloc[:, 0], below.iloc[:, 1]])
    over_numbers = any(
        text.lower() not in MISSING and not re.search(r"\d", text) and below[column].str.contains(r"\d").all()
        for column, text in zip(table.columns, row, strict=False)
    )
    if over_numbers or row[:2] == ["0", "1"] or mostly_numbers(ids) or (positions(ids, listed) >= 0).mean() > 0.95:
        return True
    if {len(row[0])} == {len(row[1])} == set(ids.str.len()):
        return False
    if not all(re.fullmatch(THINGS, key(text)) for text in row[:2]):
        doubt = f"{row[0]!r} and {row[1]!r} appear nowhere else, so they may be column names or an edge"
        table.fail(f"{doubt}. Say which: header=True or header=False", number, show=True)
    return True


def settle_node_header(table: Table, wanted: list[Any], linked: pd.Index) -> None:
    """The header stands above the first row that names a node of the network."""
    if table.names is not None:
        return
    rows, is_header = table.top(), partial(is_node_header, wanted=wanted)
    data = next((n for n, row in rows.items() if (linked == row[0]).any() and not is_header(row)), np.inf)
    named = _named_row(table, is_header, {n: row for n, row in rows.items() if n < data})
    start = named or _first_full_row(table, lambda number: number == data)
    below = table.cells.loc[start + 1 :]
    recurs = any((below[c] == text).any() for c, text in zip(table.columns[:50], rows[start], strict=False) if text)
    is_data = start == data or recurs or _look_alike(rows[start][:1], [below.iloc[:, 0]]) or len(table.columns) == 1
    header = bool(named or not rows[start][0] or not is_data)
    if header and not named:
        table.note(f"row {start} taken as the header: {', '.join(filter(None, rows[start][:4]))}")
    _start_at(table, start, header, linked)


def _look_alike(texts: list[str], columns: list[pd.Series]) -> bool:
    """Whether a text differs only in its digits from one of the columns' first cells."""
    shapes = {re.sub(r"\d+", "0", cell) for cells in columns for cell in cells.head(1000).tolist()}
    return any(re.sub(r"\d+", "0", text) in shapes for text in texts if text)


def _sizes(table: Table) -> pd.Series:
    return pd.Series({number: sum(map(bool, row)) for number, row in table.top().items()})


def _named_row(table: Table, is_header: IsHeader, rows: dict[int, list[str]]) -> int | None:
    """Of the rows with an expected name, the one with the most names, or else one that follows a gap."""
    sizes = _sizes(table)
    # In spaced text, "links from spring to summer" names two ends, but is longer than any row.
    longest = sizes.iloc[len(sizes) // 2 :].max() if table.separator == " " else np.inf
    named = [number for number, row in rows.items() if sizes[number] <= longest and is_header(row)]
    return max(named, key=lambda n: (len(set(rows[n]) - {""}), n > min(rows) and n - 1 not in rows), default=None)


def _first_full_row(table: Table, is_data: Callable[[int], bool]) -> int:
    """The first row that is no title. A title is one cell, or is unlike the rows in length and stands apart."""
    sizes = _sizes(table)
    usual, width = sizes.mode().max(), table.lengths.get(sizes.index[-1], 0)
    for number, size in sizes.items():
        near = size > 1 and number + 1 in sizes.index and table.lengths.get(number, 0) >= width - 1
        if size == usual or (near and (size < usual or table.separator != " ")) or is_data(number):
            break
    return number


def _same_as(table: Table, number: int) -> np.ndarray:
    """Which rows start like this one, as the headers of files joined end to end do."""
    same = np.ones(len(table.cells), dtype=bool)
    for column in table.columns[:3]:
        if same.sum() > 1:
            same &= (table.cells[column] == table.cells.at[number, column]).to_numpy(bool)
    return same


def _start_at(table: Table, row: int, header: bool, ids: Any) -> None:
    """Drop what stands above this row, and take the row as the names if it is the header."""
    if above := [" ".join(filter(None, cells))[:40] for number, cells in table.top().items() if number < row]:
        table.note(f"rows above the table skipped: {above}")
    table.cells, names = table.cells.loc[row:], {}
    if header:
        names, again = table.cells.loc[row].to_dict(), _same_as(table, row)[1:]
        table.count("repeats of the header skipped", again.sum())
        table.cells = table.cells.iloc[1:]
        table.keep(~again)
        table.spill = [column for column in table.columns if column >= table.lengths.get(row, np.inf)]
        if len(table.spill) == 1 and counts_rows(table.cells.iloc[:, 0]) and table.cells[table.spill[0]].ne("").all():
            # R's write.table gives its row numbers no heading.
            names, table.spill = {column + 1: name for column, name in names.items()}, []
    table.names = {column: re.sub(r"^Unnamed: \d+(\.\d+)?$", "", name) for column, name in names.items()}
    if header or above:
        table.cells = table.cells[[c for c in table.columns if table.heading(c) or table.cells[c].ne("").any()]]
        table.spill = [column for column in table.spill if column in table.cells]
    if header and _ends_in_totals(table, ids):
        table.note(f"a row of totals skipped: row {table.cells.index[-1]}")
        table.keep(table.cells.index != table.cells.index[-1])


def _ends_in_totals(table: Table, ids: Any) -> bool:
    """Whether the last row is called Total, as no node is, and holds nothing but gaps and sums."""
    first, *others = table.cells.iloc[-1]
    if not re.fullmatch(r"(grand )?totals?:?|sum", first, re.I):
        return False
    if (ids == first).any() or (table.cells == first).sum().sum() > 1:
        return False
    filled = [column for column, text in zip(table.columns[1:], others, strict=True) if text]
    if not all(mostly_numbers(table.cells[column].tail(1)) for column in filled):
        return False
    sums = (read_numbers(table, column, ".").to_numpy() for column in filled)
    return "" in others or all(np.isclose(np.nansum(numbers[:-1]), numbers[-1]) for numbers in sums)
