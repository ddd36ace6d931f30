"""Finding the files of a real network, or downloading them once; every file is checked by SHA-256."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd

from tlnet import paths

CATALOG = Path(__file__).with_name("catalog.csv")
# Seconds to connect and between bytes: an offline machine should find out quickly.
TIMEOUT = (4, 30)


class DataUnavailable(OSError):
    """A real network's file is neither here nor downloadable, or is not the file that the catalog lists."""


def catalog() -> pd.DataFrame:
    """One row a file: dataset, file, bytes, sha256 and url."""
    return pd.read_csv(CATALOG, dtype={"sha256": str})


def fetch(name: str, folder: str | Path | None = None) -> list[Path]:
    """The checked files of a network: from `TLNET_DATA` if they are there, else downloaded once.

    With `folder`, download them there, in the layout that `TLNET_DATA` expects.
    """
    import pooch

    files = catalog()
    if name not in set(files.dataset):
        raise ValueError(f"There is no network {name!r} in the catalog: {', '.join(files.dataset.unique())}.")
    local = None if folder else os.environ.get("TLNET_DATA")
    downloads = pooch.Pooch(Path(folder or paths.downloads()) / name, base_url="", registry={}, urls={})
    found = []
    for row in files[files.dataset == name].itertuples():
        if local and (path := Path(local).expanduser() / name / row.file).exists():
            if pooch.file_hash(str(path)) != row.sha256:
                raise DataUnavailable(f"{path} is not the catalog's file: its SHA-256 differs. Replace or remove it.")
            found.append(path)
            continue
        downloads.registry[row.file], downloads.urls[row.file] = row.sha256, row.url
        pooch.get_logger().setLevel("WARNING")
        try:
            found.append(Path(downloads.fetch(row.file, downloader=pooch.HTTPDownloader(timeout=TIMEOUT))))
        except (OSError, ValueError) as error:
            why = "what arrived has the wrong SHA-256" if type(error) is ValueError else _cause(error)
            raise DataUnavailable(
                f"Could not download {name}/{row.file} from {urlsplit(row.url).hostname}: {why}. "
                f"Try again, or point TLNET_DATA at a folder that holds {name}/{row.file}."
            ) from error
    return found


def _cause(error: BaseException) -> str:
    """The innermost error, which names the trouble without the layers of HTTP client around it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error)
