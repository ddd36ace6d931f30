"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, −3 and 12%."""

import re
import unicodedata
from contextlib import suppress
from math import isnan

import numpy as np
import pandas as pd
import pyarrow as pa

from tlnet.io.table import Table

# What a spreadsheet shows where a formula has failed, and what else stands in place of a value, in lower case.
ERRORS = ["#n/a", "#div/0!", "#ref!", "#value!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!"]
MISSING = ["", "na", "n/a", "n.a.", "nan", "<na>", "null", "\\n", "none", "?", "-", "–", "—", ".", *ERRORS]
PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"  # 1,234 may be a thousand and more, or one and a bit


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(MISSING)


def mostly_numbers(cells: pd.Series) -> bool:
    """Whether a column is meant as numbers, even if a few of its cells are not."""
    filled = cells[cells != ""] if cells.iloc[0] == "" else cells
    sample = [text for text in filled.iloc[:: max(1, len(filled) // 200)].tolist() if text.lower() not in MISSING]
    numbers = {text for text in set(sample) if not all(isnan(_number(text, mark)) for mark in ".,")}
    return sum(text in numbers for text in sample) >= len(sample) / 2 > 0


def read_numbers(table: Table, column: int, decimal: str | None = None) -> pd.Series:
    """A column as floats, NaN where a cell is not a finite number. The column shows its own decimal mark."""
    cells = table.cells[column]
    # Semicolons come with decimal commas, and a workbook's own numbers never end in a zero after the point.
    doubt = table.separator == ";" or (not table.separator and cells.str.fullmatch(r"-?\d+\.\d\d0").any())
    if decimal == "." or (decimal is None and not doubt):
        with suppress(ValueError):
            float(cells.iloc[0])  # pyarrow fails slowly, at every cell
            values = np.asarray(pa.array(cells).cast(pa.float64()))
            return pd.Series(np.where(np.isfinite(values), values, np.nan), cells.index)
    codes, distinct = pd.factorize(cells)
    point, comma = (np.array([_number(text, mark) for text in distinct.tolist()]) for mark in ".,")
    if decimal is None:
        shows_point, shows_comma = (np.isnan(comma) > np.isnan(point)).any(), (np.isnan(point) > np.isnan(comma)).any()
        if shows_point == shows_comma:
            mend = 'Say which is the decimal mark: decimal="." or decimal=","'
            table.refuse(cells.str.fullmatch(EITHER_WAY), column, f"the mark in {{}} may set off thousands. {mend}")
        decimal = "," if shows_comma and not shows_point else "."
    table.count(f"percentages in {table.title(column)!r} divided by 100", cells.str.contains("%").sum())
    first, second = (point, comma) if decimal == "." else (comma, point)
    values = np.where(np.isnan(first), second, first)[codes]
    return pd.Series(np.where(np.isfinite(values), values, np.nan), cells.index)


def _number(text: str, decimal: str) -> float:
    """The value of `text` if `decimal` is the decimal mark, else NaN."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    text, unit = text.strip("$€£% "), 100 if "%" in text else 1
    thousands = "[ '’,]" if decimal == "." else "[ '’.]"
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({thousands}\d{{3}})+([{decimal}]\d*)?", text):
        text = re.sub(thousands, "", text)
    if decimal == ",":
        text = text.translate(str.maketrans(",.", ".,"))
    return float(text) / unit if len(text) < 400 and re.fullmatch(PLAIN, text) else np.nan
