"""Graph formats, each read by its own specification into a `Graph`, and from there into `Links`."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from tlnet.io.edges import Links, edge_list, named_weight
from tlnet.io.files import File, InputError
from tlnet.io.numbers import PLAIN
from tlnet.io.options import Options
from tlnet.io.sources import from_frame, texts
from tlnet.io.table import key
from tlnet.labels import as_index
from tlnet.matrices import check_size

Attributes = dict[str, Any]


@dataclass
class Graph:
    """An edge is (tail, head, whether it is directed, attributes). `names` may replace the nodes' keys as ids."""

    nodes: dict[Any, Attributes] = field(default_factory=dict)
    edges: list[tuple[Any, Any, bool, Attributes]] = field(default_factory=list)
    names: dict[Any, Any] = field(default_factory=dict)

    def add(self, node: Any, attributes: Attributes) -> None:
        if node is None or node in self.nodes:
            raise ValueError("a node has no id" if node is None else f"two nodes have the id {node!r}")
        self.nodes[node] = attributes


def from_graph(graph: Graph, name: str, options: Options) -> Links:
    """A graph's edges, with its node attributes as a table."""
    n_listed, nodes = len(graph.nodes), dict(graph.nodes)
    tails, heads, is_arc, attributes = zip(*graph.edges, strict=True) if graph.edges else [()] * 4
    nodes |= {node: {} for node in tails + heads if node not in nodes}
    if not nodes:
        raise InputError(f"{name} has no nodes. Check that it was saved whole.")
    table, position = from_frame(_frame(attributes), name), {node: at for at, node in enumerate(nodes)}
    table.cells = table.cells.reindex(range(1, len(tails) + 1), fill_value="")
    table.count("nodes that only an edge names", n_listed and len(nodes) - n_listed)
    named = len(set(graph.names.values())) == len(nodes) and key(options.label) != "label"
    ids = pd.Index(texts(as_index(map(graph.names.get, nodes) if named else nodes)))
    if ids.has_duplicates:
        raise InputError(f"{name}: two nodes are both written {ids[ids.duplicated()][0]!r}. Rename one.")
    if graph.names and not named:
        table.note("nodes keep their numbers as ids, since their names are not all there, not all distinct, or labels")
    first, second = (np.array([position[node] for node in part], dtype=int) for part in (tails, heads))
    weight = named_weight(table, table.columns, options.weight)
    edges = edge_list(table, first, second, len(ids), table.columns, weight, options)
    own = from_frame(_frame(nodes.values()).set_axis(ids.rename("node id")), name)
    own.values = None
    return Links(name, ids, edges, table.notes, dict(zip(ids, nodes, strict=True)), np.array(is_arc, dtype=bool), own)


def _frame(rows: Any) -> pd.DataFrame:
    return pd.DataFrame(list(rows), dtype=object).rename(columns=str)


def _with_names(graph: Graph, options: Options) -> Graph:
    """In GML and GEXF a label is a name to show, unless the user says otherwise or most nodes share theirs."""
    shown = [str(attributes["label"]) for attributes in graph.nodes.values() if "label" in attributes]
    if key(options.label) != "label" and len(set(shown)) > len(shown) / 2:
        for attributes in graph.nodes.values():
            attributes.setdefault("name", attributes.pop("label", None))
    return graph


def from_networkx(graph: Any, directed: bool | None) -> Graph:
    graph = graph.to_directed(as_view=True) if directed else graph
    edges = [(tail, head, graph.is_directed(), data) for tail, head, data in graph.edges(data=True)]
    return Graph(dict(graph.nodes(data=True)), edges)


def from_node_link(data: Any) -> Graph:
    """As networkx, D3, vis.js and Cytoscape write it. Links name nodes by id, by name or by position."""
    data = data.get("elements", data)
    nodes, links = ([dict(item.get("data", item)) for item in data.get(part, [])] for part in ("nodes", "links"))
    links += [dict(item.get("data", item)) for item in data.get("edges", [])]
    ends = [
        link.pop(one if one in link else other, None)
        for link in links
        for one, other in (("source", "from"), ("target", "to"))
    ]
    if None in ends or not {"links", "edges"} & set(data):
        raise ValueError('node-link JSON needs "nodes", and "links" or "edges", each with a "source" and a "target"')
    ends = [str(end.get("id", end.get("name")) if isinstance(end, dict) else end) for end in ends]
    keys = [
        [str(node[name]) for node in nodes] for name in ("id", "name", "key") if all(name in node for node in nodes)
    ]
    keys.append([str(at) for at in range(len(nodes))])
    used, graph = max(keys, key=lambda names: len(set(ends).intersection(names))), Graph()
    if used is keys[-1] and nodes and (strangers := set(ends) - set(used)):
        raise ValueError(f"a link names {min(strangers)!r}, which is no node's id, name or position")
    for name, node in zip(used, nodes, strict=True):
        graph.add(name, {attribute: value for attribute, value in node.items() if attribute != "id"})
    graph.names = {} if used is keys[0] else dict(zip(used, keys[0], strict=True))
    for tail, head, link in zip(ends[::2], ends[1::2], links, strict=True):
        details = {attribute: value for attribute, value in link.items() if attribute not in ("id", "key", "index")}
        graph.edges.append((tail, head, data.get("directed") is True, details))
    return graph


def _xml(file: File) -> Any:
    """The root, with namespaces left out of the tags."""
    root = ElementTree.fromstring(file.data.lstrip())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if len(root.findall("graph")) != 1 or root.find(".//hyperedge") is not None:
        raise ValueError("tlnet reads files of one graph, without hyperedges")
    return root


def _graphml(file: File, options: Options) -> Graph:
    root, graph = _xml(file), Graph()
    titles = {item.get("id"): item.get("attr.name", item.get("id")) for item in root.iter("key")}
    defaults = [(item, item.findtext("default")) for item in root.iter("key") if item.find("default") is not None]

    def attributes(element: Any) -> Attributes:
        found = {item.get("id"): text for item, text in defaults if item.get("for", "all") in (element.tag, "all")}
        found |= {data.get("key"): data.text for data in element.findall("data") if len(data) == 0}  # not drawings
        return {titles.get(name, name): text for name, text in found.items()}

    for part in root.iter("graph"):  # graphs may be nested in nodes
        for node in part.findall("node"):
            graph.add(node.get("id"), attributes(node))
        for edge in part.findall("edge"):
            is_arc = edge.get("directed", str(part.get("edgedefault") == "directed")).lower() in ("true", "1")
            graph.edges.append((edge.attrib["source"], edge.attrib["target"], is_arc, attributes(edge)))
    return graph


def _gexf(file: File, options: Options) -> Graph:
    root, graph = _xml(file).find("graph"), Graph()
    declared: dict[str, dict[str, Any]] = {"node": {}, "edge": {}}
    for group in root.iter("attributes"):
        declared[group.get("class", "node")] |= {item.get("id"): item for item in group}

    def attributes(element: Any, *own: str) -> Attributes:
        known, given = (
            declared[element.tag],
            _collect((v.get("for", v.get("id")), v.get("value")) for v in element.findall("attvalues/attvalue")),
        )
        found = {name: item.findtext("default") for name, item in known.items()} | given
        titled = {
            known[name].get("title", name) if name in known else name: text for name, text in found.items() if text
        }
        return {name: element.get(name) for name in own if name in element.attrib} | titled

    for node in root.iter("node"):
        graph.add(node.get("id"), attributes(node, "label"))
    for edge in root.iter("edge"):
        given = attributes(edge, "weight", "label", "kind", "start", "end", "timestamp")
        details = {"weight": 1} | {name.lower(): given[name] for name in given if name != "networkx_key"}
        is_arc = edge.get("type", root.get("defaultedgetype")) == "directed"
        graph.edges.append((edge.attrib["source"], edge.attrib["target"], is_arc, details))
    return _with_names(graph, options)


def _collect(pairs: Any) -> Attributes:
    """Pairs as a dict, in which a name with several values has a list of them."""
    found: dict[str, list[Any]] = {}
    for name, value in pairs:
        found.setdefault(name, []).append(value)
    return {
        name: values if any(value != values[0] for value in values) else values[0] for name, values in found.items()
    }


def _gml(file: File, options: Options) -> Graph:
    """GML is keys with values, and a value is a number, a string, or more keys and values in brackets."""
    tokens = iter(re.findall(r'"[^"]*"|#.*|[\[\]]|[^\s\[\]"]+', file.text(options.encoding)))
    tokens = (token for token in tokens if token[0] != "#")

    def pairs(last: str) -> list[tuple[str, Any]]:
        found = []
        while (name := next(tokens, "")) != last:
            if not re.fullmatch(r"[^\W\d][\w.-]*", name) or (value := next(tokens, "]")) == "]":
                raise ValueError(f"{name!r} is no key with a value" if name else "a bracket is not closed")
            found.append((name, pairs("]") if value == "[" else html.unescape(value.strip('"'))))
        return [pair for pair in found if pair[1] != "_networkx_list_start"]

    graphs, graph = [value for name, value in pairs("") if name == "graph"], Graph()
    if len(graphs) != 1:
        raise ValueError(f"it holds {len(graphs)} graphs, and tlnet reads files of one")
    is_arc = ("directed", "1") in graphs[0]
    for name, item in ((name, _collect(value)) for name, value in graphs[0] if name in ("node", "edge")):
        if name == "node":
            graph.add(item.pop("id", None), item)
        else:
            details = {
                attribute: item[attribute] for attribute in item if attribute not in ("source", "target", "id", "key")
            }
            graph.edges.append((item["source"], item["target"], is_arc, details))
    graph.names = {node: attributes["label"] for node, attributes in graph.nodes.items() if "label" in attributes}
    return _with_names(graph, options)


def _pajek(file: File, options: Options) -> Graph:
    """Vertices are numbered from 1, and need no rows. Each section of arcs or edges may be a relation of its own."""
    graph, section, relation, n_first, row = Graph(), "", "", 0, 0
    for number, line in enumerate(file.text(options.encoding).split("\n"), start=1):
        own_relation, rest = re.split(r"(?<=\d):\s", line, maxsplit=1) if re.match(r"\s*\d+:\s", line) else ("", line)
        words = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', rest)]
        if not words or line.lstrip()[0] == "%":
            continue
        if line.lstrip()[0] == "*":
            section, relation, row = words[0].lower().split(":")[0], line.partition(":")[2].strip(), 0
            if section == "*vertices" and not graph.nodes:
                check_size(int(words[1]), 0)
                graph.nodes = {node: {} for node in range(1, int(words[1]) + 1)}
                n_first = int(words[2]) if words[2:] and words[2].isdecimal() else 0  # of a two-mode network
            elif section not in ("*network", "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"):
                raise ValueError(f"tlnet reads one Pajek network a file, and not the {words[0]} in line {number}")
            continue
        if not graph.nodes:
            raise ValueError(f"line {number} comes before any *Vertices, so this is no Pajek file. Call it .txt")
        links = _pajek_links(section, words, row := row + 1, n_first)
        if any(node not in graph.nodes for link in links for node in link[:2]):
            raise ValueError(f"line {number} names a vertex that is not among those from 1 to {len(graph.nodes)}")
        if section == "*vertices":
            graph.nodes[int(words[0])] = _pajek_vertex(words)
            continue
        is_arc = section.startswith("*arcs") or (section == "*matrix" and not n_first)
        details = {
            "relation": own_relation or relation,
            "parameters": words[3:] if section in ("*arcs", "*edges") else "",
        }
        details = {name: value for name, value in details.items() if value}
        graph.edges += [(tail, head, is_arc, {"weight": weight, **details}) for tail, head, weight in links]
    graph.names = {node: attributes.get("name") or str(node) for node, attributes in graph.nodes.items()}
    return graph


def _pajek_links(section: str, words: list[str], row: int, n_first: int) -> list[tuple[int, int, str]]:
    """The tails, heads and weights in one line. A vertex's own line counts as a loop, to check its number."""
    if section == "*matrix":
        return [(row, n_first + at, weight) for at, weight in enumerate(words, start=1) if float(weight)]
    if section.endswith("list"):
        return [(abs(int(words[0])), abs(int(head)), "1") for head in words[1:]]
    weight = words[2] if words[2:] and re.match(r"[-+.\d]", words[2]) else "1"
    return [(int(words[0]), int(words[0 if section == "*vertices" else 1]), weight)]


def _pajek_vertex(words: list[str]) -> Attributes:
    """After the number come a name, coordinates and a shape, and then parameters, each with its value."""
    rest = words[2:]
    while rest and re.fullmatch(f"{PLAIN}|ellipse|box|diamond|triangle|cross|empty|house|man|woman", rest[0]):
        rest = rest[1:]
    return dict(zip(rest[::2], rest[1::2], strict=False)) | dict(zip(["name"], words[1:], strict=False))


def _lists(file: File, options: Options) -> Graph:
    """A node and its neighbours a line. SIF has the relation between them, and splits at tabs if it has any."""
    text, graph, is_sif = file.text(options.encoding), Graph(), file.kind == ".sif"
    separator = "\t" if is_sif and "\t" in text else None
    for line in (text if is_sif else re.sub(r"(?m)(^|\s)#.*", "", text).replace(",", " ")).split("\n"):
        if words := [word.strip() for word in line.split(separator) if word.strip()]:
            if is_sif and len(words) == 2:
                raise ValueError(f"the line {line[:40]!r} has a node and a relation, but no second node")
            graph.nodes |= {node: {} for node in [words[0], *words[1 + is_sif :]]}
            details = {"relation": words[1]} if is_sif and words[1:] else {}
            graph.edges += [(words[0], head, False, details) for head in words[1 + is_sif :]]
    return graph


GRAPH_READERS: dict[str, Callable[[File, Options], Graph]] = {
    ".graphml": _graphml,
    ".gexf": _gexf,
    ".gml": _gml,
    ".net": _pajek,
    ".adjlist": _lists,
    ".sif": _lists,
}
