"""From the label columns of a node table to one label, or a set of labels, a node."""

import re
from ast import literal_eval
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from typing import Any

import pandas as pd

from tlnet.io.numbers import ERRORS, MISSING
from tlnet.io.options import Options
from tlnet.io.table import TEXT, Table, all_match, as_list, plain_form
from tlnet.labels import too_varied

YES, NO = ["true", "yes", "y", "x", "✓"], ["false", "no", "n", *MISSING]
UNKNOWN = {*MISSING, "unknown", "unlabelled", "unlabeled", "tbd"}


def read_labels(table: Table, columns: list[int], ids: pd.Series, options: Options) -> pd.Series:
    """By id, each labelled node's label, or its list of labels if the table is multi-label."""
    column, columns = columns[0], columns + _spilled(table, columns, options.multilabel)
    if len(columns) > 1 and (ticked := _indicators(table, columns)) is not None:
        labels, several = ticked, True
    else:
        cells = pd.concat([without_unknown(table, each, options.unknown) for each in columns])
        labels, several = _split(table, column, cells, options)
        _refuse_non_classes(table, column, labels)
        labels = _as_integers(table, column, _one_spelling(table, column, labels, options.match_case), options)
    if labels.empty:
        table.fail("no label is known. Fill in some, or name another column with label", column=column)
    pairs = pd.DataFrame({"id": ids.loc[labels.index].array, "label": labels.array}, labels.index)
    pairs = pairs.sort_index(kind="stable").drop_duplicates()
    several = several or len(columns) > 1
    if options.multilabel or (options.multilabel is None and (several or _rows_are_labels(table, column, ids, pairs))):
        lists: dict[str, list[Any]] = {}
        for node, label in zip(pairs.id.tolist(), pairs.label.tolist(), strict=True):
            lists.setdefault(node, []).append(label)
        return pd.Series(lists, dtype=object)
    if (again := pairs.id.duplicated()).any():
        both = pairs[pairs.id == pairs.id[again].iloc[0]]
        one, other, *_ = both.label.tolist()
        clash = f"node {both.id.iloc[0]!r} has the label {other!r}, but {one!r} in row {both.index[0]}"
        table.fail(f"{clash}. Keep one, or pass multilabel=True if a node may have several", both.index[1], column)
    return pd.Series(pairs.label.to_numpy(object), pairs.id.to_numpy(object), dtype=object)


def _indicators(table: Table, columns: list[int]) -> pd.Series | None:
    """The names of each row's ticked columns; None if the columns hold labels, not ticks."""
    cells = table.cells[columns].apply(lambda column: column.str.lower())
    numbers = cells.astype(object).apply(pd.to_numeric, errors="coerce")
    yes = cells.isin(YES) | (numbers == 1)
    odd = ~(yes | cells.isin(NO) | (numbers == 0))
    many = odd.to_numpy().sum() > 0.2 * (~cells.isin(MISSING)).to_numpy().sum() and not (numbers % 1 > 0).any(axis=None)
    if many or all(cells.isin([letter]).any(axis=None) for letter in "xy"):
        return None
    for column in columns:
        table.refuse(odd[column], column, "{} is not a yes or a no. Write 1 or 0")
        table.refuse(cells[column].isin(ERRORS), column, "{} is a failed formula. Write 1 or 0")
    return pd.concat([pd.Series(table.title(c), cells.index[yes[c]], dtype=TEXT) for c in columns])


def without_unknown(table: Table, column: int, unknown: Any) -> pd.Series:
    """The cells that say something. Words such as NA say nothing, unless they may be a real value here."""
    cells = table.cells[column]
    values = set(cells.unique().tolist())
    words = {word.strip() for text in as_list(unknown) for word in str(text).split(",")}
    words |= {text for text in values if text.lower() in ERRORS}
    if unknown is None:
        words = {text for text in values if text.lower() in UNKNOWN} - {"", "-" if "+" in values else ""}
        codes = any(re.fullmatch("[A-Z][A-Za-z]|[A-Z]{3,4}", text) for text in values - words - {"No"})
        # "none" may stand beside "mild", and NA beside EU; and a column needs one way to say unknown.
        doubtful = ["none", *["na"] * codes, *["na", "unknown"] * ("" in values)]
        for word in sorted(word for word in words if word.lower() in doubtful):
            mend = f'Pass unknown="{word}" if it is unknown, or unknown="" if only empty cells are'
            table.refuse(cells == word, column, f"{{}} may be a real value or stand for an unknown one. {mend}")
    if found := sorted(words & values - {""}):
        table.note(f"cells of {table.title(column)!r} taken as unknown: {', '.join(found)}")
    return cells[~cells.isin([*words, ""])]


def _spilled(table: Table, columns: list[int], multilabel: bool | None) -> list[int]:
    """The unnamed columns right after the label column, if they hold more labels."""
    after: list[int] = []
    while (following := columns[-1] + len(after) + 1) in table.cells and not table.heading(following):
        after.append(following)
    if after and multilabel is not False:
        extra = pd.concat([table.cells[column] for column in after])
        ragged = table.has_header or (extra == "").any()
        if multilabel or (ragged and extra[extra != ""].isin(set(table.cells[columns[-1]])).mean() > 0.5):
            table.note("cells after the label column taken as more labels")
            return after
    table.refuse_spill(", or pass multilabel=True if they are more labels" if after else "")
    return []


def _split(table: Table, column: int, cells: pd.Series, options: Options) -> tuple[pd.Series, bool]:
    """A row for each label of each cell, and whether cells are lists."""
    if options.multilabel is False:
        return cells, False
    lists = {text: _as_written_by_python(text) for text in cells.unique().tolist()}
    if all(parts is None for parts in lists.values()):
        if not (mark := options.label_separator or _separator(table, column, cells, options.multilabel)):
            return cells, False
        pattern = "[;|]" if mark in ";|" and not options.label_separator else re.escape(mark)
        lists = {text: re.split(pattern, text) for text in lists}
        table.note(f"cells of {table.title(column)!r} split into several labels")
    rows = [parts or [] for parts in lists.values()]
    if len(rows[0]) > 2 and all(len(row) == len(rows[0]) and set(map(str.strip, row)) <= {"0", "1"} for row in rows):
        table.note(f"cells of {table.title(column)!r} read as a 0 or 1 for each class")
        lists = {
            text: [str(at) for at, bit in enumerate(row) if "1" in bit] for text, row in zip(lists, rows, strict=True)
        }
    labels = cells.astype(object).map(lambda text: [text] if lists[text] is None else lists[text]).explode()
    labels = labels.dropna().astype(TEXT).str.strip()
    return labels[labels != ""], True


def _as_written_by_python(text: str) -> list[str] | None:
    """The items of "['a', 'b']", which is how pandas saves a list."""
    if text[0] + text[-1] in ("[]", "{}") or text == "set()":
        with suppress(ValueError, SyntaxError, TypeError):
            return [str(item) for item in literal_eval(text)]
    return None


def _separator(table: Table, column: int, cells: pd.Series, multilabel: bool | None) -> str | None:
    """Semicolons and bars always separate labels. A comma, slash or space may also be part of one."""
    values = set(cells.unique().tolist())
    for mark in (mark for mark in ";|,/ " if any(mark in text for text in values)):
        parts = [part.strip() for text in values if mark in text for part in text.split(mark)]
        alone = len(values.intersection(parts)) / len(set(parts))
        if mark in ";|" or (mark == "," and (multilabel or alone > 0.5)):
            return mark
        recur = alone > 0 or len(set(parts)) < len(parts)
        if recur if mark == "," else (alone == 1 or "".join(parts).isdecimal()):
            if multilabel or too_varied(len(set(parts)), len(parts)):
                return mark
            mend = f'Pass multilabel=False if it is one, or label_separator="{mark}" if it is several'
            table.refuse(cells.str.contains(mark, regex=False), column, f"{{}} may be one label or several. {mend}")
    return None


def _refuse_non_classes(table: Table, column: int, labels: pd.Series) -> None:
    n_values = labels.nunique()
    if len(labels) >= 10 and n_values > len(labels) / 2 and labels.str.fullmatch(r"-?\d+[.,]\d\d+").mean() > 0.8:
        table.fail("these look like measurements, not classes. Group them into a few classes", column=column)
    if too_varied(n_values, len(labels)) or (
        n_values > max(20, 0.9 * len(labels)) and labels.str.count(" ").mean() > 4
    ):
        reason = f"{len(labels):,} labels have {n_values:,} different values, so they look like free text or names"
        table.fail(f"{reason}, not classes. Name another column with label; text can go in features", column=column)


def _one_spelling(table: Table, column: int, labels: pd.Series, match_case: bool | None) -> pd.Series:
    """Labels that differ only in case, spacing or a final full stop take their commonest spelling."""
    usual: dict[str, str] = {}
    counts = Counter([] if match_case else labels.tolist())
    spellings = sorted(counts, key=lambda text: (-counts[text], text.endswith("."), not text.isascii(), text.isupper()))
    changes = {text: first for text in spellings if (first := usual.setdefault(plain_form(text), text)) != text}
    for text in (text for text in changes if match_case is None and len(plain_form(text)) < 3):  # genotypes AA and Aa
        mend = "Pass match_case=False if they are one class, or match_case=True if they are two"
        table.refuse(labels == text, column, f"{text!r} and {changes[text]!r} differ only in spelling. {mend}")
    if changes:
        table.note("labels respelled: " + ", ".join(f"{old!r} as {new!r}" for old, new in list(changes.items())[:5]))
    return labels.map(changes).fillna(labels).astype(TEXT) if changes else labels


def _as_integers(table: Table, column: int, labels: pd.Series, options: Options) -> pd.Series:
    """Labels that are all whole numbers become integers. Among any labels, −1 needs the user's word."""
    minus_one = labels.str.fullmatch(r"[-−]1(\.0+)?")
    if options.minus_one is None and options.unknown is None:
        mend = 'Say which: minus_one="unknown" or minus_one="class"'
        table.refuse(minus_one, column, f"-1 is scikit-learn's mark for an unknown label, but may be a class. {mend}")
    if options.minus_one == "unknown":
        table.count("labels -1 taken as unknown", minus_one.sum())
        labels = labels[~minus_one]
    if not all_match(labels, r"[-−]?(0|[1-9]\d{0,17})(\.0+)?|\d\.\d{6}0{12}e\+0[0-5]"):
        return labels
    return labels.astype(object).map(lambda text: int(Decimal(text.replace("−", "-"))))


def _rows_are_labels(table: Table, column: int, ids: pd.Series, pairs: pd.DataFrame) -> bool:
    """Repeated rows list several labels if many nodes have them and nothing else differs; a few are slips."""
    counts = pairs.id.value_counts()
    rest = [c for c in table.columns if c != column and (table.heading(c) or not table.has_header)]
    if (counts > 1).sum() < max(5, len(counts) / 5) or len(table.cells[rest].drop_duplicates()) > ids.nunique():
        return False
    table.note(f"repeated rows taken as several labels a node: {(counts > 1).sum():,} nodes")
    return True
