"""A table with a row for each node: its header, its id column and its label columns."""

import re
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd

from tlnet.io.ids import positions
from tlnet.io.numbers import PLAIN
from tlnet.io.table import Table, key

ID = r"(node|vertex)?(id|name)|node|vertex"
LABEL = r"labels?|class(es)?"


def is_node_header(row: list[str], wanted: list[Any]) -> bool:
    """Whether a row names a column that the user asked for or, if none was, has a usual name."""
    names = [part for name in wanted for part in [name, *re.split("[,:]", str(name))]]
    patterns = {key(name).replace("[", "[[]") for name in names} - {"*", ""}
    patterns = {pattern for pattern in patterns if not re.fullmatch(r"(column)?\d+", pattern)}
    cells = [key(cell) for cell in row if cell]
    if not patterns:
        return any(re.fullmatch(f"{ID}|{LABEL}", cell) for cell in cells)
    return any(fnmatchcase(cell, pattern) for cell in cells for pattern in patterns)


def settle_node_header(table: Table, wanted: list[Any], linked: pd.Index) -> None:
    """The header is the best candidate above the first row that names a node of the network."""
    if table.names is not None:
        return
    rows = table.top()
    data = next((n for n, row in rows.items() if _is_node(row, linked) and not is_node_header(row, wanted)), None)
    above = {n: row for n, row in rows.items() if data is None or n < data}
    sizes = {n: sum(map(bool, row)) for n, row in rows.items()}
    usual = pd.Series(sizes).mode().max()
    if named := [n for n, row in above.items() if is_node_header(row, wanted)]:
        # In spaced text a title may hold the name too; the header is as long as the rows.
        fits = [n for n in named if sizes[n] == usual and table.separator == " "]
        return table.start_at(max(fits or named, key=sizes.__getitem__), header=True)
    start = next((n for n in above if sizes[n] >= max(usual, 2) or not rows[n][0]), data or next(iter(rows)))
    below = table.cells.loc[start + 1 :]
    recurs = any((below[column] == text).any() for column, text in enumerate(rows[start][:50]) if text)
    is_data = start == data or recurs or re.fullmatch(PLAIN, rows[start][0])
    return table.start_at(start, header=not rows[start][0] or not is_data)


def _is_node(row: list[str], linked: pd.Index) -> bool:
    return bool((linked == row[0]).any())


def id_column(table: Table, node_id: Any, taken: list[int], linked: pd.Index) -> int:
    """The column that the user names; else the first, unless it is an index or plainly holds no ids."""
    if node_id is not None:
        return table.column(node_id, "node_id")
    first, *others = table.columns

    def matches(column: int) -> int:
        return int((positions(table.cells[column].unique(), linked) >= 0).sum())

    own, called = matches(first), table.called(ID)
    is_index = any(table.names or []) and first in table.called(r"|index|row|no|#")
    if not is_index and first not in taken and own > table.cells[first].nunique() * (0 if first in called else 0.99):
        return first
    rivals = {column: matches(column) for column in others[:20] + called if column not in (first, *taken)}
    best = max(rivals, key=lambda column: (column in called and rivals[column] > 0, rivals[column]), default=None)
    if best is None or not rivals[best]:
        return first
    if is_index and (best in called or rivals[best] >= own):
        return best
    if rivals[best] > own and (best in called or first in taken or own == 0 < rivals[best] - len(table.cells) / 2):
        table.note(f"ids taken from {table.title(best)!r}, which matches the edges")
        return best
    if rivals[best] > own > 0:
        table.fail(
            f"{table.title(best)!r} matches more ids of the edges than {table.title(first)!r} does. "
            "Say which holds the ids with node_id"
        )
    return first


def usual_label(table: Table, taken: list[int]) -> list[int]:
    """With no label named: a column called label or class, or the only one left, if its values repeat."""
    left = [column for column in table.columns if column not in taken and column < (table.spill or 1e9)]
    left = [column for column in left if table.heading(column) or not any(table.names or [])]
    for columns in ([c for c in left if c in table.called(LABEL)], left if len(left) == 1 else []):
        for column in columns:
            values = table.cells[column][table.cells[column] != ""]
            # Gephi's "Label" is a name to show, one a node, and no class.
            if len(values) and (values.duplicated().any() or len(values) < min(len(table.cells), 10)):
                table.note(f"labels taken from {table.title(column)!r}")
                return [column]
    if left:
        table.note(f"no labels read; give label one of {table.titles(left)}")
    return []
