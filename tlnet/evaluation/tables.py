"""The results of `compare` as a table for a paper."""

import re
from typing import Any

import pandas as pd

from tlnet.evaluation.metrics import LOWER_IS_BETTER, METRICS
from tlnet.evaluation.summary import HOW, main_metric, settings_of, summarize

LATEX = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # A row that starts with one of these would be read as an option of the \\ before it.
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
}


def paper_table(
    results: pd.DataFrame,
    format: str = "markdown",
    metric: str | None = None,
    *,
    baseline: str | None = None,
    digits: int | None = None,
    lower_is_better: bool | None = None,
) -> str:
    """A row a method and a column for each network and share of labels: mean ± standard deviation, the best in bold.

    `format` is "markdown", or "latex" for a `tabular` that needs the package booktabs. tlnet's fractions are given in
    percent. With a `baseline`, † marks the methods that differ from it at p < 0.05 by `summarize`. A note under the
    table, in LaTeX a comment, says all that. `lower_is_better` is needed only for a loss of your own.

    Examples
    --------
    >>> results = pd.DataFrame({"method": list("aabb"), "labelled": 0.1, "accuracy": [0.5, 0.6, 0.7, 0.8]})
    >>> print(paper_table(results))
    | Method | 10% labelled |
    | --- | ---: |
    | a | 55.0 ± 7.1 |
    | b | **75.0 ± 7.1** |
    <BLANKLINE>
    Mean accuracy in percent ± its standard deviation over the splits; the best is bold.
    """
    if format not in ("markdown", "latex"):
        raise ValueError(f'format must be "markdown" or "latex", not {format!r}.')
    metric, setting = main_metric(results, metric), settings_of(results)
    name = metric.removeprefix("oracle_")
    percent = name in METRICS and name != "log_loss"
    scale, digits = 100 if percent else 1, (1 if percent else 3) if digits is None else digits
    lower = name in LOWER_IS_BETTER if lower_is_better is None else lower_is_better
    escape, bold = (_latex, r"\textbf{{{}}}") if format == "latex" else (_markdown, "**{}**")

    summary, methods = summarize(results, metric, baseline).reset_index(), list(dict.fromkeys(results.method))
    columns = [["Method", *(escape(method) for method in methods)]]
    for values, part in summary.groupby(setting, sort=False) if setting else [((), summary)]:
        means = (scale * part["mean"]).round(digits)
        best, cells = means.min() if lower else means.max(), {}
        for mean, row in zip(means, part.itertuples(), strict=True):
            text = escape(f"{mean:.{digits}f}" + (f" ± {scale * row.sd:.{digits}f}" if pd.notna(row.sd) else ""))
            mark = escape("†") if getattr(row, "p_value", 1) < 0.05 else ""
            cells[row.method] = "--" if pd.isna(mean) else (bold.format(text) if mean == best else text) + mark
        words = [f"{100 * v:g}% labelled" if s == "labelled" else str(v) for s, v in zip(setting, values, strict=True)]
        columns.append([escape(", ".join(words) or metric), *(cells.get(method, "--") for method in methods)])
    header, *rows = zip(*columns, strict=True)

    spread = " ± its standard deviation over the splits" if summary.sd.notna().any() else ""
    note = f"Mean {metric}{' in percent' * percent}{spread}; the best is bold."
    note = escape(note + ("" if baseline is None else f" † differs from {baseline} at p < 0.05. {HOW}"))
    if format == "markdown":
        lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
        return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{note}"
    top, *body = (" & ".join(line) + r" \\" for line in (header, *rows))
    begin = rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}"
    return "\n".join([begin, r"\toprule", top, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", f"% {note}"])


def _latex(text: Any) -> str:
    return " ".join(str(text).split()).translate(str.maketrans(LATEX))


def _markdown(text: Any) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(str(text).split()))
