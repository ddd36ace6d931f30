"""From delimited text to a grid of cells: the separator, the comments and rows of unequal length."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from tlnet.io.files import InputError, check_limit

IsHeader = Callable[[list[str]], bool]

SEPARATORS = "\t;,| "
# "# note" is a comment, but "#python" may be an id and the "#" of "#,name" is a column.
COMMENT = r" *(?:[#%](?:[ #%=-].*)?|// .*|```\w*|sep=.)$"
# What networkx's write_edgelist puts after the two ids: {} or {'weight': 2, ...}.
ATTRIBUTES = r"\{(?:(?:.*?'weight': (?:np\.\w+\()?([^,})]+)|').*)?\}$"


def split_text(text: str, name: str, is_header: IsHeader) -> tuple[pd.DataFrame, str]:
    """The cells by row number, missing where a row is short, and the separator."""
    lines = text[:200_000].split("\n")[:500]
    if sum(bool(re.search(rf"\s{ATTRIBUTES}", line)) for line in lines) > len(lines) / 3:
        text = re.sub(ATTRIBUTES, r"\1", text, flags=re.M)
        lines = text[:200_000].split("\n")[:500]
    rows = [line for line in lines if line.strip() and not re.match(COMMENT, line)]
    declared = re.fullmatch(r'"?sep=(.)"?', lines[0])
    separator = declared[1] if declared else _separator(rows, is_header)
    width = Counter(map(len, _parse(rows, separator))).most_common(1)[0][0] if rows else 1
    text = _without_comments(text, separator, width, is_header)
    if separator == " " and any(gap in text for gap in ("\t", "  ", " \n", "\n ")):
        text = re.sub(r"^ | $", "", re.sub(r"[ \t]+", " ", text), flags=re.M)
    if '"' in text:
        text = text.replace(f'{separator} "', f'{separator}"')
    return _grid(text.lstrip(" "), name, separator, width), separator


def _parse(lines: list[str], separator: str) -> list[list[str]]:
    """Each line on its own, so that one stray quote spoils one line."""
    if separator == " ":
        lines = [" ".join(line.split(" # ")[0].split()) for line in lines]
    return [next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)) for line in lines]


def _separator(lines: list[str], is_header: IsHeader) -> str:
    """The separator that reveals the expected header and splits the most lines, most evenly."""
    if lines and all(re.fullmatch(r"[^\s,;]+ +[^\s,;]+ +\d+(,\d+)?", line.strip()) for line in lines):
        return " "  # the only commas are decimal ones

    def merit(separator: str) -> tuple[bool, float]:
        rows = _parse(lines, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        share = (widths.total() + max(widths.values(), default=0)) / max(2 * len(rows), 1)
        # Names and titles hold spaces too, so spaces must do clearly better than the others.
        share *= 0.7 if separator == " " else 1
        return share > 0.3 and any(len(row) > 1 and is_header(row) for row in rows[:30]), share

    best = max(SEPARATORS, key=merit)
    return best if merit(best)[1] > 0.3 else "\t"


def _without_comments(text: str, separator: str, width: int, is_header: IsHeader) -> str:
    """Comments become empty lines, which keeps the row numbers. A header behind a comment mark stays."""

    def kept(line: str) -> str:
        bare = line.lstrip("#% ")
        cells = _parse([bare], separator)[0]
        if len(cells) == width > 1 and is_header(cells):
            return bare
        # Without a space after the mark, only a line that does not split like the rows is a comment.
        is_prose = len(cells) != width and (separator == " " or len(cells) < 2 or " " in cells[0])
        return "" if re.match(COMMENT, line) or (line.startswith(("#", "%")) and is_prose) else line

    marked = r"(?: *[#%]|// |```|sep=.$).*"
    # Most comments stand at the top; only a file with marks further down pays for a full search.
    top = re.match(rf"(?:(?:{marked})?\n)*", text, flags=re.M)
    head, body = (text[: top.end()], text[top.end() :]) if top else ("", text)
    if any(mark[0] in body and mark in body for mark in ("#", "%", "// ", "```")):
        quoted = rf'(?:^|(?<={re.escape(separator)}))"(?:[^"]++|"")*+"'
        trailing = "| +# .*" if separator == " " else ""
        pattern = rf"({quoted})|^({marked}){trailing}"
        body = re.sub(pattern, lambda found: found[1] or kept(found[2] or ""), body, flags=re.M)
    return "\n".join(map(kept, head.split("\n"))) + body


def _grid(text: str, name: str, separator: str, width: int) -> pd.DataFrame:
    """pyarrow reads the rows of the usual width; the few others are read one by one and put back in place."""
    import pyarrow as pa
    from pyarrow import csv as arrow

    text = text if text.endswith("\n") else text + "\n"
    n_lines, quotes = text.count("\n"), '"' in text
    check_limit(name, n_cells=n_lines * width)
    quotes = quotes and _quotes_pair_up(text, name, separator)
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    odd: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        odd[row.number] = next(csv.reader([row.text], delimiter=separator, quoting=quoting))
        return "skip"

    columns = [str(number) for number in range(width)]
    regular = arrow.read_csv(
        pa.py_buffer(text.encode()),
        arrow.ReadOptions(column_names=columns, use_threads=False, block_size=1 << 24),
        arrow.ParseOptions(
            delimiter=separator,
            quote_char='"' if quotes else False,
            newlines_in_values=quotes,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow.ConvertOptions(column_types=dict.fromkeys(columns, pa.large_string()), check_utf8=False),
    )
    grid = regular.to_pandas().set_axis(range(width), axis=1)
    numbers = pd.RangeIndex(1, len(grid) + len(odd) + 1)
    if not odd:
        return grid.set_axis(numbers)
    widest = max(map(len, odd.values()))
    check_limit(name, n_cells=n_lines * widest)
    grid.index = pd.Index(np.delete(numbers, np.array(list(odd)) - 1))
    padded = [[*row, *[None] * (widest - len(row))] for row in odd.values()]
    return pd.concat([grid, pd.DataFrame(padded, list(odd), dtype="str")]).astype("str").sort_index()


def _quotes_pair_up(text: str, name: str, separator: str) -> bool:
    """Whether quotes enclose cells. One left open would swallow the rows after it without a word."""
    s = re.escape(separator)
    cell = rf'(?:"(?:[^"]++|"")*+" *?|(?:[^"{s}\n][^{s}\n]*+)?)'
    sound = re.match(rf"(?:{cell}[{s}\n])*+", text)
    if sound is None or sound.end() == len(text):
        return True
    if separator == "\t":
        return False  # most programs write tab-separated text without any quoting
    row = text.count("\n", 0, sound.end()) + 1
    raise InputError(
        f"{name}, line {row}: a quote is not closed at the end of its cell: "
        f'{text[sound.end() :][:40].splitlines()[0]!r}. Close it, or double it ("") inside a quoted cell.'
    )
