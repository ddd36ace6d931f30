"""Node ids: kept as they are written, and matched between tables."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from tlnet.io.numbers import ERRORS
from tlnet.io.table import TEXT, Table, plain_form

ROUNDED = r"\d([.,]\d+)?E\+(1[1-9]|[2-9]\d)"  # how a spreadsheet writes a long number
INTEGER = r"0*(\d+)(?:\.0+)?"


def positions(ids: Any, among: Any) -> np.ndarray:
    """Where each id stands `among` the others, or −1. On text, pyarrow does this much faster than pandas."""
    ids, among = (pa.array(pd.array(part, TEXT)) for part in (ids, among))
    return compute.index_in(ids, value_set=among).fill_null(-1).to_numpy()


def factorize(cells: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each cell's number among the distinct ones, and those. Small whole numbers need no hashing, which is faster."""
    with suppress(ValueError):
        int(cells.iloc[0])  # pyarrow fails slowly, at every cell
        numbers, n = np.asarray((texts := pa.array(cells)).cast(pa.uint32())), len(cells)
        if numbers.max() < 4 * n and cells[compute.starts_with(texts, "0").to_numpy(False)].eq("0").all():
            first = np.full(numbers.max() + 1, n, dtype=np.int32)
            np.minimum.at(first, numbers, np.arange(n, dtype=np.int32))
            distinct = numbers[np.sort(first[first < n])]
            first[distinct] = np.arange(len(distinct))
            return first[numbers], pd.Index(pd.array(pa.array(distinct).cast(pa.large_string()), TEXT))
    return pd.factorize(cells)


def check_ids(table: Table, columns: Iterable[int], ids: pd.Index) -> None:
    """Refuse gaps, failed formulas and long numbers that a spreadsheet has rounded: each makes many nodes one."""
    lower = ids.str.lower()
    if not lower.equals(ids):
        table.count("ids kept apart that differ from another only in letter case", len(ids) - lower.nunique())
    if lower.isin(["", *ERRORS]).any() or ids.str.contains("E+", regex=False).any():
        for column in columns:
            cells, mend = table.cells[column], "Store the column as text and enter the ids again"
            table.refuse(cells == "", column, "the id is missing. Fill it in or delete the row")
            table.refuse(cells.str.lower().isin(ERRORS), column, "{} is a failed formula and no id. Correct it")
            table.refuse(cells.str.fullmatch(ROUNDED), column, f"the id {{}} has lost digits as a number. {mend}")


def originals(table: Table, columns: Iterable[int]) -> dict[str, Any]:
    """For a table from memory, the id behind each text, so that 7 comes back as 7 and not as "7"."""
    found: dict[str, Any] = {}
    for column in columns:
        if table.values is not None and not pd.api.types.is_string_dtype(table.values[column]):
            cells = table.cells[column].drop_duplicates()
            given = [
                int(v) if isinstance(v, float) and v.is_integer() else v for v in table.values[column][cells.index]
            ]
            found |= {
                text: value for text, value in zip(cells.tolist(), given, strict=True) if not isinstance(value, str)
            }
    return found


def match_ids(table: Table, column: int, linked: pd.Index, where: str, match_case: bool | None) -> pd.Series:
    """A table's ids, spelled as in `linked` where they are plainly the same id written another way."""
    ids = table.cells[column]
    check_ids(table, [column], pd.Index(ids.unique()))
    strangers = ids[positions(ids, linked) < 0].drop_duplicates()
    if strangers.empty:
        return ids
    ours, theirs = (_by_loose_form(part.tolist()) for part in (strangers, linked[positions(linked, ids) < 0]))
    twins = {ours[form]: theirs[form] for form in ours if form in theirs}
    by_case = [one for one in twins if not re.fullmatch(INTEGER, one)]
    if by_case and match_case is None:
        mend = "Pass match_case=False if such ids are the same node, or match_case=True if they differ"
        table.refuse(ids == by_case[0], column, f"the id {{}} is not in {where}, but {twins[by_case[0]]!r} is. {mend}")
    if twins := {one: other for one, other in twins.items() if not match_case or re.fullmatch(INTEGER, one)}:
        one, other = next(iter(twins.items()))
        table.count(f"ids matched to another spelling in {where}, such as {one!r} to {other!r}", len(twins))
        return ids.map(twins).fillna(ids).astype(TEXT)
    if len(strangers) == ids.nunique():
        table.fail(
            f"none of the ids, such as {strangers.head(3).tolist()}, is in {where}, which has {linked[:3].tolist()}. "
            f"Check that the files belong together, or give node_id one of {table.titles(table.columns)}",
            column=column,
        )
    return ids


def _by_loose_form(ids: list[str]) -> dict[str, str]:
    """Ids by what is left without case, leading zeros and ".0"; two ids of the same form match nothing."""
    forms: dict[str, list[str]] = {}
    for text in ids:
        number = re.fullmatch(INTEGER, text)
        forms.setdefault(number[1] if number else plain_form(text), []).append(text)
    return {form: texts[0] for form, texts in forms.items() if len(texts) == 1}


def ids_by_row(table: Table, linked: pd.Index, where: str) -> pd.Series:
    """The ids of a table that has a line for each node, in order, and no column of ids."""
    lines = table.cells.index - table.cells.index[0]
    numbers = pd.to_numeric(linked.astype(object), errors="coerce")
    first, n_lines = int(numbers.min() != 0), lines[-1] + 1
    # Nodes past the last linked one are isolated, unless the first line is a heading or the count starts at 0.
    starts_well = not first and (table.has_header or table.cells.duplicated(keep=False).iloc[0])
    missing = numbers.max() + 1 - first - n_lines
    if not linked.str.fullmatch(r"0|[1-9]\d*").all() or missing > 0 or (missing < 0 and not starts_well):
        table.fail(
            f"its {n_lines:,} lines are not one for each node of {where}, counted from 0 or 1. Add a column of ids"
        )
    table.note(f"read as one line a node, from node {first}")
    return pd.Series((lines + first).astype(str), table.cells.index, dtype=TEXT)
