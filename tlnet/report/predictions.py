"""A fitted model's answers as a table, and as a CSV file that a spreadsheet opens safely."""

import csv
from typing import Any

import numpy as np
import pandas as pd

from tlnet.io.spreadsheet import as_text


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


def as_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run, such as =1+1, gets a leading apostrophe; all else is unchanged."""
    safe = as_text(table.assign(**{column: list(map(str, table[column].tolist())) for column in ("id", "label")}))
    # Quotes keep a cell whole in spreadsheets that split at semicolons.
    text = safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    # Excel needs the byte-order mark to recognise UTF-8.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
