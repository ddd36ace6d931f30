"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, −3 and 12%."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from math import isnan

import numpy as np
import pandas as pd

from tlnet.io.table import Table

# What programs and people write in place of a value, in lower case.
MISSING = ["", "na", "n/a", "n.a.", "#n/a", "nan", "<na>", "null", "\\n", "none", "?", "-", "–", "—", "."]
PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"  # 1,234 may be a thousand and more, or one and a bit


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(MISSING)


def mostly_numbers(cells: pd.Series) -> bool:
    """Whether a column is meant as numbers, even if a few of its cells are not."""
    filled = cells[cells != ""]
    sample = Counter(filled.iloc[:: max(1, len(filled) // 200)].tolist())
    counts = {text: count for text, count in sample.items() if text.lower() not in MISSING}
    numbers = sum(count for text, count in counts.items() if not all(isnan(_number(text, mark)) for mark in ".,"))
    return numbers >= sum(counts.values()) / 2 > 0


def read_numbers(table: Table, column: int, decimal: str | None = None) -> pd.Series:
    """A column as floats, NaN where a cell is not a finite number. The column shows its own decimal mark."""
    cells = table.cells[column]
    # Semicolons come with decimal commas, and a workbook's own numbers never end in a zero after the point.
    doubt = table.separator == ";" or (not table.separator and cells.str.fullmatch(r"-?\d+\.\d\d0").any())
    if decimal == "." or (decimal is None and not doubt):
        with suppress(ValueError):
            values = cells.astype("float64[pyarrow]").astype(float)
            return values.where(np.isfinite(values))
    codes, distinct = pd.factorize(cells)
    point, comma = (np.array([_number(text, mark) for text in distinct.tolist()]) for mark in ".,")
    if decimal is None:
        shows_point, shows_comma = (
            (np.isnan(comma) > np.isnan(point)).any(),
            (np.isnan(point) > np.isnan(comma)).any(),
        )
        if shows_point == shows_comma:
            table.refuse(
                cells.str.fullmatch(EITHER_WAY),
                column,
                "the mark in {} may set off decimals or thousands. Say which is the decimal mark: "
                'decimal="." or decimal=","',
            )
        decimal = "," if shows_comma and not shows_point else "."
    first, second = (point, comma) if decimal == "." else (comma, point)
    values = pd.Series(np.where(np.isnan(first), second, first)[codes], cells.index)
    return values.where(np.isfinite(values))


def _number(text: str, decimal: str) -> float:
    """The value of `text` if `decimal` is the decimal mark, else NaN."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip("$€£% ")
    thousands = "[ '’,]" if decimal == "." else "[ '’.]"
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({thousands}\d{{3}})+([{decimal}]\d*)?", text):
        text = re.sub(thousands, "", text)
    if decimal == ",":
        text = text.translate(str.maketrans(",.", ".,"))
    return float(text) if re.fullmatch(PLAIN, text) else np.nan
