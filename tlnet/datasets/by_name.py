"""What a notebook parameter that names a network may be."""

import re
import tomllib
from inspect import signature
from pathlib import Path

from tlnet.datasets.real import READERS, load
from tlnet.datasets.synthetic import BUILT_IN, generate
from tlnet.io.files import InputError, open_file, reading
from tlnet.io.read import read_network
from tlnet.io.sources import USUAL_NAMES
from tlnet.network import Network

SETTINGS = "network.toml"
FILES = {
    "edges": USUAL_NAMES["edges"],
    "nodes": USUAL_NAMES["nodes"],
    "feature_table": USUAL_NAMES["features"],
}
WHOLE_NETWORKS = (".cites", ".graphml", ".gml", ".gexf", ".net", ".sif", ".mat", ".npz", ".edgelist")


def resolve(name: str | Path | Network) -> Network:
    """A catalog name, a built-in synthetic name, or a folder of the user's own tables.

    A folder holds `edges.*`, and may hold `nodes.*` and `features.*`, in any of `read_network`'s formats.
    The label is the node table's column called label or class, or its only other column. A file
    `network.toml` there may give any option of `read_network`, such as `label = "topic"` and
    `features = ["title", "year"]`. Write "./cora" for a folder that has a catalog name.

    Examples
    --------
    >>> from tlnet.paths import EXAMPLES
    >>> resolve(EXAMPLES).classes.tolist()
    ['astronomy', 'biology', 'chemistry', 'geology']
    """
    if isinstance(name, Network):
        return name
    if name in BUILT_IN:
        return generate(**BUILT_IN[str(name)], name=str(name))
    if isinstance(name, str) and name.lower() in READERS:
        return load(name)
    path = Path(name).expanduser()
    if name and path.is_dir():
        return _from_folder(path.absolute())
    if path.is_file():
        return read_network(path, name=path.stem)
    raise InputError(
        f"{str(name)!r} is neither a folder of tables (there is nothing at {path.absolute()}) nor one of these "
        f"networks: {', '.join([*READERS, *BUILT_IN])}."
    )


def _from_folder(folder: Path) -> Network:
    settings = {}
    if (folder / SETTINGS).is_file():
        with reading(SETTINGS):
            settings = tomllib.loads(open_file(folder / SETTINGS).text())
    options = list(signature(read_network).parameters)
    if strange := [option for option in settings if option not in options]:
        raise InputError(f"{SETTINGS} sets {strange[0]!r}, which is none of the options {', '.join(options)}.")
    for option in FILES:
        settings[option] = folder / settings[option] if option in settings else _usual_file(folder, option)
    try:
        network = read_network(**{"name": folder.resolve().name, **settings})
    except InputError as error:
        raise InputError(f"{error}\nFor a folder, options go in {folder / SETTINGS}.") from None
    if settings["nodes"] and "label" not in settings and not network.known.any():
        raise InputError(
            f"{settings['nodes'].name} has no filled column called label or class. Name the column in "
            f'{folder / SETTINGS}, as in label = "topic", or write label = false there.'
        )
    return network


def _usual_file(folder: Path, option: str) -> Path | None:
    files = sorted(path for path in folder.iterdir() if path.is_file())
    found = [path for path in files if re.fullmatch(FILES[option], path.name.split(".")[0].lower())]
    if option == "edges":
        found = found or [path for path in files if path.suffix.lower() in WHOLE_NETWORKS]
        if not found:
            raise InputError(f'{folder} has no file such as edges.csv. Rename it, or write edges = "…" in {SETTINGS}.')
    if len(found) > 1:
        raise InputError(
            f"{folder} has both {found[0].name} and {found[1].name}. Keep one, or write "
            f'{option} = "{found[0].name}" in {SETTINGS}.'
        )
    return found[0] if found else None
