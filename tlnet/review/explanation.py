"""Why one node got its label: the tables that a classifier fills, and a picture of the node's neighbourhood."""

import re
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from tlnet.network import Network

MAX_DRAWN, MAX_ROWS, MAX_LETTERS = 24, 10, 14
# Okabe and Ito's colours, for the node's own label and then its known neighbours' commonest.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
OTHER, UNKNOWN = "#777777", "#FFFFFF"
WIDTH, HEIGHT, NEAR, FAR = 380, 340, 95, 120


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """What counted most for one node. In a notebook it shows the picture and the tables.

    Attributes
    ----------
    node : its id
    label, probability : its class, or list of classes, or None; and the chance of that
    views, neighbours, features : DataFrames with the weightiest row first; `neighbours` is by known node's id
    """

    network: Network
    node: Any
    label: Any
    probability: float
    views: pd.DataFrame
    neighbours: pd.DataFrame
    features: pd.DataFrame

    def svg(self) -> str:
        """The node amid its neighbours, the known ones in their class's colour. Text stays text."""
        W, centre = self.network.adjacency, self.network.nodes.get_loc(self.node)
        linked = W.indices[W.indptr[centre] : W.indptr[centre + 1]]
        listed = self.network.nodes.get_indexer(self.neighbours.index[:MAX_ROWS])
        known_first = linked[np.argsort(~self.network.known.to_numpy()[linked], kind="stable")]
        drawn = pd.unique(np.concatenate([[centre], listed[listed >= 0], known_first]))[: 1 + MAX_DRAWN]
        names = [self._class_of(i) for i in drawn[1:]]
        # Nodes of one class sit together. Those that are not linked to the centre sit further out.
        order = sorted(range(len(names)), key=lambda i: (names[i] is None, names[i] or ""))
        drawn, names = np.append(centre, drawn[1:][order]), [self._label_text(), *(names[i] for i in order)]
        angle, radius = np.arange(len(drawn)) * 2 * np.pi / max(len(drawn) - 1, 1), np.zeros(len(drawn))
        radius[1:] = np.where(np.isin(drawn[1:], linked), NEAR, FAR)
        x, y = WIDTH / 2 + radius * np.sin(angle), HEIGHT / 2 - radius * np.cos(angle)
        ranked = pd.Series(names[1:], dtype=object).value_counts().index
        colours = dict(zip(dict.fromkeys(filter(None, [names[0], *ranked])), COLOURS, strict=False))
        fills = [UNKNOWN if name is None else colours.get(name, OTHER) for name in names]

        parts = [
            f'<path d="M{x[i]:.0f} {y[i]:.0f}L{x[j]:.0f} {y[j]:.0f}" stroke="{"#DDD" if i else "#999"}"/>'
            for i, j in zip(*W[drawn][:, drawn].nonzero(), strict=True)
            if i < j
        ]
        parts += [
            f'<path d="M{x[0]:.0f} {y[0]:.0f}L{x[i]:.0f} {y[i]:.0f}" stroke="#BBB" stroke-dasharray="2 4"/>'
            for i in np.flatnonzero(radius == FAR)
        ]
        for i, node in enumerate(self.network.nodes[drawn]):
            parts.append(_dot(x[i], y[i], 7 if i else 12, fills[i], f"{node}: {names[i] or 'not known'}"))
            if i and names[i] is not None:
                side = np.sin(angle[i])
                anchor = "middle" if abs(side) < 0.1 else "start" if side > 0 else "end"
                parts.append(_text(x[i] + 11 * side, y[i] + 4 - 15 * np.cos(angle[i]), node, MAX_LETTERS, anchor))
        legend = [*colours.items(), *(pair for pair in (("other", OTHER), ("not known", UNKNOWN)) if pair[1] in fills)]
        for row, (name, fill) in enumerate(legend):
            parts += [_dot(12, HEIGHT + 18 * row, 6, fill, name), _text(24, HEIGHT + 4 + 18 * row, name, 56)]
        if FAR in radius:
            parts.append(_text(6, 28, "Dotted: known nodes two or more links away", 56))
        if left_out := len(np.setdiff1d(linked, drawn)):
            parts.append(_text(6, 14, f"{left_out:,} more neighbours are not drawn", 56))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT + 18 * len(legend)}" role="img" '
            f'width="{WIDTH}" style="max-width:100%;height:auto;background:#FFF" font-family="sans-serif" '
            f'font-size="11"><title>The neighbourhood of {_escape(self.node)}</title>{"".join(parts)}</svg>'
        )

    def _class_of(self, position: int) -> str | None:
        """A known node's class; of several, one that the explained node was given, if it has any."""
        has = self.network.classes[self.network.indicator[position]].tolist()
        shared = [name for name in has if name in self._labels()]
        if not has:
            return "no label" if self.network.known.iloc[position] else None
        return self._label_text() if shared else str(has[0])

    def _labels(self) -> list[Any]:
        return [] if self.label is None else self.label if isinstance(self.label, list) else [self.label]

    def _label_text(self) -> str | None:
        return " or ".join(map(str, self._labels())) or None

    def _headline(self) -> str:
        chance = "" if np.isnan(self.probability) else f", with probability {self.probability:.2f}"
        return f"Node {self.node}: {', '.join(map(str, self._labels())) or 'no label'}{chance}"

    def _tables(self) -> dict[str, pd.DataFrame]:
        tables = {"Views": self.views, "Known neighbours": self.neighbours, "Features": self.features}
        return {title: table.head(MAX_ROWS) for title, table in tables.items() if len(table)}

    def __repr__(self) -> str:
        tables = (f"{title}\n{table.round(2).to_string()}" for title, table in self._tables().items())
        return "\n\n".join([self._headline(), *tables])

    def _repr_html_(self) -> str:
        tables = "".join(
            f"<div><p><b>{title}</b></p>{table.to_html(float_format='{:.2f}'.format, na_rep='', border=0)}</div>"
            for title, table in self._tables().items()
        )
        # The two classes keep MathJax from reading the dollar signs in users' text as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self._headline())}</b></p>'
            f'<div style="display:flex;flex-wrap:wrap;gap:1.5em;overflow-x:auto"><div>{self.svg()}</div>{tables}</div>'
            "</div>"
        )


def _escape(words: Any) -> str:
    """Text for XML, which has no way to write control characters."""
    return escape(re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", str(words)))


def _dot(x: float, y: float, radius: int, fill: str, title: str) -> str:
    circle = f'cx="{x:.0f}" cy="{y:.0f}" r="{radius}" fill="{fill}" stroke="#444"'
    return f"<circle {circle}><title>{_escape(title)}</title></circle>"


def _text(x: float, y: float, words: Any, width: int, anchor: str = "start") -> str:
    """Long names keep both ends, since they often differ only in the last letters."""
    words = str(words)
    words = words if len(words) <= width else f"{words[: width // 2]}…{words[1 - width // 2 :]}"
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="#222">{_escape(words)}</text>'
