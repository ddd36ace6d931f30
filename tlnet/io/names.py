"""What column names mean. Each pattern is matched against a name's `key`."""

import re
from fnmatch import fnmatchcase
from typing import Any

from tlnet.io.table import key

ID = r"(node|vertex)?(id|name)|node|vertex"
LABEL = r"labels?|class(es)?"
INDEX = r"|index|row|no|#"
WEIGHT = r"(edge|link)?weights?(\(.*\))?|w|wt|strength|count|freq(uency)?|value"
NEVER_AN_END = f"{WEIGHT}|t|ts|time(stamp)?|date(time)?|year|rating|score|amount|relation(ship)?|type|(edge|link)(id)?"
_ID = "(node|vertex)?(id|name)?"
DIRECTED_ENDS = [
    (f"(source|src){_ID}", f"(target|dst|dest|destination|tgt|trg){_ID}"),
    (f"(sender|origin|citing|follower|payer){_ID}", f"(receiver|recipient|dest|destination|cited|followee|payee){_ID}"),
    (f"from{_ID}|start(node|id)", f"to{_ID}|end(node|id)"),
    (f"(subject|head){_ID}", f"(object|tail){_ID}"),
]
ENDS = [DIRECTED_ENDS[0], (f"(node|vertex|id){_ID}[1a]", f"(node|vertex|id){_ID}[2b]"), *DIRECTED_ENDS[1:]]
# Words that place one node relative to another of its kind, and words for what nodes usually are.
RELATIVE = (
    "source|target|src|dst|^from|^to|from$|to$|start|end$|left|right|friend|neighbo|follow|parent|child|mentor|"
    "advis|manager|supervisor|coauthor|partner|contact|cit(es|ed|ing)|ego|alter|caller|sender|winner|home|other"
)
THINGS = f"(user|person|author|actor|paper|item|page|gene|protein|node|({RELATIVE})[a-z]?[a-z]?|[uvij]){_ID}"


def named_ends(names: list[str], pairs: list[tuple[str, str]] = ENDS) -> tuple[int, int] | None:
    """The positions of two names such as Source and Target."""
    keys = [key(name) for name in names]
    for pair in pairs:
        first, second = ([at for at, name in enumerate(keys) if re.fullmatch(end, name)] for end in pair)
        if first and second:
            return first[0], second[0]
    return None


def are_paired(first: str, second: str) -> bool:
    """Whether two names differ only as person1 and person2, or gene_a and gene_b, do."""
    first, second = key(first), key(second)
    changes = [one + other for one, other in zip(first, second, strict=False) if one != other]
    return len(first) == len(second) > 2 and changes in (["12"], ["01"], ["ab"], ["xy"], ["ij"], ["uv"])


def name_one_kind(first: str, second: str) -> bool:
    """Whether two columns of ids, by their names, hold the same kind of thing: user and friend, not user and item."""
    one, other = (re.sub(r"(id|name|no)$|\d", "", key(name)) for name in (first, second))
    related = bool(named_ends([first, second]) or re.search(RELATIVE, one) or re.search(RELATIVE, other))
    return related or are_paired(first, second) or one in other or other in one or len(one + other) <= 2


def is_wanted(row: list[str], wanted: list[Any]) -> bool | None:
    """Whether a row names a column that the user asked for; None if none was asked for by name."""
    names = {key(part).replace("[", "[[]") for name in wanted for part in [name, *re.split("[,:]", str(name))]}
    patterns = [name for name in names if not re.fullmatch(r"(column|[\d,])*\*?", name)]
    return any(fnmatchcase(key(cell), name) for cell in row if cell for name in patterns) if patterns else None


def is_edge_header(row: list[str], wanted: list[Any]) -> bool:
    return bool(named_ends(row[:50]) or is_wanted(row, wanted) or (len(row) > 1 and are_paired(*row[:2])))


def is_node_header(row: list[str], wanted: list[Any]) -> bool:
    """Whether a row names a column that the user asked for or, if none was, has a usual name."""
    named = is_wanted(row, wanted)
    return any(re.fullmatch(f"{ID}|{LABEL}", key(cell)) for cell in row[:50] + row[-1:]) if named is None else named
