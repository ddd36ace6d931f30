"""A fitted model's answers as a table, and as a CSV file that a spreadsheet opens safely."""

import csv
import re
from typing import Any

import numpy as np
import pandas as pd

# What a spreadsheet would run as a formula; a plain number such as -5 is none.
FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?\Z)'*\s*[-+=@]")


def prediction_table(model: Any) -> pd.DataFrame:
    """A row a node: its id, its label, that label's probability, and whether it was given or had evidence.

    A multi-label node lists its labels, likeliest first, and their probabilities with ";" between them.
    """
    network, predicted, proba = model.network_, model.predict(), model.predict_proba().to_numpy()
    if network.multilabel:
        names = [str(name) for name in network.classes]
        mark = "|" if any(";" in name for name in names) else ";"
        rows, columns = np.nonzero(predicted.to_numpy())
        columns = columns[np.lexsort((-proba[rows, columns], rows))]
        chosen = np.split(columns, np.searchsorted(rows, np.arange(1, network.n_nodes)))
        labels: Any = [mark.join(names[c] for c in own) for own in chosen]
        chances: Any = [
            mark.join(f"{p:.4g}" for p in row[own].round(4)) for row, own in zip(proba, chosen, strict=True)
        ]
    else:
        labels = predicted.array
        chances = proba[np.arange(network.n_nodes), network.classes.get_indexer(predicted)].round(4)
    return pd.DataFrame(
        {
            "id": network.nodes,
            "label": labels,
            "probability": chances,
            "given": network.known.to_numpy(),
            "evidence": ~model.no_evidence_.to_numpy(),
        }
    )


def class_table(model: Any) -> pd.DataFrame:
    """For each class, how many nodes were known to have it and how many others were given it."""
    network = model.network_
    predicted = model.predict()[~network.known.to_numpy()]
    counts = predicted.sum() if network.multilabel else predicted.value_counts()
    table = pd.DataFrame({"known": network.indicator.sum(axis=0)}, network.classes.rename("class"))
    return table.assign(predicted=counts.reindex(table.index, fill_value=0)).sort_values(
        "known", ascending=False, kind="stable"
    )


def as_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run, such as =1+1, gets a leading apostrophe; all else is unchanged."""
    safe = {
        column: [f"'{text}" if FORMULA.match(text) else text for text in map(str, table[column].tolist())]
        for column in ("id", "label")
    }
    # Quotes keep a cell whole in spreadsheets that split at semicolons.
    text = table.assign(**safe).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    # Excel needs the byte-order mark to recognise UTF-8.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
