"""Where figures go, each beside the table it was drawn from."""

import hashlib
import os
import re
import sys
from pathlib import Path

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from tlnet.io.spreadsheet import as_text

INJECTED = "# Parameters\n"


def output_folder() -> Path:
    """The folder that `tlnet run` chose; `results` in a live notebook, so committed figures are never touched.

    Under papermill itself, each set of parameters gets a folder inside `results` that is named after it.
    """
    if chosen := os.environ.get("TLNET_OUT"):
        return Path(chosen)
    # papermill tells the kernel nothing but the cell that it injects, which starts with this line.
    cells = getattr(sys.modules["__main__"], "In", [])
    injected = "".join(cell.removeprefix(INJECTED) for cell in cells if str(cell).startswith(INJECTED))
    if not injected:
        return Path("results")
    readable = "-".join(re.findall(r"\w[\w.]*", injected, re.ASCII))[:60]
    return Path("results", f"{readable}-{hashlib.sha256(injected.encode()).hexdigest()[:8]}")


def save(fig: Figure, name: str, table: pd.DataFrame | pd.Series, *, pdf: bool = False) -> None:
    """Write `name`.png and `name`.csv, and `name`.pdf with `pdf` or under `tlnet run --pdf`.

    In a run on the built-in networks, the figure says so.
    """
    if os.environ.get("TLNET_SYNTHETIC"):
        fig.text(1, 1, "synthetic", ha="right", va="bottom", size=13, weight="bold", color="#D55E00")
    folder = output_folder()
    folder.mkdir(parents=True, exist_ok=True)
    fig.savefig(folder / f"{name}.png", dpi=120, bbox_inches="tight", metadata={"Software": None})
    if pdf or os.environ.get("TLNET_PDF"):
        with rc_context({"pdf.fonttype": 42}):  # TrueType: publishers refuse the default, Type 3
            fig.savefig(folder / f"{name}.pdf", bbox_inches="tight", metadata={"CreationDate": None})
    # Timings differ from run to run, and no figure is drawn from them.
    table = pd.DataFrame(table).drop(columns="seconds", errors="ignore")
    labelled_rows = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
    as_text(table).to_csv(folder / f"{name}.csv", index=labelled_rows, float_format="%.6g")
