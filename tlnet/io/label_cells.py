"""From the label columns of a node table to one label, or a set of labels, a node."""

import re
from ast import literal_eval
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tlnet.io.numbers import MISSING
from tlnet.io.table import Table, as_list, plain_form

YES, NO = ["true", "yes", "y", "x", "✓"], ["false", "no", "n", *MISSING]
UNKNOWN = {*MISSING, "unknown", "unlabelled", "unlabeled", "tbd", "#ref!", "#value!"}


@dataclass
class LabelRules:
    """What the user has said about the labels; see `read_network`."""

    multilabel: bool | None = None
    label_separator: str | None = None
    unknown: Any = None
    minus_one: str | None = None
    match_case: bool | None = None


def read_labels(table: Table, columns: list[int], ids: pd.Series, rules: LabelRules) -> pd.Series:
    """By id, each labelled node's label, or its list of labels if the table is multi-label."""
    spilled = _spilled(table, columns, rules)
    if len(columns) > 1 and (ticked := _indicators(table, columns)) is not None:
        labels, several = ticked, True
    else:
        cells = pd.concat([without_unknown(table, column, rules.unknown) for column in columns + spilled])
        labels, several = _split(table, columns[0], cells, rules)
        labels = _as_integers(table, columns[0], _one_spelling(table, columns[0], labels, rules), rules)
        several = several or len(columns + spilled) > 1
    if labels.empty:
        table.fail("no label is known. Fill in some, or name another column with label", column=columns[0])
    pairs = pd.DataFrame({"id": ids.loc[labels.index].array, "label": labels.array}, labels.index)
    pairs = pairs.sort_index(kind="stable").drop_duplicates()
    if rules.multilabel is None and not several:
        several = _rows_are_labels(table, columns[0], ids, pairs)
    if several if rules.multilabel is None else rules.multilabel:
        lists: dict[str, list[Any]] = {}
        for node, label in zip(pairs.id.tolist(), pairs.label.tolist(), strict=True):
            lists.setdefault(node, []).append(label)
        return pd.Series(lists, dtype=object)
    if (again := pairs.id.duplicated()).any():
        both = pairs[pairs.id == pairs.id[again].iloc[0]]
        one, other, *_ = both.label.tolist()
        table.fail(
            f"node {both.id.iloc[0]!r} has the label {other!r}, but {one!r} in row {both.index[0]}. "
            "Keep one, or pass multilabel=True if a node may have several",
            both.index[1],
            columns[0],
        )
    return pairs.set_index("id").label.astype(object)


def _indicators(table: Table, columns: list[int]) -> pd.Series | None:
    """The names of each row's ticked columns; None if the columns hold labels, not ticks."""
    cells = table.cells[columns].apply(lambda column: column.str.lower())
    numbers = cells.apply(pd.to_numeric, errors="coerce").astype(float)
    if all((cells == letter).any(axis=None) for letter in "xy"):
        return None
    yes = cells.isin(YES) | (numbers == 1)
    odd = ~(yes | cells.isin(NO) | (numbers == 0))
    if odd.sum(axis=None) > 0.2 * (~cells.isin(MISSING)).sum(axis=None) and not (numbers % 1 > 0).any(axis=None):
        return None
    for column in columns:
        table.refuse(odd[column], column, "{} is not a yes or a no. Write 1 or 0")
    return pd.concat([pd.Series(table.title(c), cells.index[yes[c]], dtype="str") for c in columns])


def without_unknown(table: Table, column: int, unknown: Any) -> pd.Series:
    """The cells that say something. Words such as NA say nothing, unless they may be a real value here."""
    cells = table.cells[column]
    values = set(cells.unique())
    if unknown is not None:
        words = {word.strip() for text in as_list(unknown) for word in str(text).split(",")}
    else:
        words = {text for text in values if text.lower() in UNKNOWN} - {"", "-" if "+" in values else ""}
        codes = any(re.fullmatch("[A-Z][A-Za-z]|[A-Z]{3,4}", text) for text in values - words - {"No"})
        for word in sorted(words):
            # "none" may stand beside "mild", and NA beside EU; and a column needs one way to say unknown.
            if (
                word.lower() == "none"
                or (word.lower() == "na" and codes)
                or (word.lower() in ("na", "unknown") and "" in values)
            ):
                table.refuse(
                    cells == word,
                    column,
                    f'{{}} may be a real value or stand for an unknown one. Pass unknown="{word}" if it is '
                    'unknown, or unknown="" if only empty cells are',
                )
    if found := sorted(words & values - {""}):
        table.note(f"cells of {table.title(column)!r} taken as unknown: {', '.join(found)}")
    return cells[~cells.isin([*words, ""])]


def _spilled(table: Table, columns: list[int], rules: LabelRules) -> list[int]:
    """The unnamed columns right after the label column, if they hold more labels."""
    after: list[int] = []
    while (following := columns[-1] + len(after) + 1) in table.cells and not table.heading(following):
        after.append(following)
    extra = pd.concat([table.cells[column] for column in after]) if after else pd.Series([], dtype="str")
    extra = extra[extra != ""]
    ragged = len(extra) < len(after) * len(table.cells) or any(table.names or [])
    familiar = len(extra) and ragged and extra.isin(table.cells[columns[-1]]).mean() > 0.5
    if len(extra) and (rules.multilabel or (familiar and rules.multilabel is None)):
        table.note("cells after the label column taken as more labels")
        return after
    table.refuse_spill(", or pass multilabel=True if they are more labels" if after else "")
    return []


def _split(table: Table, column: int, cells: pd.Series, rules: LabelRules) -> tuple[pd.Series, bool]:
    """A row for each label of each cell, and whether cells are lists."""
    values = cells.unique().tolist()
    if rules.multilabel is False:
        return cells, False
    lists = {text: _as_written_by_python(text) for text in values}
    if not any(parts is not None for parts in lists.values()):
        separator = rules.label_separator or _separator(table, column, cells, rules.multilabel)
        if separator is None:
            return cells, False
        if separator == "|" or separator == ";":
            separator = separator if rules.label_separator else ";|"
            lists = {text: re.split(f"[{separator}]", text) for text in values}
        else:
            lists = {text: text.split(separator) for text in values}
        table.note(f"cells of {table.title(column)!r} split into several labels")
    labels = cells.astype(object).map(lambda text: [text] if lists[text] is None else lists[text]).explode()
    labels = labels.dropna().astype("str").str.strip()
    return labels[labels != ""], True


def _as_written_by_python(text: str) -> list[str] | None:
    """The items of "['a', 'b']", which is how pandas saves a list."""
    if text == "set()":
        return []
    if text[0] + text[-1] in ("[]", "{}"):
        with suppress(ValueError, SyntaxError, TypeError):
            return [str(item) for item in literal_eval(text)]
    return None


def _separator(table: Table, column: int, cells: pd.Series, multilabel: bool | None) -> str | None:
    """Semicolons and bars always separate labels. A comma, slash or space may also be part of one."""
    values = set(cells.unique())
    for mark in ";|,/ ":
        joined = {text: [part.strip() for part in text.split(mark)] for text in values if mark in text}
        if not joined:
            continue
        parts = pd.Series([part for split in joined.values() for part in split])
        alone = parts.drop_duplicates().isin(values).mean()
        if mark in ";|" or (mark == "," and (multilabel or alone > 0.5)):
            return mark
        if (alone > 0 or parts.duplicated().any()) if mark == "," else (alone == 1 or parts.str.isdecimal().all()):
            if multilabel:
                return mark
            table.fail(
                f"{cells[cells.isin(joined)].iloc[0]!r} may be one label or several. Pass multilabel=False "
                f'if it is one, or label_separator="{mark}" if it is several',
                cells.isin(joined).idxmax(),
                column,
            )
    return None


def _one_spelling(table: Table, column: int, labels: pd.Series, rules: LabelRules) -> pd.Series:
    """Labels that differ only in case, spacing or a final full stop take their commonest spelling."""
    usual: dict[str, str] = {}
    changes = {}
    for text in [] if rules.match_case else labels.value_counts().index:
        form = plain_form(text)
        if usual.setdefault(form, text) == text:
            continue
        if rules.match_case is None and len(form) < 3:  # AA, Aa and aa are three genotypes
            table.fail(
                f"the labels {text!r} and {usual[form]!r} differ only in how they are written. Pass "
                "match_case=False if they are one class, or match_case=True if they are two",
                (labels == text).idxmax(),
                column,
            )
        changes[text] = usual[form]
    if changes:
        table.note("labels respelled: " + ", ".join(f"{old!r} as {new!r}" for old, new in list(changes.items())[:5]))
    return labels.replace(changes)


def _as_integers(table: Table, column: int, labels: pd.Series, rules: LabelRules) -> pd.Series:
    """Labels that are all whole numbers become integers, among which −1 needs the user's word."""
    minus_one = labels.str.fullmatch(r"[-−]1(\.0+)?")
    integers = labels.str.fullmatch(r"[-−]?(0|[1-9]\d{0,17})(\.0+)?").all()
    if minus_one.any() and rules.minus_one is None and rules.unknown is None:
        table.fail(
            "the label -1 is scikit-learn's mark for an unknown label, but may be a class. Say which: "
            'minus_one="unknown" or minus_one="class"',
            minus_one.idxmax(),
            column,
        )
    if (
        len(labels) >= 10
        and labels.nunique() > len(labels) / 2
        and labels.str.fullmatch(r"-?\d+[.,]\d\d+").mean() > 0.8
    ):
        table.fail("these look like measurements, not classes. Group them into a few classes", column=column)
    labels = labels[~minus_one] if rules.minus_one == "unknown" else labels
    return labels.str.replace(r"\.0+$", "", regex=True).str.replace("−", "-").astype(int) if integers else labels


def _rows_are_labels(table: Table, column: int, ids: pd.Series, pairs: pd.DataFrame) -> bool:
    """Repeated rows list several labels if many nodes have them and nothing else differs; a few are slips."""
    counts = pairs.id.value_counts()
    if (counts > 1).sum() < max(5, len(counts) / 5):
        return False
    rest = table.cells[[c for c in table.columns if c != column and (table.heading(c) or not any(table.names or []))]]
    if len(rest.drop_duplicates()) > ids.nunique():
        return False
    table.note(f"repeated rows taken as several labels a node: {(counts > 1).sum():,} nodes")
    return True
