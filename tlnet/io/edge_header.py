"""Whether an edge table has a header, and which of its columns are the two ends."""

import re
from typing import Any

import pandas as pd

from tlnet.io.ids import positions
from tlnet.io.numbers import PLAIN, mostly_numbers
from tlnet.io.table import Table, counts_rows, key

WEIGHT = r"(edge|link)?weights?(\(.*\))?|w|wt|strength|count|freq(uency)?|value"
_ID = "(node|vertex)?(id|name)?"
END_NAMES = [
    (f"(source|src){_ID}", f"(target|dst|dest|destination|tgt|trg){_ID}"),
    (f"(node|vertex|id){_ID}[1a]", f"(node|vertex|id){_ID}[2b]"),
    (f"(sender|origin|citing|follower){_ID}", f"(receiver|recipient|dest|destination|cited|followee){_ID}"),
    (f"from{_ID}|start(node|id)", f"to{_ID}|end(node|id)"),
]
HEADINGS = (
    "(user|friend|person|author|coauthor|actor|paper|item|page|gene|protein|node|neighbou?r|parent|child|"
    f"start|end|head|tail|left|right|ego|alter|cites|[uvij]){_ID}"
)


def named_ends(names: list[str]) -> tuple[int, int] | None:
    """The positions of two names such as Source and Target."""
    keys = [key(name) for name in names]
    for pair in END_NAMES:
        first, second = ([at for at, name in enumerate(keys) if re.fullmatch(end, name)] for end in pair)
        if first and second:
            return first[0], second[0]
    return None


def is_edge_header(row: list[str], wanted: list[Any]) -> bool:
    """Whether a row names the two ends, or a column that the user asked for by name."""
    names = {key(name) for name in wanted if not str(name).isdecimal()}
    return bool(named_ends(row) or names & set(map(key, row)))


def settle_header(table: Table, wanted: list[Any], header: bool | None, listed: pd.Series) -> None:
    """Find the first row of the table proper, and decide whether it is a header. `listed` are known ids."""
    rows = table.top()
    sizes = pd.Series({number: sum(map(bool, row)) for number, row in rows.items()})

    def recurs(number: int) -> bool:
        """Whether one of the row's first two cells is an id elsewhere."""
        others = table.cells.iloc[table.cells.index.get_loc(number) + 1 :, :2]
        columns = [listed, *(cells for _, cells in others.items())]
        return any((cells == text).any() for text in rows[number][:2] if text for cells in columns)

    # In spaced text, "links from spring to summer" names two ends, but is longer than any row.
    longest = sizes.iloc[-(len(sizes) // 2) :].max() if table.separator == " " else sizes.max()
    named = next((n for n, row in rows.items() if is_edge_header(row, wanted) and sizes[n] <= longest), None)
    if named and header is not False and not any(recurs(n) for n in rows if n < named and sizes[n] > 1):
        return table.start_at(named, header=True)
    # A title has another length than the rows, or stands apart above an empty row and a header.
    usual = sizes.mode().max()
    start = next((n for n in rows if sizes[n] == usual or recurs(n) or not rows[n][0]), next(iter(rows)))
    after_gap = next((n for n in rows if n > start and n - 1 not in rows), None)
    if after_gap and header is not False and not any(recurs(n) for n in rows if start <= n <= after_gap):
        start = after_gap if _is_header(table, after_gap, listed) else start
    above = max((n for n in rows if n < start), default=None)
    if above == start - 1 and sizes[above] > 1 and header is not False and recurs(start):
        # A header may be longer or shorter than its rows, but a title in spaced text is only words.
        start = above if table.separator != " " or sizes[above] == usual - 1 else start
    if header is None:
        corner = not rows[start][0] and all(rows[start][1:3])  # the heading of an index column is empty
        header = corner or _is_header(table, start, listed, recurs(start))
    if header is None:
        table.fail(
            f"{rows[start][0]!r} and {rows[start][1]!r} appear nowhere else, so they may be column names or "
            "an edge. Say which: header=True or header=False",
            start,
        )
    if header:
        table.note(f"row {start} taken as the header: {', '.join(filter(None, rows[start][:4]))}")
    return table.start_at(start, header)


def _is_header(table: Table, number: int, listed: pd.Series, recurs: bool = False) -> bool | None:
    """Whether a row of new words is a header, by how it differs from the rows below; None if unsure."""
    row, below = table.cells.loc[number].tolist(), table.cells.loc[number + 1 :].head(1000)
    if below.empty or len(row) < 2:
        return False
    ids = pd.concat([below[0], below[1]])
    over_numbers = [
        mostly_numbers(below[c]) and bool(text) and not mostly_numbers(pd.Series([text])) for c, text in enumerate(row)
    ]
    if recurs:
        return False
    usual = any(
        over and re.fullmatch(f"{WEIGHT}|id|index", key(text)) for over, text in zip(over_numbers, row, strict=True)
    )
    if usual or any(over_numbers[2:]) or (all(over_numbers[:2]) and ids.str.fullmatch(PLAIN).all()):
        return True
    shapes = set(ids.str.replace(r"\d+", "0", regex=True))
    if any(re.sub(r"\d+", "0", text) in shapes for text in row[:2]):
        return False
    first, second = map(key, row[:2])
    paired = first[:-1] == second[:-1] != "" and first[-1] + second[-1] in ("12", "01", "ab", "xy")
    if paired or (first, second) == ("0", "1") or (positions(ids, listed) >= 0).mean() > 0.95:
        return True
    if ids.str.contains(r"\d").all() and not re.search(r"\d", first + second):
        return True
    if {len(row[0]), len(row[1])} == set(ids.str.len()) and ids.str.len().nunique() == 1:
        return False
    return all(re.fullmatch(HEADINGS, name) for name in (first, second)) or None


def find_ends(table: Table, ends: Any) -> tuple[int, int]:
    """The columns that the user names; else those called source and target or the like; else the first."""
    mend = f'Name the two columns of ids among {table.titles(table.columns)}, as in ends="1,2"'
    if ends is not None:
        chosen = list(table.select(ends, "ends"))
        return (chosen[0], chosen[1]) if len(chosen) == 2 else table.fail(f"an edge has two ends. {mend}")
    columns = table.columns
    if len(columns) < 2:
        table.fail("there is one column, but an edge has two ends. Set them apart with a comma or a tab")
    if named := named_ends(table.names or []):
        if key(table.heading(named[0])) == "from" and min(named) > 1 and _are_times(table.cells[named[0]]):
            table.fail(f"'from' and 'to' may be the ends of an edge or of a period. {mend}")
        return named
    index = table.called(r"|index|edge(id)?|row|no|#") if any(table.names or []) else []
    while len(columns) > 2 and columns[0] in index:
        columns = columns[1:]
    columns = [c for c in columns if c not in table.called(WEIGHT)] if len(columns) > 2 else columns
    first, second, *others = columns
    sample = table.cells.head(20_000)
    ids = pd.concat([sample[first], sample[second]])
    for other in others:
        values = sample[other][sample[other] != ""].drop_duplicates()
        # Small whole weights are often ids too, by chance; they count only if the first column is no id.
        numbered = counts_rows(sample[first]) and not counts_rows(sample[second]) and len(values) > 4
        apart = len(values) > 10 and not sample[first].isin(sample[second]).any()
        if values.isin(ids).mean() >= 0.5 and (numbered or apart or not mostly_numbers(values)):
            table.fail(
                f"{table.title(other)!r} holds node ids too. {mend}. If each row lists all of a node's "
                "neighbours, give the file the extension .adjlist"
            )
    return first, second


def _are_times(cells: pd.Series) -> bool:
    return bool(cells.head(1000).str.fullmatch(r"(19|20)\d\d|\d+[-/.:]\d+[-/.:].*|").all())
