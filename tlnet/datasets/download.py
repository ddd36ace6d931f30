"""Finding the files of a real network, or downloading them once; every file is checked by SHA-256."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pandas as pd

from tlnet import paths
from tlnet.datasets.synthetic import BUILT_IN
from tlnet.io.files import Explained

CATALOG = Path(__file__).with_name("catalog.csv")
# Seconds to connect and between bytes: an offline machine should find out quickly.
TIMEOUT = (4, 30)
BUSY = (408, 425, 429, 500, 502, 503, 504)
WAITS = (1, 2, 4)  # seconds before each further attempt


class DataUnavailable(Explained, OSError):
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
            found.append(_download(downloads, row.file))
        except (OSError, ValueError) as error:
            why = "what arrived has the wrong SHA-256" if type(error) is ValueError else _cause(error)
            raise DataUnavailable(
                f"Could not download {name}/{row.file} from {urlsplit(row.url).hostname}: {why}.\n"
                f"Try again when you are online, or point TLNET_DATA at a folder that holds {name}/{row.file}.\n"
                f"Or go on with a built-in stand-in, by giving its name in place of {name!r}: {', '.join(BUILT_IN)}."
            ) from error
    return found


def _download(downloads: Any, file: str, attempt: int = 0) -> Path:
    """A busy server or a broken transfer is tried again. Having no connection, or a missing file, is not."""
    from pooch import HTTPDownloader

    try:
        path = Path(downloads.fetch(file, downloader=HTTPDownloader(timeout=TIMEOUT)))
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        broken = re.search("IncompleteRead|Read timed out|Connection aborted", repr(error))
        if attempt == len(WAITS) or not (status in BUSY or broken):
            raise
        time.sleep(WAITS[attempt])
        return _download(downloads, file, attempt + 1)
    # A download starts as a temporary file, which only its owner can read. Give it the rights of its folder.
    with suppress(OSError):
        path.chmod(path.parent.stat().st_mode & 0o644)
    return path


def _cause(error: BaseException) -> str:
    """The innermost error, which names the trouble without the layers of HTTP client around it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error)
