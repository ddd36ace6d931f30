"""What a notebook parameter that names a network may be."""

from pathlib import Path

from tlnet.datasets.real import READERS, load
from tlnet.datasets.synthetic import BUILT_IN, generate
from tlnet.network import Network


def resolve(name: str | Path | Network) -> Network:
    """A catalog name, a built-in synthetic name, or a folder of the user's own tables."""
    if isinstance(name, Network):
        return name
    if name in BUILT_IN:
        return generate(**BUILT_IN[str(name)], name=str(name))
    if isinstance(name, str) and name.lower() in READERS:
        return load(name)
    raise ValueError(
        f"{str(name)!r} is neither a folder of tables nor one of these networks: {', '.join([*READERS, *BUILT_IN])}."
    )
