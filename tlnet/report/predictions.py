"""A fitted model's answers as a table, and tables as CSV files that a spreadsheet opens safely."""

import csv
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from tlnet.io.spreadsheet import as_text

COVERAGE = 0.9
TEXT_COLUMNS = ("id", "label", "suggested")


def prediction_table(model: Any) -> pd.DataFrame:
    """A row a node: its label and that label's probability, its plausible classes, and every class's probability.

    Several labels are listed likeliest first, with ";" between them, and so are their probabilities. A multi-label
    table also has each node's `confidence`. If only one class is known, a `score` stands for all the later columns.
    """
    network, predicted, proba = model.network_, model.predict(), model.predict_proba().to_numpy()
    names = np.array([str(name) for name in network.classes], dtype=object)
    mark = "|" if any(";" in name for name in names) else ";"
    if network.multilabel:
        rows, columns = _likeliest_first(predicted.to_numpy(), proba)
        labels = _joined(names[columns], rows, network.n_nodes, mark)
        chances: Any = _joined([f"{p:.4g}" for p in proba[rows, columns].round(4)], rows, network.n_nodes, mark)
    else:
        labels = predicted.array
        chances = proba[np.arange(network.n_nodes), network.classes.get_indexer(predicted)].round(4)
    table = {
        "id": network.nodes,
        "label": labels,
        "probability": chances,
        "given": network.known.to_numpy(),
        "evidence": ~model.no_evidence_.to_numpy(),
    }
    if model.positives_only_:
        return pd.DataFrame(table).assign(score=model.scores_[model.prior_.idxmax()].to_numpy(float).round(6))
    rows, columns = _likeliest_first(model.predict_sets(COVERAGE).to_numpy(), proba)
    table["plausible"] = _joined(names[columns], rows, network.n_nodes, mark)
    if network.multilabel:
        table["confidence"] = model.least_certain().reindex(network.nodes, fill_value=1.0).to_numpy().round(4)
    by_class = pd.DataFrame(proba.round(4), columns=[column_of(name) for name in names])
    return pd.concat([pd.DataFrame(table), by_class], axis=1)


def column_of(name: Any) -> str:
    """The heading of a class's probabilities, which no class name can turn into a formula or another column's."""
    return f"p({name})"


def as_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run, such as =1+1, gets a leading apostrophe; all else is unchanged."""
    texts = {
        column: table[column].astype(object).where(table[column].notna(), "").map(str)
        for column in TEXT_COLUMNS
        if column in table
    }
    # Quotes keep a cell whole in spreadsheets that split at semicolons.
    text = as_text(table.assign(**texts)).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    # Excel needs the byte-order mark to recognise UTF-8.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _likeliest_first(chosen: np.ndarray, proba: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = np.nonzero(chosen)
    return rows, columns[np.lexsort((-proba[rows, columns], rows))]


def _joined(texts: Any, rows: np.ndarray, n_rows: int, mark: str) -> Any:
    """For each row, its texts with `mark` between them; `rows` is in rising order."""
    texts, ends = list(texts), np.searchsorted(rows, np.arange(n_rows + 1)).tolist()
    return [mark.join(texts[start:end]) for start, end in pairwise(ends)]
