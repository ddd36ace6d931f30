"""A network from a table of who belongs to what: authors who share papers, films that share a director."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tlnet.io.edges import Links
from tlnet.io.files import InputError
from tlnet.io.header import settle_node_header
from tlnet.io.ids import check_ids, originals, positions
from tlnet.io.label_cells import without_unknown
from tlnet.io.names import is_node_header
from tlnet.io.nodes import join, listed_ids, open_nodes
from tlnet.io.options import Options
from tlnet.io.sources import read_table
from tlnet.io.table import TEXT, Table, as_list
from tlnet.matrices import EdgeList
from tlnet.network import Network

# A small table can ask for this many, which take about 6 GB to build.
MAX_EDGES = 50_000_000


def from_affiliations(
    affiliations: Any,
    nodes: Any = None,
    *,
    member: Any = None,
    group: Any = None,
    weighted: bool = True,
    min_count: int = 0,
    min_degree: int = 0,
    **options: Any,
) -> Network:
    """Link the members that share a group, as Wang and Sukthankar (2013) build their networks.

    Parameters
    ----------
    affiliations : a table with a row for each membership, in any form that `read_network` takes
        A cell may list several members or groups with ";" or "|". A row without a group links nobody.
    nodes, **options : the node table and how to read it (`label`, `features` and so on), as in `read_network`
    member, group : the columns of the nodes and of what they share; the first two by default
    weighted : whether an edge weighs the number of groups shared, or 1
    min_count : keep the members of at least this many groups
    min_degree : then keep those with at least this many neighbours. This is done once, so a node may end
        with fewer if its neighbours were dropped.

    Examples
    --------
    >>> papers = pd.DataFrame({"author": list("ababc"), "paper": [1, 1, 2, 2, 2]})
    >>> from_affiliations(papers).adjacency.toarray()
    array([[0., 2., 1.],
           [2., 0., 1.],
           [1., 1., 0.]])
    """
    settings = Options(**options)
    node_table, wanted = open_nodes(nodes, settings), [*as_list(member), *as_list(group)]
    table = read_table(affiliations, "affiliations", partial(is_node_header, wanted=wanted), settings)
    settle_node_header(table, wanted, pd.Index(listed_ids(node_table, table)))
    table.refuse_spill()
    columns = _columns(table, member, group)
    if (nobody := table.cells[columns[0]] == "").any():
        table.note(f"rows without a member skipped: {nobody.sum():,}")
        table.keep(~nobody)
    check_ids(table, columns[:1], pd.Index(table.cells[columns[0]].unique()))
    members = _one_a_row(table, columns[0], table.cells[columns[0]])
    groups = _one_a_row(table, columns[1], without_unknown(table, columns[1], settings.unknown))
    ids = pd.Index(members.unique())
    pairs = members.to_frame("member").join(groups.rename("group"), how="inner").drop_duplicates()
    counts = pairs.member.value_counts()
    pairs = pairs[pairs.member.map(counts) >= min_count]
    edges = _shared_groups(table, ids, pairs, weighted)
    network = join(Links(table.name, ids, edges, table.notes, originals(table, columns[:1])), node_table, settings)

    texts = {value: text for text, value in originals(table, columns[:1]).items()}
    enough = counts.reindex([texts.get(node, node) for node in network.nodes], fill_value=0).to_numpy() >= min_count
    keep = enough & (np.diff(network.adjacency.indptr) >= min_degree)
    if keep.all():
        return network
    if not keep.any():
        raise InputError(f"No node has {min_count} groups and {min_degree} neighbours. Lower min_count or min_degree.")
    dropped = {f"{min_count} groups": (~enough).sum(), f"{min_degree} neighbours": (enough & ~keep).sum()}
    notes = [f"nodes with fewer than {what} dropped: {count:,}" for what, count in dropped.items() if count]
    part = network.subnetwork(keep)
    return Network(
        part.adjacency, part.labels, part.features, part.nodes,
        classes=part.classes, feature_names=part.feature_names, name=part.name, cleaned=[*part.cleaned, *notes],
    )  # fmt: skip


def _columns(table: Table, member: Any, group: Any) -> list[int]:
    """The columns named, and for the rest the first that are free and are not an index."""
    named = [
        None if given is None else table.column(given, option)
        for option, given in (("member", member), ("group", group))
    ]
    free = [column for column in table.columns if column not in named]
    if len(free) > named.count(None) and table.has_header and not table.heading(free[0]):
        free = free[1:]
    if len(free) < named.count(None) or named[0] == named[1] is not None:
        table.fail("a column of members and another of groups are needed. Name them with member and group")
    columns = [free.pop(0) if column is None else column for column in named]
    table.note(f"{table.title(columns[0])!r} linked by a shared {table.title(columns[1])!r}")
    return columns


def _one_a_row(table: Table, column: int, cells: pd.Series) -> pd.Series:
    if not cells.str.contains("[;|]").any():
        return cells
    table.note(f"cells of {table.title(column)!r} split at ; and |")
    parts = cells.str.split("[;|]", regex=True).explode().astype(TEXT).str.strip()
    return parts[parts != ""]


def _shared_groups(table: Table, ids: pd.Index, pairs: pd.DataFrame, weighted: bool) -> EdgeList:
    """B Bᵀ without its diagonal, where B[i, g] says that member i is in group g."""
    codes, groups = pd.factorize(pairs.group)
    sizes = np.bincount(codes).astype(float)
    if (sizes * (sizes - 1) / 2).sum() > MAX_EDGES:
        table.fail(
            f"the groups make more than tlnet's limit of {MAX_EDGES:,} edges; {groups[sizes.argmax()]!r} "
            f"alone has {sizes.max():,.0f} members. Leave out the largest groups"
        )
    B = sparse.csr_array((np.ones(len(pairs)), (positions(pairs.member, ids), codes)), (len(ids), len(groups)))
    upper = sparse.triu(B @ B.T, k=1)
    return EdgeList(upper.row, upper.col, len(ids), upper.data if weighted else None)
