"""A `Table` from delimited text, a workbook, Parquet, JSON or an object in memory."""

import json
import math
import re
from collections.abc import Mapping
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from tlnet.io.delimited import read_delimited
from tlnet.io.files import File, InputError, check_limit, open_file, reading, tidy
from tlnet.io.options import Options
from tlnet.io.table import TEXT, TOP, IsHeader, Table, key
from tlnet.labels import COLLECTIONS, as_index

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# What the file or the sheet that holds each kind of table is usually called.
USUAL_NAMES = {
    "edges": "(edge|link|tie)s?|edgelist",
    "nodes": "(node|label)s?|vertices|nodelist",
    "features": "(feature|attribute)s",
    "affiliations": "(affiliation|membership)s",
}


def read_table(source: Any, role: str, is_header: IsHeader, options: Options) -> Table:
    """`is_header` recognises the expected column names, which helps to choose a separator or a sheet."""
    file = open_file(source) if isinstance(source, str | Path) else source
    with reading(file.name if isinstance(file, File) else f"The table of {role}"):
        if not isinstance(file, File):
            table = from_frame(_as_frame(source, role), f"the table of {role}")
        elif file.kind in WORKBOOKS:
            table = _from_workbook(file, role, is_header)
        elif file.kind in (".parquet", ".pq", ".json", ".npy"):
            table = from_frame(_as_frame(_contents(file, options.encoding), role), file.name)
            table.values = None  # ids from files are text, whatever the format
        else:
            table = read_delimited(file.text(options.encoding), file.name, is_header, options.comments)
    table.notes[:0] = file.notes if isinstance(file, File) else []
    table.keep()
    return table


def from_frame(frame: pd.DataFrame, name: str) -> Table:
    """An index that is more than a row count becomes the first column."""
    names = [""] * frame.shape[1] if frame.columns.equals(pd.RangeIndex(frame.shape[1])) else frame.columns
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        levels = [level for level in frame.index.names if level is None or level not in frame.columns]
        index = frame.index.to_frame(index=False).iloc[:, [level in levels for level in frame.index.names]]
        frame = pd.concat([index, frame.reset_index(drop=True)], axis=1)
        names = [*("" if level is None else level for level in levels), *names]
    frame = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
    headings = [re.sub(r"^Unnamed: \d+$", "", as_text(name)) for name in names]
    cells = pd.DataFrame({column: texts(values) for column, values in frame.items()}, frame.index)
    return Table(name, cells, dict(enumerate(headings)), values=frame)


def as_text(value: Any) -> str:
    """A typed cell as a CSV file would hold it, so that 7 and 7.0 in a workbook both match "7"."""
    if isinstance(value, str):
        return tidy(value).strip()
    if isinstance(value, COLLECTIONS):
        return repr(sorted(map(as_text, value)) if isinstance(value, set | frozenset) else list(map(as_text, value)))
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and value % 1 == 0:
        # Spreadsheets keep 15 digits, and floats few more; the exponent keeps a longer one from passing for an id.
        return str(int(value)) if abs(float(value)) < 1e15 else f"{value:.15E}"
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def texts(values: pd.Series | pd.Index) -> Any:
    """`as_text` of each value, as an array."""
    if values.dtype.kind in "iu":
        return pd.array(pa.array(values).cast(pa.large_string()), TEXT)
    if values.dtype == object and pd.api.types.infer_dtype(values) != "string":
        return pd.array([as_text(value) for value in values], TEXT)
    codes, distinct = pd.factorize(values)
    return pd.array([*map(as_text, distinct), ""], TEXT).take(codes)


def _as_frame(source: Any, role: str) -> pd.DataFrame:
    if isinstance(source, Mapping) and role != "edges":
        is_records = all(isinstance(row, Mapping) for row in source.values())
        source = pd.Series(list(source.values()), as_index(source), dtype=object).rename_axis("id")
        source = pd.DataFrame(source.tolist(), source.index) if is_records else source
    if isinstance(source, pd.Series):
        name = source.name or ("feature" if role == "features" else "label")
        return pd.DataFrame({source.index.name or "id": source.index, name: source.array})
    if (isinstance(source, np.ndarray) or sparse.issparse(source)) and role == "features":
        check_limit("The table of features", n_cells=math.prod(source.shape))
        return pd.DataFrame(sparse.coo_array(source).toarray()).rename_axis("node id")
    frame = pd.DataFrame(source)
    # The row numbers that filtering leaves behind say nothing about an edge.
    leftover = frame.index.dtype.kind == "i" and frame.index.name is None and not frame.index.equals(frame.columns)
    return frame.reset_index(drop=True) if leftover and role in ("edges", "affiliations") else frame


def _contents(file: File, encoding: str | None) -> Any:
    from pyarrow.parquet import ParquetFile

    if file.kind in (".json", ".npy"):
        return json.loads(file.text(encoding)) if file.kind == ".json" else np.load(BytesIO(file.data))
    about = (parquet := ParquetFile(BytesIO(file.data))).metadata
    unpacked = sum(about.row_group(number).total_byte_size for number in range(about.num_row_groups))
    check_limit(file.name, unpacked, about.num_rows * about.num_columns)
    return parquet.read().to_pandas(integer_object_nulls=True)


def _from_workbook(file: File, role: str, is_header: IsHeader) -> Table:
    """The sheet asked for; else, of the visible ones, the only one, or the one with the role's name or header."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(BytesIO(file.data))
    listed = {about.name: about.visible for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet}
    open_to_view = [name for name in listed if file.sheet or listed[name] == SheetVisibleEnum.Visible]
    opened = {name: book.get_sheet_by_name(name, load_merged_cells=file.kind != ".ods") for name in open_to_view}
    sheets = {name: sheet for name, sheet in opened.items() if sheet.height}
    headed = [
        name for name in sheets if any(is_header(list(map(as_text, row))) for row in sheets[name].to_python(nrows=TOP))
    ]
    called = [name for name in sheets if re.fullmatch(USUAL_NAMES[role], key(name))]
    choices = [list(sheets), [name for name in called if name in headed], headed, called]
    choices = [[name for name in sheets if key(name) == key(file.sheet)]] if file.sheet else choices
    if (chosen := next((names[0] for names in choices if len(names) == 1), None)) is None:
        mend = f'Say which holds the {role}, as in "{file.name}#{next(iter(sheets or listed))}"'
        raise InputError(f"{file.name} has {f'the sheets {list(sheets)}. {mend}' if sheets else 'no rows in view'}.")
    if others := [name for name in listed if name != chosen and (name in sheets or name not in open_to_view)]:
        file.notes.append(f"{file.name}: {role} read from the sheet {chosen!r}, not from {others}")
    cells = sheets[chosen].to_python(skip_empty_area=False, preserve_errors=True)
    rows = np.array([[as_text(getattr(cell, "value", cell)) for cell in row] for row in cells], dtype=object)
    if file.kind == ".ods" and re.search(rb'rows-spanned="(?!1")', ZipFile(BytesIO(file.data)).read("content.xml")):
        raise InputError(f"{file.name} has merged rows, which tlnet reads only in Excel files. Save it as .xlsx.")
    for (top, left), (bottom, right) in [] if file.kind == ".ods" else sheets[chosen].merged_cell_ranges:
        if top < len(rows) and left < rows.shape[1] and np.count_nonzero(rows[top]) > 1:  # else it is a title
            rows[top : bottom + 1, left : right + 1] = rows[top, left]
    name = file.name if len(listed) == 1 else f"{file.name}#{chosen}"
    return Table(name, pd.DataFrame(rows, range(1, len(rows) + 1), dtype=TEXT))
