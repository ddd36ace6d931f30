"""`Table`: cells of text that remember their file and row, so that every message can name them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from tlnet.io.files import InputError

TEXT = pd.StringDtype("pyarrow")
TOP = 30  # a header is looked for in this many rows
IsHeader = Callable[[list[str]], bool]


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


def all_match(cells: pd.Series, pattern: str) -> bool:
    """Whether every cell matches a regular expression. The first few usually settle it."""
    return all(part.str.fullmatch(f"(?:{pattern})").all() for part in (cells.head(50), cells))


def counts_rows(cells: pd.Series) -> bool:
    """Whether a column runs 0, 1, 2, … or 1, 2, 3, …, as the index that pandas and R write does."""
    if cells.head(2).tolist() not in (["0", "1"], ["1", "2"]) or not all_match(cells, r"\d+"):
        return False
    return bool((np.diff(cells.astype(float)) == 1).all())


@dataclass
class Table:
    """Cells have no spaces around them. Columns are numbered from 0, and rows as in the file."""

    name: str
    cells: pd.DataFrame
    names: dict[int, str] | None = None  # None until the header is settled
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    values: pd.DataFrame | None = None  # what is behind the cells, if they came from memory
    first_line: str = ""  # where KONECT declares the kind of network
    lengths: dict[int, int] = field(default_factory=dict)  # of the first rows of delimited text
    spill: list[int] = field(default_factory=list)  # the columns past the end of the header

    def __post_init__(self) -> None:
        columns, rows = {}, np.zeros(len(self.cells), dtype=bool)
        for column, cells in self.cells.items():
            cells = cells.fillna("") if cells.hasnans else cells
            rows |= (filled := (cells != "").to_numpy(bool))
            if filled.any() or self.heading(column):
                columns[column] = cells
        self.cells = pd.DataFrame(columns, self.cells.index, copy=False)
        self.cells = self.cells if rows.all() else self.cells[rows]

    def keep(self, rows: Any = None) -> None:
        self.cells = self.cells if rows is None or rows.all() else self.cells[rows]
        if self.cells.empty:
            raise InputError(f"{self.name} has no rows of data. Check that it was saved whole.")

    def top(self, n_rows: int = TOP) -> dict[int, list[str]]:
        """The first rows, by row number."""
        return dict(zip(self.cells.index[:n_rows], self.cells.head(n_rows).to_numpy().tolist(), strict=True))

    def show(self) -> str:
        """The first rows, to follow a question about the columns."""
        rows = [[self.title(column) for column in self.columns], *self.top(3).values()]
        return "".join("\n    " + "".join(f"{cell[:18]:<20}" for cell in row[:6]).rstrip() for row in rows)

    @property
    def columns(self) -> list[int]:
        return self.cells.columns.tolist()

    @property
    def has_header(self) -> bool:
        return any((self.names or {}).values())

    def heading(self, column: int) -> str:
        return (self.names or {}).get(column, "")

    def title(self, column: int) -> str:
        return self.heading(column) or f"column {column + 1}"

    def titles(self, columns: Iterable[int]) -> str:
        titles = [repr(self.title(column)) for column in columns]
        return ", ".join(titles[:12]) + (", …" if len(titles) > 12 else "")

    def called(self, pattern: str) -> list[int]:
        """The columns whose `key` matches a regular expression."""
        return [c for c in self.columns if self.has_header and re.fullmatch(pattern, key(self.heading(c)))]

    def find(self, name: Any) -> list[int]:
        """The columns of this name; else of this name in another case; else of this number, from 1."""
        exact = [c for c in self.columns if self.heading(c) == str(name)]
        number = re.fullmatch(r"(?:column)?(\d+)", key(name))
        return (
            exact
            or self.called(re.escape(key(name)))
            or [c for c in self.columns if number and c + 1 == int(number[1])]
        )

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
            for name in [str(given)] if self.find(given) else map(str.strip, str(given).split(",")):
                found = [
                    c for c in self.columns if "*" in name and fnmatchcase(self.title(c).casefold(), name.casefold())
                ]
                chosen |= {c: chosen.get(c, False) for c in found} or {self.column(name, option): True}
        return chosen

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")

    def count(self, what: str, count: Any) -> None:
        if count:
            self.note(f"{what}: {count:,}")

    def fail(self, message: str, row: Any = None, column: int | None = None, show: bool = False) -> NoReturn:
        place = self.name if row is None else f"{self.name}, row {row}"
        if column is not None:
            place += f", column {self.heading(column)!r}" if self.heading(column) else f", column {column + 1}"
        raise InputError(f"{place}: {message}.{self.show() if show else ''}")

    def refuse(self, bad: pd.Series, column: int, message: str) -> None:
        """Stop at the first bad cell of a column, if there is one; `{}` in the message stands for it."""
        if len(rows := bad.index[bad.to_numpy(bool)]):
            more = f" ({len(rows):,} rows are like this)" if len(rows) > 1 else ""
            self.fail(message.replace("{}", repr(self.cells[column].loc[rows[0]][:60])) + more, rows[0], column)

    def refuse_spill(self, mend: str = "") -> None:
        for column in self.spill:
            quotes = f"Name every column, and put quotes around a cell that holds the separator {self.separator!r}"
            self.refuse(self.cells[column] != "", column, f"there are more cells than the header has. {quotes}{mend}")
