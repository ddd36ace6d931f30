"""What the notebooks share: parameters that are lists, a way on when offline, and conclusions that are checked."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tlnet import paths
from tlnet.datasets import DataUnavailable
from tlnet.datasets.synthetic import BUILT_IN

FOUND, NOT_FOUND, NOT_TESTED = "✓", "✗ *Not found in this run:*", "– *Not tested in this run:*"


def as_list(value: Any, kind: Callable[[Any], Any] = str) -> list[Any]:
    """A parameter as a list of `kind`: it may be a list, one value, or the text `a,b` that papermill passes on.

    Examples
    --------
    >>> as_list("cora, texas"), as_list(0.1, float), as_list("[2,10]", int), as_list(range(2), int)
    (['cora', 'texas'], [0.1], [2, 10], [0, 1])
    """
    if isinstance(value, str):
        text = value.strip()
        text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
        value = [item.strip().strip("'\"") for item in text.split(",") if item.strip()]
    return [kind(item) for item in (value if isinstance(value, Iterable) else [value])]


@contextmanager
def offline_help(notebook: str) -> Iterator[None]:
    """If a real network cannot be had, also say which parameter values give this notebook's built-in stand-ins."""
    try:
        yield
    except DataUnavailable as error:
        metadata = json.loads((paths.NOTEBOOKS / f"{notebook}.ipynb").read_bytes())["metadata"]
        settings = [
            f"    {name} = {json.dumps(value)}"
            for name, value in metadata["tlnet"]["synthetic"].items()
            if set(as_list(value)) & set(BUILT_IN)
        ]
        advice = "To go on with small built-in networks, put this in the parameters cell and run all cells again:"
        # Our advice replaces the error's own list of every built-in network.
        reason = [line for line in str(error).splitlines() if not any(name in line for name in BUILT_IN)]
        raise DataUnavailable("\n".join([*reason, "", advice, *settings])) from None


def claim(holds: Any, statement: str, evidence: str = "") -> None:
    """Show a conclusion of the default run, marked by whether this run found it too; `holds=None` if it could not tell.

    `statement` is fixed text, and `evidence` gives this run's numbers; both are Markdown. Where `TLNET_CHECK_CLAIMS`
    is set, as it is for `make check-notebooks`, a claim that does not hold is an error.
    """
    from IPython.display import Markdown, display

    if os.environ.get("TLNET_CHECK_CLAIMS") and not holds:
        raise AssertionError(f"This run does not bear out: {statement} {evidence}")
    verdict = f"{FOUND} **{statement}**" if holds else f"{NOT_TESTED if holds is None else NOT_FOUND} ~~{statement}~~"
    display(Markdown(f"{verdict} {evidence}".strip()))
