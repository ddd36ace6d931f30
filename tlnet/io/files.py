"""From a file's name to its bytes or its text, within the size limit."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from pandas.io.common import extension_to_compression, get_handle

MAX_BYTES = 1_000_000_000
MAX_CELLS = 250_000_000
# Left to choose among all code pages, charset-normalizer takes short Latin-1 files for other alphabets.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]


class InputError(ValueError):
    """An input is wrong or ambiguous. The message names the place and the mend."""


def locate(source: str | Path) -> tuple[Path, str | None]:
    """The file that `source` names, and the sheet if it is written as `book.xlsx#Sheet`."""
    path = Path(source).expanduser()
    book, _, sheet = str(path).rpartition("#")
    if path.is_file():
        return path, None
    if Path(book).is_file():
        return Path(book), sheet
    raise FileNotFoundError(f"There is no file {str(source)!r}. Check its name and its folder.")


def kind_of(path: Path) -> str:
    """The extension that says what is inside: ".csv" for `Edges.CSV.gz`."""
    kinds = [suffix for suffix in map(str.lower, path.suffixes) if suffix not in extension_to_compression]
    if kinds and kinds[-1] in (".pkl", ".pickle", ".gpickle", ".joblib", ".pt"):
        raise InputError(f"{path.name} is a pickle, which can run code. Save its contents as CSV or Parquet.")
    return kinds[-1] if kinds else ""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in whatever a library raises about it; each has its own exceptions for damage."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{path.name} cannot be read ({error}). Check that it is whole and is what its extension says."
        ) from error


def check_limit(name: str, n_bytes: int = 0, n_cells: int = 0) -> None:
    if n_bytes > MAX_BYTES or n_cells > MAX_CELLS:
        raise InputError(
            f"{name} is past tlnet's limit of {MAX_BYTES:,} bytes unpacked and {MAX_CELLS:,} cells a file. "
            "Work on a sample of it, or leave out the columns that you do not need."
        )


def read_bytes(path: Path) -> bytes:
    """The unpacked contents of a file."""
    with reading(path), get_handle(path, "rb", compression="infer", is_text=False) as opened:
        file: Any = opened.handle
        # Seeking unpacks without keeping, so an oversize archive is refused in constant memory.
        file.seek(MAX_BYTES)
        check_limit(path.name, MAX_BYTES + len(file.read(1)))
        file.seek(0)
        data = file.read()
        if data.startswith(b"PK") and is_zipfile(BytesIO(data)):  # workbooks and .npz are archives too
            check_limit(path.name, sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()))
    return data


def read_text(path: Path, encoding: str | None = None) -> tuple[str, list[str]]:
    """A file's text with plain line ends, and a note if its encoding had to be guessed."""
    from charset_normalizer import from_bytes

    # Tables of ids and codes are "messy" text, so mess rules nothing out; and nearly any bytes are Latin-1.
    matches = from_bytes(read_bytes(path), cp_isolation=[encoding] if encoding else ENCODINGS, threshold=10)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise InputError(
            f"{path.name} is not text in {encoding or 'UTF-8, UTF-16 or Latin-1'}. "
            'Save it as UTF-8, or name its encoding, as in encoding="cp1251".'
        )
    text = tidy(str(match))
    guessed = match.encoding == "cp1252" and not encoding and not text.isascii()
    return text, [f"{path.name}: read as Latin-1"] if guessed else []


def tidy(text: str) -> str:
    """Remove the differences that nobody can see: line ends, invisible marks, two ways to store an accent."""
    for old, new in (("\r\n", "\n"), ("\r", "\n"), ("\0", ""), ("\ufeff", ""), ("\u200b", ""), ("\xa0", " ")):
        if old[0] in text:
            text = text.replace(old, new)
    return unicodedata.normalize("NFC", text)
