"""The roles of an edge table's columns: the two ends, the weight, and details such as a time."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tlnet.io import names
from tlnet.io.ids import check_ids, factorize, originals
from tlnet.io.numbers import is_missing, mostly_numbers, read_numbers
from tlnet.io.options import Options
from tlnet.io.table import TEXT, Table, all_match, counts_rows, key
from tlnet.matrices import EdgeList

# Seconds or milliseconds since 1970, or a date such as 20240131 or 2024-01-31, or a time of day.
TIME = r"([6-9]\d{8}|1\d{9})(\d{3}|\.\d+)?|(19|20)\d\d[01]\d[0-3]\d|\d+[-/.]\d+[-/.]\d+([ T].*)?|\d+:\d\d.*"
FRACTION = r"\d*\.\d*[1-9]"
YEAR = r"(19|20)\d\d"
UNDIRECTED = "direction ignored; directed=True keeps it"


@dataclass
class Links:
    """A network before it meets its node table. `ids` are text; `values` gives back those that were not."""

    name: str
    ids: pd.Index
    edges: EdgeList
    notes: list[str] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    is_arc: np.ndarray | None = None  # for each edge, whether the input declares it directed
    attributes: Table | None = None  # a graph brings its own node table


def read_edges(table: Table, options: Options) -> Links:
    """One edge a row of a table whose header is settled."""
    table.refuse_spill()
    columns = _find_ends(table, options.ends)
    first, second = (table.cells[column] for column in columns)
    # All 7, all 7.0 (pandas, after a gap) or all 7.000000000000000000e+00 (NumPy).
    forms = (r"\d{1,18}", r"(0|[1-9]\d{0,14})\.0", r"\d\.\d{12}0{6}e\+0\d")
    if "." in first.iloc[0] + second.iloc[0] and all(any(all_match(c, f) for f in forms) for c in (first, second)):
        table.note("ids written as floats, such as 1.0, read as whole numbers")
        first, second = (c.astype(float).astype(int).astype(TEXT) if "." in c.iloc[0] else c for c in (first, second))
    codes, ids = factorize(pd.concat([first, second], ignore_index=True))
    check_ids(table, columns, ids)
    tails, heads = np.split(codes, 2)
    if _are_two_kinds(table, columns, ids, tails, heads, options.bipartite):
        prefix = f"{table.title(columns[1])}:"
        table.note(f"ids of the second kind of node written as {prefix + second.iloc[0]!r}")
        codes, ids = factorize(pd.concat([first, prefix + second], ignore_index=True))
        tails, heads = np.split(codes, 2)
    others = [c for c in table.columns if c not in columns and not (c == 0 and c in table.called(names.INDEX))]
    is_arc = np.ones(len(first), dtype=bool) if re.match(r"% *asym\b", table.first_line) else None
    for column in table.called("type"):  # as Gephi writes it
        if all_match(kinds := table.cells[column].str.lower(), "(un)?directed"):
            is_arc, others = (kinds == "directed").to_numpy(bool), [c for c in others if c != column]
    if (
        is_arc is None
        and options.directed is None
        and names.named_ends([*map(table.heading, columns)], names.DIRECTED_ENDS)
    ):
        table.note(UNDIRECTED)
    weight = named_weight(table, others, options.weight, columns)
    if weight is None and options.weight is not False:
        weight = _unnamed_weight(table, [c for c in others if c > min(columns) or options.weight], options.weight)
    edges = edge_list(table, tails, heads, len(ids), others, weight, options)
    return Links(table.name, ids, edges, table.notes, originals(table, columns), is_arc)


def edge_list(
    table: Table, tails: Any, heads: Any, n_nodes: int, others: list[int], weight: int | None, options: Options
) -> EdgeList:
    """The edges with their weights, and the other columns, which tell an event from a copy."""
    if details := [column for column in others if column != weight]:
        table.note(f"columns not used: {table.titles(details)}")
    weights = None if weight is None else read_weights(table, weight, options.decimal)
    repeats = options.repeats or ("max" if options.weight is False else None)
    return EdgeList(tails, heads, n_nodes, weights, table.cells[details], repeats)


def _find_ends(table: Table, ends: Any) -> tuple[int, int]:
    """The columns that the user names; else those called source and target or the like; else the first two."""
    columns, mend = table.columns, 'Name the two columns of ids, as in ends="1,2" or ends="2,3"'
    if ends is not None:
        chosen = list(table.select(ends, "ends"))
        return (chosen[0], chosen[1]) if len(chosen) == 2 else table.fail(f"an edge has two ends. {mend}", show=True)
    if len(columns) < 2:
        table.fail("there is one column, but an edge has two ends. Set them apart with a comma or a tab")
    if named := names.named_ends([table.heading(column) for column in columns]):
        first, second = (columns[at] for at in named)
        if key(table.heading(first)) == "from" and min(named) > 1 and all_match(table.cells[first], f"{TIME}|{YEAR}|"):
            table.fail(f"'from' and 'to' may be the ends of an edge or of a period. {mend}", show=True)
        return first, second
    barred = table.called(names.NEVER_AN_END) + (table.called(names.INDEX)[:1] if len(columns) > 2 else [])
    free = [column for column in columns if column not in barred]
    if len(free) < 2 or (table.called("source|target|from|to") and not _shared(*(table.cells[c] for c in free[:2]))[0]):
        table.fail(f"by the columns' names, one end of the edges is missing. {mend}", show=True)
    if any(table.cells[column].iloc[0][:1].isalpha() for column in table.called("")[:1] if column in barred):
        table.fail(f"the rows have names, as in a matrix, but they are not those of the columns. {mend}", show=True)
    if len(free) > 2 and not names.are_paired(*map(table.heading, free[:2])) and _other_ends_fit(table, free[:4]):
        table.fail(
            f"it is not clear which columns are the ends, and which a time, a link's number or a relation. {mend}. "
            "If each row lists all of a node's neighbours, give the file the extension .adjlist",
            show=True,
        )
    return free[0], free[1]


def _other_ends_fit(table: Table, columns: list[int]) -> bool:
    """Whether the first two of these columns may not be the ends, judged by a sample of the rows."""
    first, second, *others = (table.cells[column].iloc[:: max(1, len(table.cells) // 50_000)] for column in columns)
    if not _shared(first, second)[0]:
        # Ends usually share some nodes. These do not, so one may be a time, a weight or a link's number.
        numbers_links = len(first) > 3 and first.is_unique and all_match(first, r"\d+") and all_match(others[0], r"\d+")
        if numbers_links or any(all_match(cells, f"{TIME}|{FRACTION}") for cells in (first, second)):
            return True
    first_counts_rows = counts_rows(table.cells[columns[0]])
    return any(_may_be_an_end(cells, first, second, first_counts_rows, table.has_header) for cells in others)


def _may_be_an_end(
    cells: pd.Series, first: pd.Series, second: pd.Series, first_counts_rows: bool, has_header: bool
) -> bool:
    """Whether a further column shares values with the first two as they do with each other."""
    own = _shared(first, second)[1]
    (n_first, with_first), (n_second, with_second) = _shared(cells, first), _shared(cells, second)
    n_shared = max(n_first, n_second)
    if not mostly_numbers(cells) and not all_match(cells, TIME):  # ids, or what a relation in the middle leads to
        return n_shared >= cells[cells != ""].nunique() / 2 > 0 or not (own or has_header)
    if n_shared and not has_header and (cells == "").any():  # lists of neighbours
        return True
    # Whole weights are ids too, by chance: a few in common mean little.
    rival = max(with_first * (n_first > 10), with_second * (first.nunique() > 1))
    if first_counts_rows and n_shared > 2 and rival > own / 2:
        return True
    if cells.nunique() <= 10 and (own or (second == cells).any()):  # as ends, small weights would make self-loops
        return False
    return rival > 1.4 * own + 0.05 or (rival > 0.75 and n_shared > 20)


def _shared(one: pd.Series, other: pd.Series) -> tuple[int, float]:
    """How many distinct values two columns have in common, and what share of all their values that is."""
    ours, theirs = (set(cells.unique().tolist()) - {""} for cells in (one, other))
    return len(ours & theirs), len(ours & theirs) / max(1, len(ours | theirs))


def _are_two_kinds(
    table: Table, columns: tuple[int, int], ids: pd.Index, tails: np.ndarray, heads: np.ndarray, bipartite: bool | None
) -> bool:
    """Whether user 1 and item 1 are two nodes. It matters only if some id is in both columns."""
    first, second = map(table.heading, columns)
    declared = bool(re.match(r"% *bip\b", table.first_line))
    if bipartite is not None or declared or names.name_one_kind(first, second):
        return declared if bipartite is None else bipartite
    both = ids[: tails.max() + 1][np.unique(heads[heads <= tails.max()])]
    if len(both) and both.str.isdecimal().all():
        table.fail(
            f"{both[0]!r} is both a {first!r} and a {second!r}. Pass bipartite=True if these are two kinds of node, "
            "each with its own numbers, or bipartite=False if it is one node",
            show=True,
        )
    return False


def named_weight(table: Table, others: list[int], weight: Any, ends: Any = ()) -> int | None:
    """The column that the user names; else one called weight or the like, unless it is empty."""
    if weight is False:
        return None
    if weight is not None and weight is not True:
        column = table.column(weight, "weight")
        return table.fail("an end is not a weight. Name another", column=column) if column in ends else column
    called = [column for pattern in ("weight", names.WEIGHT) for column in table.called(pattern) if column in others]
    return called[0] if called and (table.cells[called[0]] != "").any() else None


def _unnamed_weight(table: Table, others: list[int], required: bool | None) -> int | None:
    """In a table without names, the one further column of numbers that are not times."""
    if not required and re.search(r"\D", "".join(map(table.heading, table.columns))):  # pandas names them 0, 1, 2
        return None
    found = [c for c in others if mostly_numbers(table.cells[c]) and not all_match(table.cells[c], TIME)]
    if required and not found:
        table.fail("no column holds weights. Leave out weight")
    if len(found) > 1 or (found and not required and _may_be_times(table.cells[found[0]])):
        mend = f"Say weight={found[0] + 1} for the column of weights, or weight=False if there is none"
        table.fail(f"{table.titles(found)} may hold weights, times or something else. {mend}", show=True)
    if found:
        table.note(f"weights taken from {table.title(found[0])}")
    return found[0] if found else None


def _may_be_times(cells: pd.Series) -> bool:
    """Years, or many whole numbers that only rise."""
    numbers = pd.to_numeric(cells.iloc[:: max(1, len(cells) // 1000)].astype(object), errors="coerce")
    rising = numbers.is_monotonic_increasing and numbers.nunique() >= 8 and (numbers % 1 == 0).all()
    return rising or all_match(cells, YEAR)


def read_weights(table: Table, column: int, decimal: str | None) -> np.ndarray:
    weights, mend = read_numbers(table, column, decimal), "or pass weight=False to ignore all weights"
    if weights.isna().any():
        table.refuse(is_missing(table.cells[column]), column, f"the weight is missing ({{}}). Fill it in, {mend}")
        table.refuse(weights.isna(), column, f"the weight {{}} is not a finite number. Correct it, {mend}")
    table.refuse(weights < 0, column, f"the weight {{}} is negative. Drop or rescale such edges, {mend}")
    return weights.to_numpy()
