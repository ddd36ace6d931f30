"""Node ids: kept as they are written, and matched between tables."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from tlnet.io.table import Table, plain_form

ROUNDED = r"\d(\.\d+)?E\+(1[1-9]|[2-9]\d)"  # how a spreadsheet writes a long number


def positions(ids: Any, among: Any) -> np.ndarray:
    """Where each id stands `among` the others, or −1. On text, pyarrow does this much faster than pandas."""
    import pyarrow as pa
    from pyarrow.compute import index_in

    ids, among = (pa.array(pd.array(part, dtype="str")) for part in (ids, among))
    return index_in(ids, value_set=among).fill_null(-1).to_numpy()


def check_ids(table: Table, columns: Iterable[int], ids: pd.Index | pd.Series) -> None:
    """Refuse long ids that a spreadsheet has rounded: distinct nodes may have become one."""
    lower = ids.str.lower()
    if not lower.equals(ids) and (twins := len(ids) - lower.nunique()):
        table.note(f"ids kept apart that differ from another only in letter case: {twins:,}")
    if ids.str.contains("E+", regex=False).any():
        for column in columns:
            table.refuse(
                table.cells[column].str.fullmatch(ROUNDED),
                column,
                "the id {} was stored as a number and has lost digits. Store the column as text and enter "
                "the ids again",
            )


def originals(table: Table, columns: Iterable[int]) -> dict[str, Any]:
    """For a table from memory, the id behind each text, so that 7 comes back as 7 and not as "7"."""
    values: dict[str, Any] = {}
    for column in columns if table.frame is not None else ():
        texts = table.cells[column].drop_duplicates()
        if table.frame is not None and table.frame[column].dtype != "str":
            given = table.frame[column].loc[texts.index].tolist()
            given = [int(v) if isinstance(v, float) and v.is_integer() else v for v in given]
            values |= {text: v for text, v in zip(texts.tolist(), given, strict=True) if not isinstance(v, str)}
    return values


def match_ids(table: Table, column: int, linked: pd.Index, where: str, match_case: bool | None) -> pd.Series:
    """A table's ids, spelled as in `linked` where they are plainly the same id written another way."""
    ids = table.cells[column]
    strangers = ids[positions(ids, linked) < 0].drop_duplicates()
    if strangers.empty:
        return ids
    unlisted = linked[positions(linked, ids) < 0]
    ours, theirs = (_by_loose_form(part) for part in (strangers, unlisted))
    twins = {ours[form]: theirs[form] for form in ours if form in theirs}
    by_case = {one: other for one, other in twins.items() if not re.fullmatch(_INTEGER, one)}
    if by_case and match_case is None:
        one, other = next(iter(by_case.items()))
        table.fail(
            f"the id {one!r} is not in {where}, but {other!r} is. Pass match_case=False if such ids are the "
            "same node, or match_case=True if they differ",
            (ids == one).idxmax(),
            column,
        )
    twins = {one: other for one, other in twins.items() if not (match_case and one in by_case)}
    if twins:
        one, other = next(iter(twins.items()))
        table.note(f"ids matched to another spelling in {where}, such as {one!r} to {other!r}: {len(twins):,}")
        ids = ids.map(twins).fillna(ids).astype("str")
    if len(twins) == 0 and len(strangers) == ids.nunique():
        table.fail(
            f"none of the ids, such as {strangers.head(3).tolist()}, is in {where}, which has "
            f"{linked[:3].tolist()}. Check that the files belong together, or give node_id one of "
            f"{table.titles(table.columns)}",
            column=column,
        )
    return ids


_INTEGER = r"0*(\d+)(?:\.0+)?"


def _by_loose_form(ids: Iterable[str]) -> dict[str, str]:
    """Ids by what is left without case, leading zeros and ".0"; two ids of the same form match nothing."""
    forms: dict[str, list[str]] = {}
    for text in ids:
        number = re.fullmatch(_INTEGER, text)
        form = number[1] if number else plain_form(text)
        forms.setdefault(form, []).append(text)
    return {form: texts[0] for form, texts in forms.items() if len(texts) == 1}
