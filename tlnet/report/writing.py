"""Writing `predictions.csv` and `report.html`: both or neither, and never over an input."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Template
from matplotlib.figure import Figure

import tlnet
from tlnet.report.comparison import score_table, verdict
from tlnet.report.folder import ResultsFolder
from tlnet.report.predictions import as_csv, prediction_table

MAX_ROWS = 100


def write_results(
    folder: str | Path | ResultsFolder,
    model: Any,
    results: pd.DataFrame | None,
    figures: Mapping[str, Figure | None] | None = None,
    inputs: Iterable[Any] = (),
) -> list[Path]:
    """Write a fitted model's predictions, and a report with the `results` of `cross_validate`.

    `figures` may hold "network", "classes", "scores" and "predictions". `inputs` are the files read.
    """
    claim = folder if isinstance(folder, ResultsFolder) else ResultsFolder(folder, inputs)
    table = prediction_table(model)
    page = _page(model, table, results, figures or {}, claim.inputs)
    return claim.write({"predictions.csv": as_csv(table), "report.html": page.encode()})


def _page(
    model: Any,
    table: pd.DataFrame,
    results: pd.DataFrame | None,
    figures: Mapping[str, Figure | None],
    inputs: list[Any],
) -> str:
    network, scores = model.network_, score_table(results, model.network_)
    doubt = model.predict_proba().max(axis=1).to_numpy().argsort(kind="stable")
    doubtful = table.iloc[doubt].query("evidence and not given")
    template = Template(Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True)
    return template.render(
        network=network,
        method=type(model).__name__,
        files=list(dict.fromkeys(Path(given).name for given in inputs)),
        verdict=verdict(results, network),
        trusted=not scores.empty and scores["lead is clear"].iloc[0],
        facts=network.summary().drop("cleaned").fillna("not known"),
        scores=scores,
        n_folds=0 if results is None else results.split.nunique(),
        classes=model.class_counts(),
        n_predicted=int((~table.given).sum()),
        n_unreached=int((~table.evidence).sum()),
        doubtful=doubtful.head(MAX_ROWS).set_index("id")[["label", "probability"]],
        images={name: _png(figure) for name, figure in figures.items() if figure is not None},
        cell=_cell,
        version=tlnet.__version__,
    )


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _png(figure: Figure) -> str:
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=130, bbox_inches="tight")
    return b64encode(buffer.getvalue()).decode()
