"""Where figures go, each beside the table it was drawn from."""

import os
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from tlnet.io.spreadsheet import as_text


def output_folder() -> Path:
    """The folder that `tlnet run` chose; `results` in a live notebook, so committed figures are never touched."""
    return Path(os.environ.get("TLNET_OUT") or "results")


def save(fig: Figure, name: str, table: pd.DataFrame | pd.Series) -> None:
    """Write `name`.png and `name`.csv. In a run on the built-in networks, the figure says so."""
    if os.environ.get("TLNET_SYNTHETIC"):
        fig.text(1, 1, "synthetic", ha="right", va="bottom", size=13, weight="bold", color="#D55E00")
    folder = output_folder()
    folder.mkdir(parents=True, exist_ok=True)
    fig.savefig(folder / f"{name}.png", dpi=120, bbox_inches="tight", metadata={"Software": None})
    # Timings differ from run to run, and no figure is drawn from them.
    table = pd.DataFrame(table).drop(columns="seconds", errors="ignore")
    labelled_rows = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
    as_text(table).to_csv(folder / f"{name}.csv", index=labelled_rows, float_format="%.6g")
