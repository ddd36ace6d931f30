"""From findings to files: three tables and one page."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

import tlnet
from tlnet.plots import graph
from tlnet.plots.style import GREY, LIGHT
from tlnet.report.comparison import chance_agreement, verdict
from tlnet.report.figures import as_svg, plot_acceptance, written_cutoff
from tlnet.report.findings import TO_IMPROVE, Findings, describe_likeness
from tlnet.report.folder import ResultsFolder
from tlnet.report.predictions import COVERAGE, as_csv

LONG_WORD = re.compile(r"[^\s_;]{15}")


def write_results(
    folder: str | Path | ResultsFolder,
    model: Any,
    results: pd.DataFrame | None = None,
    figures: Mapping[str, Figure | None] | None = None,
    inputs: Iterable[Any] = (),
) -> list[Path]:
    """Write predictions.csv, report.html, to_check.csv and to_label.csv, and return their paths.

    Parameters
    ----------
    folder : a path, or the claim that `check_outputs` made before the work began
    model, results : a fitted classifier and what `cross_validate` gave; or, as `model`, their `Findings`
    figures : more figures for the end of the report, by title
    inputs : the files that were read, if `folder` is a path. They are named in the report and never replaced.
    """
    claim = folder if isinstance(folder, ResultsFolder) else ResultsFolder(folder, inputs)
    findings = model if isinstance(model, Findings) else Findings(model, results)
    contents = {
        "predictions.csv": as_csv(findings.predictions),
        "report.html": _page(findings, figures or {}, claim.inputs).encode(),
        "to_check.csv": as_csv(findings.to_check),
        "to_label.csv": as_csv(findings.to_label),
    }
    return claim.write(contents)


def _page(findings: Findings, figures: Mapping[str, Figure | None], inputs: list[Path]) -> str:
    model, network, assessment = findings.model, findings.network, findings.assessment
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"cell": _cell, "text_cell": _text_cell, "listed": _listed, "percent": _percent}
    templates.filters |= {"likeness": describe_likeness, "cutoff": written_cutoff}
    drawings = {
        "known": partial(graph.draw, network, None, legend=False) if findings.n_known else None,
        "predicted": partial(graph.predictions, model, legend=False) if not model.positives_only_ else None,
        "acceptance": partial(plot_acceptance, assessment) if len(assessment.curve) > 1 else None,
    }
    unknown = findings.predictions[~findings.predictions.given]
    set_sizes = (
        pd.Series(dtype=int) if model.positives_only_ else model.predict_sets(COVERAGE)[~network.known].sum(axis=1)
    )
    return templates.get_template("page.html").render(
        findings=findings,
        network=network,
        assessment=assessment,
        method=type(model).__name__,
        positives_only=model.positives_only_,
        views=model.explain().query("share >= 0.005") if hasattr(model, "explain") else None,
        files=list(dict.fromkeys(path.name for path in inputs)),
        unknown=unknown,
        n_unreached=int((~unknown.evidence).sum()),
        suggested=findings.to_label.id[findings.to_label.purpose == TO_IMPROVE].tolist(),
        coverage=COVERAGE,
        set_sizes=set_sizes,
        comparison=verdict(findings.results, network),
        facts=network.summary().drop("cleaned"),
        chance_agreement=chance_agreement(network),
        colours=graph.class_colours(network),
        grey=GREY,
        light=LIGHT,
        drawings={name: as_svg(draw, name) for name, draw in drawings.items() if draw},
        figures={title: as_svg(figure, f"own {title}") for title, figure in figures.items() if figure is not None},
        version=tlnet.__version__,
    )


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return "–" if np.isnan(value) else f"{value:,.2f}"
    return f"{value:,}" if isinstance(value, Integral) else str(value)


def _percent(value: float) -> str:
    if np.isnan(value):
        return "–"
    return "<1%" if 0 < value < 0.005 else ">99%" if 0.995 <= value < 1 - 1e-9 else f"{value:.0%}"


def _listed(value: Any) -> str:
    return "; ".join(map(str, value)) if isinstance(value, list) else str(value)


def _text_cell(value: Any) -> Markup:
    """A cell that fits a phone: it wraps after underscores and semicolons, and inside a word only if that is long."""
    text = _listed(value)
    cell = Markup('<td dir="auto">{}</td>' if LONG_WORD.search(text) else '<td dir="auto" class="short">{}</td>')
    return cell.format(Markup("<wbr>").join(re.split(r"(?<=[_;])", text)))
