"""`Table`: cells of text that remember their file and row, so that every message can name them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from tlnet.io.files import InputError

TOP = 30  # a header is looked for in this many rows


def key(name: Any) -> str:
    """A column name without its case, spaces and punctuation: "Node ID" is `node_id`."""
    return re.sub(r"[\s_.:#%-]", "", unicodedata.normalize("NFKC", str(name)).casefold()) or str(name).strip()


def plain_form(text: str) -> str:
    """A value without its case, its extra spaces and a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def as_list(names: Any) -> list[Any]:
    """None, one name or several, as a list."""
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def counts_rows(cells: pd.Series) -> bool:
    """Whether a column runs 0, 1, 2, … or 1, 2, 3, …, as the index that pandas and R write does."""
    if cells.iloc[:2].tolist() not in (["0", "1"], ["1", "2"]) or not cells.str.isdecimal().all():
        return False
    return bool((np.diff(cells.astype(float)) == 1).all())


@dataclass
class Table:
    """Columns are numbered from 0 and rows as in the file. `names` is None until the header is settled."""

    name: str
    cells: pd.DataFrame
    names: list[str] | None = None
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    frame: pd.DataFrame | None = None  # the values behind the cells, if they came from memory
    spill: int | None = None  # the first column past the end of the header

    def __post_init__(self) -> None:
        self._lengths = self.cells.iloc[: 10 * TOP].notna().sum(axis=1)
        columns = {number: cells.fillna("").str.strip() for number, cells in self.cells.items()}
        filled = np.zeros(len(self.cells), dtype=bool)
        for cells in columns.values():
            filled |= (cells != "").to_numpy()
        self.cells = pd.DataFrame(columns, copy=False)
        self.keep(filled)

    def keep(self, rows: Any) -> None:
        if not rows.all():
            self.cells = self.cells[rows]
        if self.cells.empty:
            raise InputError(f"{self.name} has no rows of data. Check that it was saved whole.")

    def top(self) -> dict[int, list[str]]:
        """The first rows, by row number."""
        return dict(zip(self.cells.index[:TOP], self.cells.iloc[:TOP].to_numpy().tolist(), strict=True))

    def start_at(self, row: int, header: bool) -> None:
        """Settle the header: drop what stands above this row, and take the row as the names if it is one."""
        if above := int(self.cells.index.searchsorted(row)):
            self.note(f"rows above the table skipped: {above}")
        self.cells = self.cells.iloc[above:]
        names = self.cells.iloc[0].tolist() if header else [""] * self.cells.shape[1]
        if header:
            # Files joined end to end repeat their header.
            same = np.ones(len(self.cells), dtype=bool)
            for number, name in enumerate(names[:3]):
                same &= (self.cells[number] == name).to_numpy()
            self.cells, same = self.cells.iloc[1:], same[1:]
            self.keep(~same)
            length = int(self._lengths.get(row, len(names)))
            if length == len(names) - 1 and counts_rows(self.cells[0]) and self.cells[length].ne("").all():
                names = ["", *names[:-1]]  # R's write.table gives its row numbers no heading
            elif (self.cells.iloc[:, length:] != "").any(axis=None):
                self.spill = length
        self.names = ["" if re.fullmatch(r"Unnamed: \d+(\.\d+)?", name) else name for name in names]
        if header and self._ends_in_totals():
            self.note(f"a row of totals skipped: row {self.cells.index[-1]}")
            self.keep(self.cells.index != self.cells.index[-1])

    def _ends_in_totals(self) -> bool:
        first, *others = self.cells.iloc[-1]
        if not re.fullmatch(r"(grand )?totals?:?|sum", first, re.I) or (self.cells == first).sum().sum() > 1:
            return False
        numbers = self.cells.iloc[:, 1:].apply(pd.to_numeric, errors="coerce").astype(float)
        return "" in others or bool(np.isclose(numbers.iloc[:-1].sum(), numbers.iloc[-1]).any())

    def refuse_spill(self, mend: str = "") -> None:
        if self.spill is not None:
            row = (self.cells.iloc[:, self.spill :] != "").any(axis=1).idxmax()
            self.fail(
                f"there are more cells than the header's {self.spill}. Name every column, and put quotes "
                f"around a cell that holds the separator {self.separator!r}{mend}",
                row,
            )

    @property
    def columns(self) -> list[int]:
        """The columns that have a name or a value."""
        return [c for c in self.cells if self.heading(c) or (self.cells[c] != "").any()]

    def heading(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def title(self, column: int) -> str:
        return self.heading(column) or f"column {column + 1}"

    def titles(self, columns: Iterable[int]) -> str:
        titles = [repr(self.title(column)) for column in columns]
        return ", ".join(titles[:12]) + (", …" if len(titles) > 12 else "")

    def called(self, pattern: str) -> list[int]:
        """The columns whose `key` matches a regular expression."""
        return [c for c in self.cells if re.fullmatch(pattern, key(self.heading(c)))]

    def find(self, name: Any) -> list[int]:
        """The columns of this name; else of this name in another case; else of this number, from 1."""
        exact = [c for c in self.cells if self.heading(c) == str(name)]
        number = re.fullmatch(r"(?:column)?(\d+)", key(name))
        numbered = [c for c in self.cells if number and c + 1 == int(number[1])]
        return exact or self.called(re.escape(key(name))) or numbered

    def column(self, name: Any, option: str) -> int:
        """The one column that the user means by `option=name`."""
        found = self.find(name)
        if len(found) > 1:
            self.fail(f"{len(found)} columns are called {name!r}. Rename one, or give {option} its number")
        if not found:
            self.fail(f"there is no column {name!r}. Give {option} one of {self.titles(self.columns)}")
        return found[0]

    def select(self, names: Any, option: str) -> dict[int, bool]:
        """The columns meant by a list, by "a,b" or by a pattern ("tag_*"), and which were named in full."""
        chosen: dict[int, bool] = {}
        for given in as_list(names):
            for name in [given] if self.find(given) else map(str.strip, str(given).split(",")):
                pattern = str(name).casefold()
                if "*" in pattern and (
                    found := [c for c in self.columns if fnmatchcase(self.title(c).casefold(), pattern)]
                ):
                    chosen |= {column: chosen.get(column, False) for column in found}
                else:
                    chosen[self.column(name, option)] = True
        return chosen

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")

    def fail(self, message: str, row: Any = None, column: int | None = None) -> NoReturn:
        place = self.name if row is None else f"{self.name}, row {row}"
        if column is not None:
            place += f", column {self.heading(column)!r}" if self.heading(column) else f", column {column + 1}"
        raise InputError(f"{place}: {message}.")

    def refuse(self, bad: pd.Series, column: int, message: str) -> None:
        """Stop at the first bad cell of a column, if there is one; `{}` in the message stands for it."""
        if bad.any():
            row = bad.idxmax()
            more = f" ({bad.sum():,} rows are like this)" if bad.sum() > 1 else ""
            self.fail(message.replace("{}", repr(self.cells[column].loc[row][:60])) + more, row, column)
