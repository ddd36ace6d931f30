"""From delimited text to a `Table`: the separator, the comments and rows of unequal length."""

import csv
import re
from collections import Counter
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow

from tlnet.io.files import InputError, check_limit
from tlnet.io.table import TEXT, TOP, IsHeader, Table

SEPARATORS = "\t;,| "
MAX_COLUMNS = 50_000
# "# note" is a comment, but "#python" may be an id and the "#" of "#,name" is a column.
COMMENT = r" *(?:[#%](?:[ #%=-].*)?|// .*|```\w*|sep=.)$"
# What networkx's write_edgelist puts after the two ids: {} or {'weight': 2, ...}.
ATTRIBUTES = r"(?<=[ ,;\t])\{(?:(?:.*?'weight': (?:np\.\w+\()?([^,})]+)|').*)?\}$"


def read_delimited(text: str, name: str, is_header: IsHeader, comments: bool | None) -> Table:
    """The cells by row number. Comments become empty lines, which keeps the numbers."""
    if len(re.findall("[\1-\b]", text[:1000])) > 3:
        raise InputError(f"{name} is binary, and no format that tlnet reads. If it is text, name its encoding.")
    notes = []
    first_line, declared = text[:1000].partition("\n")[0], re.match(r'"?sep=(.)"?\n', text)
    if re.search(ATTRIBUTES, first_line):
        text, notes = re.sub(ATTRIBUTES, r"\1", text, flags=re.M), ["edge attributes other than weight not used"]
    lines = (found[0] for found in re.finditer(".+", text))
    sample = list(islice((line for line in lines if line.strip() and not re.match(COMMENT, line)), 500))
    separator = declared[1] if declared else _separator([line[:2000] for line in sample], is_header)
    rows = [_split(line, separator) for line in sample]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
    text, skipped = _without_comments(text, name, separator, rows, is_header, comments)
    notes += [f"comments skipped: {skipped:,}"] if skipped else []
    if separator == " " and any(gap in text for gap in ("\t", "  ", " \n", "\n ")):
        text = re.sub(r"^ | $", "", re.sub(r"[ \t]+", " ", text), flags=re.M)
    if '"' in text and " " in text:
        text = text.replace(f'{separator} "', f'{separator}"')
    cells, odd = _grid(text.lstrip(" ") + "\n" * (text[-1:] != "\n"), name, separator, width)
    if not text.isascii() or any(space in text for space in {" ", "\t"} - {separator}):
        cells = cells.apply(lambda column: column.str.strip())
    notes = [f"{name}: {note}" for note in notes]
    table = Table(name, cells, separator=separator, notes=notes, first_line=first_line)
    table.lengths = {row: len(odd[row]) if row in odd else width for row in table.cells.index[:TOP]}
    return table


def _split(line: str, separator: str) -> list[str]:
    """One line on its own, so that a stray quote spoils no other."""
    line = " ".join(line.split(" # ")[0].split()) if separator == " " else line
    return (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if len(line) < 1e5
        else line.split(separator)
    )


def _separator(lines: list[str], is_header: IsHeader) -> str:
    """The separator that reveals the expected header and splits the most lines, most evenly."""
    if lines and all(re.fullmatch(r"[^\s,;]+ +[^\s,;]+ +\d+(,\d+)?", line.strip()) for line in lines):
        return " "  # the only commas are decimal ones

    def merit(separator: str) -> tuple[bool, float]:
        rows = [_split(line, separator) for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        share = (widths.total() + max(widths.values(), default=0)) / max(2 * len(rows), 1)
        # Names and titles hold spaces too, so spaces must do clearly better than the others.
        share *= 0.7 if separator == " " else 1
        return share > 0.3 and any(len(row) > 1 and is_header(row) for row in rows[:TOP]), share

    best = max(SEPARATORS, key=merit)
    return best if merit(best)[1] > 0.3 else "\t"


def _without_comments(
    text: str, name: str, separator: str, rows: list[list[str]], is_header: IsHeader, comments: bool | None
) -> tuple[str, int]:
    """A marked line that does not split like the `rows` is a comment. One that does may be a header or data."""
    widths = {len(row) for row in rows[len(rows) // 2 :]}
    known, skipped = {cell for row in rows for cell in row} - {""}, []

    def kept(line: str, at_top: bool) -> str:
        cells, spaced = _split(bare := line.lstrip("#% "), separator), re.match(COMMENT, line)
        if at_top and len(cells) in widths - {0, 1} and is_header(cells) and not any(map(is_header, rows[:TOP])):
            return bare
        is_prose = separator == " " or not any(cells[1:]) or " " in cells[0]
        if spaced:
            fits = separator != " " and len(cells) in widths and any(cells[1:]) and line.lstrip()[0] in "#%"
            doubt = fits = fits and (not at_top or not known.isdisjoint(cells))
        else:
            fits = len(cells) in widths or not is_prose
            doubt = fits and not known.isdisjoint(cells[:1])
        if doubt and comments is None:
            raise InputError(f"{name}: {line[:60]!r} may be a comment or a row. Say comments=True or comments=False.")
        if fits and not comments:
            return line
        skipped.append(line)
        return ""

    marked = r"(?: *[#%]|// |```|sep=.$).*"
    # Most comments stand at the top; only a file with marks further down pays for a full search.
    end = re.match(rf"(?:(?:{marked})?\n)*", text, flags=re.M).end()  # type: ignore[union-attr]
    head, body = "\n".join(line and kept(line, True) for line in text[:end].split("\n")), text[end:]
    if any(mark[0] in body and mark in body for mark in ("#", "%", "// ", "```")):
        quoted = rf'(?:^|(?<={re.escape(separator)}))"(?:[^"]++|"")*+"'
        pattern = rf"({quoted})|^({marked})" + ("| # .*" if separator == " " else "")
        body = re.sub(pattern, lambda found: found[1] or kept(found[2] or "#", False), body, flags=re.M)
    return head + body, len(skipped)


def _grid(text: str, name: str, separator: str, width: int) -> tuple[pd.DataFrame, dict[int, list[str]]]:
    """pyarrow reads the rows of the usual width; the others are read one by one and put back in place."""
    check_limit(name, n_cells=text.count("\n") * width)
    quotes = '"' in text and _quotes_pair_up(text, name, separator)
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    odd: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        odd[row.number] = next(csv.reader([row.text], delimiter=separator, quoting=quoting))
        return "skip"

    if width > MAX_COLUMNS:
        raise InputError(
            f"{name} has {width:,} columns; tlnet's limit is {MAX_COLUMNS:,}. Write an edge or a value a row."
        )
    columns = [str(number) for number in range(width)]
    grid = arrow.read_csv(
        pa.py_buffer(text.encode()),
        arrow.ReadOptions(column_names=columns, use_threads=False, block_size=1 << 22),
        arrow.ParseOptions(
            delimiter=separator,
            quote_char='"' if quotes else False,
            newlines_in_values=quotes,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow.ConvertOptions(column_types=dict.fromkeys(columns, pa.large_string()), check_utf8=False),
    )
    numbers = pd.RangeIndex(1, len(grid) + len(odd) + 1)
    if odd:
        # Padding every row to a few long ones would take quadratic time.
        if len(odd[longest := max(odd, key=lambda row: len(odd[row]))]) > width + max(100, width):
            raise InputError(
                f"{name}, row {longest}: there are {len(odd[longest]):,} cells, where most rows have {width}. "
                "If each row lists all of a node's neighbours, give the file the extension .adjlist."
            )
        check_limit(name, n_cells=len(numbers) * len(odd[longest]))
        order = np.argsort(np.r_[np.delete(numbers, np.array(list(odd)) - 1), list(odd)], kind="stable")
        others = {str(at): pa.array(cells, pa.large_string()) for at, cells in enumerate(zip_longest(*odd.values()))}
        grid = pa.concat_tables([grid, pa.table(others)], promote_options="default").take(order)
    return pd.DataFrame({number: pd.array(cells, TEXT) for number, cells in enumerate(grid.columns)}, numbers), odd


def _quotes_pair_up(text: str, name: str, separator: str) -> bool:
    """Whether quotes enclose cells. One left open would swallow the rows after it without a word."""
    s, text = re.escape(separator), text[: text.index("\n", text.rindex('"')) + 1]
    cells = rf'(?:(?:"(?:[^"]|"")*" *|[^"{s}\n][^{s}\n]*)?[{s}\n])*'
    # pyarrow matches in linear time; Python, with possessive stars, then finds the place of a fault.
    if compute.match_substring_regex(pa.array([text], pa.large_string()), rf"\A{cells}\z")[0].as_py():
        return True
    if separator == "\t":
        return False  # most programs write tab-separated text without any quoting
    end = re.match(cells.replace("*", "*+"), text).end()  # type: ignore[union-attr]
    row = text.count("\n", 0, end) + 1
    raise InputError(
        f"{name}, line {row}: a quote is not closed at the end of its cell: "
        f'{text[end : end + 40].splitlines()[0]!r}. Close it, or double it ("") inside a quoted cell.'
    )
