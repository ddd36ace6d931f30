"""A `Table` from delimited text, a workbook, a Parquet file or a pandas object."""

import re
from collections.abc import Mapping
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tlnet.io.delimited import IsHeader, split_text
from tlnet.io.files import InputError, check_limit, kind_of, locate, read_bytes, read_text, reading, tidy
from tlnet.io.table import Table, key
from tlnet.labels import COLLECTIONS

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# What the file or the sheet that holds each kind of table is usually called.
USUAL_NAMES = {
    "edges": "(edge|link|tie)s?|edgelist",
    "nodes": "(node|label)s?|vertices|nodelist",
    "features": "(feature|attribute)s",
    "affiliations": "(affiliation|membership)s",
}


def read_table(source: Any, role: str, is_header: IsHeader, encoding: str | None = None) -> Table:
    """`is_header` recognises the expected column names, which helps to choose a separator or a sheet."""
    if not isinstance(source, str | Path):
        return from_frame(_as_frame(source, role), f"the table of {role}")
    path, sheet = locate(source)
    with reading(path):
        if kind_of(path) in WORKBOOKS:
            return _from_workbook(path, sheet, role, is_header)
        if kind_of(path) in (".parquet", ".pq"):
            return _from_parquet(path, role)
        text, notes = read_text(path, encoding)
        cells, separator = split_text(text, path.name, is_header)
    return Table(path.name, cells, separator=separator, notes=notes)


def from_frame(frame: pd.DataFrame, name: str) -> Table:
    """An index that is more than a row count becomes the first column."""
    names = [""] * frame.shape[1] if frame.columns.equals(pd.RangeIndex(frame.shape[1])) else frame.columns
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        levels = [level for level in frame.index.names if level is None or level not in frame.columns]
        index = frame.index.to_frame(index=False).iloc[:, [level in levels for level in frame.index.names]]
        frame = pd.concat([index, frame.reset_index(drop=True)], axis=1)
        names = [*("" if level is None else level for level in levels), *names]
    frame = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
    headings = [re.sub(r"^Unnamed: \d+$", "", as_text(name).strip()) for name in names]
    return Table(name, _texts(frame), headings, frame=frame)


def as_text(value: Any) -> str:
    """A typed cell as a CSV file would hold it, so that 7 and 7.0 in a workbook both match "7"."""
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, COLLECTIONS):
        return repr(sorted(map(as_text, value)) if isinstance(value, set) else [as_text(v) for v in value])
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and value % 1 == 0:
        # Past 2⁵³ a float has lost digits; the exponent keeps it from passing for an exact id.
        return str(int(value)) if abs(float(value)) <= 2**53 else f"{value:.15E}"
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def _texts(frame: pd.DataFrame) -> pd.DataFrame:
    def convert(values: pd.Series) -> pd.Series:
        if values.dtype == object:
            return pd.Series([as_text(value) for value in values], values.index, dtype="str")
        codes, distinct = pd.factorize(values)
        return pd.Series(pd.array([*map(as_text, distinct), ""], dtype="str").take(codes), values.index)

    return pd.DataFrame({number: convert(values) for number, values in frame.items()})


def _as_frame(source: Any, role: str) -> pd.DataFrame:
    if isinstance(source, Mapping):
        source = pd.Series(source, dtype=object)
    if isinstance(source, pd.Series):
        return pd.DataFrame({source.index.name or "id": source.index, source.name or "label": source.array})
    frame = pd.DataFrame(source)
    # The row numbers that filtering leaves behind say nothing about an edge.
    leftover = frame.index.dtype.kind == "i" and frame.index.name is None and not frame.index.equals(frame.columns)
    return frame.reset_index(drop=True) if leftover and role in ("edges", "affiliations") else frame


def _from_parquet(path: Path, role: str) -> Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(BytesIO(read_bytes(path)))
    about = file.metadata
    unpacked = sum(about.row_group(number).total_byte_size for number in range(about.num_row_groups))
    check_limit(path.name, unpacked, about.num_rows * about.num_columns)
    table = from_frame(_as_frame(file.read().to_pandas(integer_object_nulls=True), role), path.name)
    table.frame = None  # ids from files are text, whatever the format
    return table


def _from_workbook(path: Path, sheet: str | None, role: str, is_header: IsHeader) -> Table:
    """The sheet asked for; else the only one; else the one called after its role or with the right header."""
    sheets = pd.read_excel(
        BytesIO(read_bytes(path)),
        sheet_name=None,
        header=None,
        dtype=object,
        na_filter=False,
        engine="calamine",
    )
    sheets = {name: cells for name, cells in sheets.items() if not cells.empty} or sheets
    headed = [
        name
        for name, cells in sheets.items()
        if any(is_header([as_text(value) for value in row]) for row in cells.head(30).to_numpy())
    ]
    called = [name for name in sheets if re.fullmatch(USUAL_NAMES[role], key(name))]
    choices = [list(sheets), [name for name in called if name in headed], headed, called]
    if sheet is not None:
        choices = [[name for name in sheets if key(name) == key(sheet)]]
    chosen = next((names[0] for names in choices if len(names) == 1), None)
    if chosen is None:
        raise InputError(
            f"{path.name} has the sheets {list(sheets)}. Say which holds the {role}, as in "
            f'"{path.name}#{next(iter(sheets))}".'
        )
    # A workbook stores every number as a float, which pandas turns into an integer where it can.
    cells = sheets[chosen].map(lambda value: as_text(float(value) if type(value) is int else value))
    name = path.name if len(sheets) == 1 else f"{path.name}#{chosen}"
    return Table(name, cells.astype("str").set_axis(range(1, len(cells) + 1)))
