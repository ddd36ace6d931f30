"""Deciding, before anything runs, which notebooks get which parameters and where their output may go."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import nbformat

from tlnet import paths
from tlnet.runner import Refusal
from tlnet.runner.parameters import Parameter, parameters_of

FIGURES = paths.ROOT / "figures"
NETWORK_PARAMETERS = ("network", "networks", "target", "source", "sources")


@dataclass
class Run:
    path: Path
    parameters: dict[str, Parameter]
    stand_ins: dict[str, Any]
    given: dict[str, Any]

    def words(self, given: bool, networks: bool = False) -> list[str]:
        """The text in the values that the user gave, or in the remaining defaults; or only what names networks."""
        defaults = {name: p.default for name, p in self.parameters.items() if name not in self.given}
        values = self.given if given else defaults
        return [word for name in values if not networks or self._names_networks(name) for word in _words(values[name])]

    def _names_networks(self, name: str) -> bool:
        """A label column may be called "attack" too, so the parameter decides and not its value."""
        return name in NETWORK_PARAMETERS or any(w.startswith("synthetic-") for w in _words(self.stand_ins.get(name)))


def _words(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def plan(names: list[str], settings: list[tuple[str, str]]) -> list[Run]:
    """A `Run` for each notebook, or for all. A setting goes to those that have it; if none has, it is refused."""
    runs = []
    for path in [_find(name) for name in names] or _available():
        notebook = nbformat.read(path, as_version=4)
        parameters = parameters_of(notebook)
        given = {name: parameters[name].parse(text) for name, text in settings if name in parameters}
        runs.append(Run(path, parameters, dict(notebook.metadata.get("tlnet", {}).get("synthetic", {})), given))
    accepted = sorted({name for run in runs for name in run.parameters})
    for name, _ in settings:
        if name not in accepted:
            hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, accepted, 1))
            raise Refusal(f"Unknown parameter {name}.{hint} The parameters are: {', '.join(accepted) or 'none'}.")
    return runs


def _available() -> list[Path]:
    """tlnet's notebooks, each replaced by the copy that `tlnet init` put in the current folder, if any."""
    ours = sorted(paths.NOTEBOOKS.glob("*.ipynb"))
    return [local.resolve() if (local := Path(path.name)).is_file() else path for path in ours]


def _find(name: str) -> Path:
    """A notebook by path, name or number."""
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name).resolve()
    for path in _available():
        if name in (path.name, path.stem, path.stem[3:]) or name.zfill(2) == path.stem[:2]:
            return path
    raise Refusal(f"There is no notebook {name}. These are tlnet's: {', '.join(p.stem for p in _available())}.")


def missing_data(runs: list[Run]) -> str | None:
    """Fetch the real networks that the runs need; if those of the defaults cannot be had, say why."""
    from tlnet.datasets.download import DataUnavailable, catalog, fetch

    real = set(catalog().dataset)

    def named(given: bool) -> list[str]:
        words = (word.lower() for run in runs for word in run.words(given, networks=True))
        return [word for word in dict.fromkeys(words) if word in real]

    for given in (True, False):
        try:
            for name in named(given):
                fetch(name)
        except DataUnavailable as error:
            # What the user asked for by name is never replaced, and never mixed with stand-ins.
            if named(True) or any(Path(word).exists() for run in runs for word in run.words(True)):
                raise Refusal(str(error)) from error
            return str(error)
    return None


def output_folder(runs: list[Run], out: Path | None, synthetic: bool, update: bool) -> Path:
    """Only tlnet's own notebooks, unchanged and on the real data, may write where the committed files are."""
    as_committed = not synthetic and all(not run.given and run.path.parent == paths.NOTEBOOKS for run in runs)
    if update and not (as_committed and paths.IN_CHECKOUT):
        raise Refusal("--update needs a checkout's notebooks, their default parameters and the real networks.")
    if out is None:
        at_home = as_committed and paths.IN_CHECKOUT and Path.cwd().resolve() == paths.ROOT
        out = Path("figures" if at_home else "figures-synthetic" if synthetic else "results")
    if not as_committed and out.resolve() in (FIGURES, paths.NOTEBOOKS):
        raise Refusal(
            f"{out} holds committed results, and this run has other parameters or data. Choose another --out."
        )
    if out.exists() and not out.is_dir():
        raise Refusal(f"--out must be a folder, but {out} is a file.")
    return out
