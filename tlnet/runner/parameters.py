"""A notebook's parameters, and command-line text converted to their types.

papermill only warns about an unknown name and guesses types (`007` becomes 7, `false` a true string), so the
defaults and annotations in the parameters cell decide here.
"""

import ast
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tlnet.runner import Refusal

BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any
    annotation: str = ""

    def parse(self, text: str) -> Any:
        """`text` as this parameter's type. A list is written `a,b` or `[a, b]`."""
        kinds = self.annotation or _kind(self.default)
        if text in ("None", "none") and "None" in kinds:
            return None
        if "list" not in kinds:
            return self._one(text, kinds)
        items = text.strip()[1:-1] if text.strip().startswith("[") and text.strip().endswith("]") else text
        return [self._one(item.strip().strip("'\""), kinds) for item in items.split(",") if item.strip()]

    def _one(self, text: str, kinds: str) -> Any:
        if "bool" in kinds and text.lower() in BOOLEANS:
            return BOOLEANS[text.lower()]
        for number in (int, float):
            if number.__name__ in kinds:
                with suppress(ValueError):
                    return number(text)
        if "str" in kinds or not any(kind in kinds for kind in ("bool", "int", "float")):
            return text
        raise Refusal(f"The parameter {self.name} takes {kinds}, such as {self.default!r}; {text!r} is not one.")


def _kind(value: Any) -> str:
    if isinstance(value, list):
        return f"list[{' | '.join(sorted({_kind(item) for item in value})) or 'str'}]"
    return "str | None" if value is None else type(value).__name__


def parameters_of(notebook: Any) -> dict[str, Parameter]:
    """The names that the cell tagged "parameters" assigns."""
    found = {}
    for cell in notebook.cells:
        if "parameters" not in cell.metadata.get("tags", []):
            continue
        for line in ast.parse(cell.source).body:
            if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
                name = ast.unparse(line.targets[0] if isinstance(line, ast.Assign) else line.target)
                annotation = ast.unparse(line.annotation) if isinstance(line, ast.AnnAssign) else ""
                found[name] = Parameter(name, None, annotation)
                with suppress(ValueError):
                    found[name] = Parameter(name, ast.literal_eval(line.value), annotation)
    return found
