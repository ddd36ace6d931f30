"""Keeping users' text as text in a CSV file that a spreadsheet may open."""

import re
from typing import Any

import pandas as pd

# What a spreadsheet would run as a formula; a plain number such as -5 is none.
FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?\Z)'*\s*[-+=@]")


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Cells and headers that a spreadsheet would run, such as =1+1, get a leading apostrophe."""

    def safe(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value

    table = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(safe))
    return table.rename(columns=safe, index=None if pd.api.types.is_numeric_dtype(table.index) else safe)
