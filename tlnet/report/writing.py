"""Writing `predictions.csv` and `report.html`: both or neither, and never over an input."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from jinja2 import Template
from matplotlib.figure import Figure

import tlnet
from tlnet.report.comparison import score_table, verdict
from tlnet.report.predictions import as_csv, prediction_table

OUTPUTS = ("predictions.csv", "report.html")
MAX_ROWS = 100


def check_outputs(folder: str | Path, inputs: Iterable[Any]) -> list[Path]:
    """The paths of the two results, after making sure that neither is one of the input files."""
    outputs = [Path(folder) / name for name in OUTPUTS]
    files = [Path(given).expanduser() for given in inputs if isinstance(given, str | Path)]
    for output in outputs:
        if output.is_dir():
            raise ValueError(f"{output} is a folder. Move it, or choose another output folder with --out.")
        if output.exists() and any(file.exists() and output.samefile(file) for file in files):
            raise ValueError(f"{output} is an input and would be overwritten. Choose another folder with --out.")
    return outputs


def write_results(
    folder: str | Path,
    model: Any,
    results: pd.DataFrame | None,
    figures: Mapping[str, Figure | None] | None = None,
    inputs: Iterable[Any] = (),
) -> list[Path]:
    """Write a fitted model's predictions, and a report with the `results` of `cross_validate`.

    `figures` may hold "network", "classes", "scores" and "predictions". `inputs` are the files read.
    """
    inputs = [given for given in inputs if given and isinstance(given, str | Path)]
    outputs, table = check_outputs(folder, inputs), prediction_table(model)
    contents = [as_csv(table), _page(model, table, results, figures or {}, inputs).encode()]
    Path(folder).mkdir(parents=True, exist_ok=True)
    # Earlier results are replaced only once both new ones are whole, and renaming cannot leave half a file.
    with TemporaryDirectory(prefix=".writing-", dir=folder) as scratch:
        for output, content in zip(outputs, contents, strict=True):
            Path(scratch, output.name).write_bytes(content)
        for output in outputs:
            Path(scratch, output.name).replace(output)
    return outputs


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
