"""What the user has said about the input; `read_network` explains each option."""

from dataclasses import dataclass
from typing import Any

from tlnet.io.files import InputError
from tlnet.io.table import as_list

CHOICES: dict[str, tuple[Any, Any]] = {
    **dict.fromkeys(["header", "directed", "bipartite", "comments", "multilabel", "match_case"], (True, False)),
    "repeats": ("sum", "max"),
    "decimal": (".", ","),
    "minus_one": ("unknown", "class"),
}


@dataclass
class Options:
    node_id: Any = None
    label: Any = None
    features: Any = None
    feature_table: Any = None
    ends: Any = None
    weight: Any = None
    directed: bool | None = None
    repeats: str | None = None
    bipartite: bool | None = None
    header: bool | None = None
    comments: bool | None = None
    multilabel: bool | None = None
    label_separator: str | None = None
    unknown: Any = None
    minus_one: str | None = None
    match_case: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        if hasattr(self.features, "columns") or hasattr(self.features, "is_file"):  # a frame or a path
            self.features, self.feature_table = None, self.features
        if self.feature_table is not None and self.features is None:
            self.features = "*"
        for option, (one, other) in CHOICES.items():
            if (value := getattr(self, option)) not in (None, one, other):
                raise InputError(f"{option} must be {one!r} or {other!r}, not {value!r}.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f'Python knows no encoding {self.encoding!r}. Name one such as "cp1250".') from None

    def names(self, role: str) -> list[Any]:
        """The column names to expect in the table of edges, of nodes or of features."""
        if role == "edges":
            return [*as_list(self.ends), *([self.weight] if isinstance(self.weight, str) else [])]
        label = as_list(self.label or None) if role == "nodes" else []
        has_features = role == "features" or self.feature_table is None
        return [*as_list(self.node_id), *label, *(as_list(self.features) if has_features else [])]
