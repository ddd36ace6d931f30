"""The LINQS format: a `.content` file of id, features and class, and a `.cites` file of links."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.io.files import InputError, kind_of, locate, read_text
from tlnet.matrices import adjacency_from_edges
from tlnet.network import Network

LINQS_FILES = (".content", ".cites")


def read_linqs(*paths: Path, encoding: str | None = None, **options: Any) -> Network:
    """A network from the two files in either order, or from one of them with the other beside it."""
    given = {kind_of(path): path for path in paths}
    beside = {kind: paths[0].with_name(paths[0].name.replace(kind_of(paths[0]), kind)) for kind in LINQS_FILES}
    content, cites = (locate(given.get(kind, beside[kind]))[0] for kind in LINQS_FILES)
    texts = [read_text(path, encoding)[0] for path in (content, cites)]
    try:
        return parse_linqs(*texts, **options)
    except ValueError as error:
        raise InputError(f"{content.name} and {cites.name}: {error}") from None


def parse_linqs(content: str, cites: str, **options: Any) -> Network:
    """A network from the text of the two files. Links that name an id with no content row are dropped."""
    rows, links = _lines(content), _lines(cites)
    for number, line in links.items():
        if len(line.split()) != 2:
            raise ValueError(f"Row {number} of the links is {line[:40]!r}. Write two ids a row.")
    try:
        nodes, rest = zip(*(line.split(maxsplit=1) for line in rows.values()), strict=True)
        values, labels = zip(*(f"0 {line}".rsplit(maxsplit=1) for line in rest), strict=True)
        # The leading zero lets a file without features through.
        features = sparse.csr_array(np.loadtxt(values, dtype=np.float32, ndmin=2)[:, 1:])
    except ValueError as error:
        raise ValueError(
            f"Each row of the content needs an id, as many numbers as the others, and a class ({error})."
        ) from None
    ids = pd.Index(nodes)
    if ids.has_duplicates:
        raise ValueError(f"The content lists {ids[ids.duplicated()][0]!r} more than once. Keep one row.")
    ends = ids.get_indexer(" ".join(links.values()).split()).reshape(-1, 2)
    found = (ends >= 0).all(axis=1)
    if not found.any():
        raise ValueError("No link joins two ids of the content. Check that the files belong together.")
    adjacency, notes = adjacency_from_edges(ends[found, 0], ends[found, 1], len(ids))
    if not found.all():
        notes.insert(0, f"links to ids with no content row dropped: {(~found).sum():,}")
    if "-1" in labels and all(label.removeprefix("-").isdecimal() for label in labels):
        labels = tuple(map(int, labels))  # so that Network asks what −1 means
    return Network(adjacency, labels, features, ids, cleaned=notes, **options)


def _lines(text: str) -> dict[int, str]:
    lines = enumerate(text.splitlines(), start=1)
    return {number: line for number, line in lines if line.strip() and not line.startswith("# ")}
