"""From a file's name to its format and its bytes or text, within the size limit."""

import bz2
import gzip
import lzma
import re
import tarfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path, PurePath
from typing import Any
from zipfile import ZipFile, is_zipfile

MAX_BYTES = 1_000_000_000
MAX_CELLS = 250_000_000
COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# Left to choose among all code pages, charset-normalizer takes short Latin-1 files for rare alphabets.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "cp1250", "iso8859_2", "cp1251", "cp932", "gb18030"]
# How a format starts, whatever its file is called.
SIGNATURES = {
    ".net": rb"(%.*+\s++)*+\*(vertices|network)\s",
    ".mtx": rb"%%MatrixMarket",
    ".graphml": rb"<(?s:.*)\bgraphml\b",
    ".gexf": rb"<(?s:.*)\bgexf\b",
    ".gml": rb"((creator|version|#).*+\s++)*+graph\s*\[",
}
NOT_READ = {
    "a pickle, which can run code": rb"\x80[\x02-\x05]|PK(?s:.{28,90})/data\.pkl",
    "a UCINET DL file": rb"dl[\s,]+(n[rcm]?\s*=|n\s+\d|format\b)",
    "a Graphviz DOT file": rb'((//|#).*+\s++)*+(strict\s+)?(di)?graph\s*(\w+|".*")?\s*\{',
    "a GDF, VNA, Tulip or LEDA file": rb"nodedef>|\*(node|tie) data|\(tlp\s|LEDA\.GRAPH",
    "a DIMACS file": rb"(c\b.*+\s++)*+p (edge|sp|col|max|min) +\d+ +\d+",
    "an HDF5 or MATLAB 7.3 file": rb"\x89HDF|MATLAB 7\.3",
    "an R, Stata, SPSS, SQLite, Feather or PDF file": rb"RD[XA]\d\n|X\n\0|<stata_dta|\$FL2|SQLite f|ARROW1\0|%PDF-",
    "a Zstandard, 7-Zip or RAR archive": rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a",
    "a web page, or XML other than GraphML and GEXF": rb"<(\?xml|!doctype|html)",
}


class Explained(Exception):
    """An error whose message says it all, so that Jupyter shows it without the stack."""

    def _render_traceback_(self) -> list[str]:
        return [f"{type(self).__name__}: {self}"]


class InputError(Explained, ValueError):
    """An input is wrong or ambiguous. The message names the place and the mend."""


class MissingFile(InputError, FileNotFoundError):
    """A name leads to no file."""


def locate(source: str | Path) -> tuple[Path, str | None]:
    """The file that `source` names, and the part of it if it is written as `book.xlsx#Sheet` or `all.zip#file`."""
    path = Path(source).expanduser()
    book, _, part = str(path).rpartition("#")
    if path.is_file():
        return path, None
    if Path(book).is_file():
        return Path(book), part
    raise MissingFile(f"There is no file {path.absolute()}. Check its name and its folder.")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Name the file in whatever a library raises about it; each has its own exceptions."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{name} cannot be read: {cause}") from error


def check_limit(name: str, n_bytes: int = 0, n_cells: int = 0) -> None:
    if n_bytes > MAX_BYTES or n_cells > MAX_CELLS:
        raise InputError(
            f"{name} is past tlnet's limit of {MAX_BYTES:,} bytes unpacked and {MAX_CELLS:,} cells a file. "
            "Work on a sample of it, or leave out the columns that you do not need."
        )


@dataclass
class File:
    """An unpacked file. `kind` is the extension of its format: ".csv" for `Edges.CSV.gz`."""

    name: str
    kind: str
    data: bytes
    sheet: str | None = None
    notes: list[str] = field(default_factory=list)

    def text(self, encoding: str | None = None) -> str:
        """The contents with plain line ends. `encoding` is for a file that is not UTF-8: its companion may be."""
        from charset_normalizer import from_bytes

        # Tables of ids and codes are "messy" text, so mess rules nothing out.
        matches = from_bytes(self.data, steps=40, threshold=10, cp_isolation=ENCODINGS, preemptive_behaviour=False)
        match = min(matches, key=_unlikeliness)
        chosen = "cp1252 (Latin-1)" if "cp1252" in match.could_be_from_charset else match.encoding
        # Text in UTF-16 or UTF-32 has zero bytes, so these cannot be meant for a file without any.
        if encoding and not chosen.startswith("utf") and (b"\0" in self.data or b"\0" not in "a".encode(encoding)):
            with reading(self.name):
                return tidy(self.data.decode(encoding))
        if not chosen.startswith("utf") and not self.data.isascii():
            self.notes.append(f"{self.name}: read as {chosen}; if letters look wrong, pass encoding=")
        return tidy(str(match))


def _unlikeliness(match: Any) -> tuple[Any, ...]:
    """Bytes that are valid Unicode are meant as such. Of code pages that score alike, Latin-1 is the commonest."""
    if match.encoding in ("ascii", "utf_8") or match.bom:
        return ()
    garbled = bool(re.search("[\x80-\x9f]|[a-z]{3}[³¹]|[³¹£¯][a-z]", str(match)))  # as Michał is in Micha³
    return garbled, round(match.chaos, 2), -match.coherence, "cp1252" not in match.could_be_from_charset


def tidy(text: str) -> str:
    """Remove the differences that nobody can see: line ends, invisible marks, two ways to store an accent."""
    for old, new in (("\r\n", "\n"), ("\r", "\n"), ("\0", ""), ("\ufeff", ""), ("\u200b", ""), ("\xa0", " ")):
        if old[0] in text:
            text = text.replace(old, new)
    return unicodedata.normalize("NFC", text)


def open_file(source: str | Path) -> File:
    """The file, unpacked. Its first bytes may overrule its extension."""
    path, part = locate(source)
    name, inner = path.name, PurePath(path.name.lower().replace(".tgz", ".tar.gz"))
    with reading(name), COMPRESSED.get(inner.suffix, open)(path, "rb") as stream:
        inner, content = PurePath(inner.stem) if inner.suffix in COMPRESSED else inner, stream
        if inner.suffix in (".zip", ".tar"):
            member, content = _member(name, stream, inner.suffix, part)
            name, inner, part = f"{name}#{member}" if part else name, PurePath(member.lower()), None
        data = content.read(MAX_BYTES + 1)
        is_archive = data.startswith(b"PK") and is_zipfile(BytesIO(data))  # as workbooks and .npz files are
        check_limit(
            name, sum(item.file_size for item in ZipFile(BytesIO(data)).infolist()) if is_archive else len(data)
        )
    start = data[:5000].removeprefix(b"\xef\xbb\xbf").lstrip()
    kind = next((kind for kind, signature in SIGNATURES.items() if re.match(signature, start, re.I)), None)
    for what, signature in NOT_READ.items():
        if kind is None and re.match(signature, start, re.I):
            raise InputError(f"{name} is {what}: a format that tlnet does not read. Export it as CSV or GraphML.")
    return File(name, kind or inner.suffix, data, part)


def _member(name: str, stream: Any, kind: str, wanted: str | None) -> tuple[str, Any]:
    """The file asked for in an archive, or its only one. What macOS adds to an archive does not count."""
    archive: Any = ZipFile(stream) if kind == ".zip" else tarfile.TarFile(fileobj=stream)
    listed = archive.namelist() if kind == ".zip" else [item.name for item in archive if item.isfile()]
    files = [file for file in listed if not re.search(r"/$|(^|/)(\._|\.DS_Store|__MACOSX/)", file)]
    found = [file for file in files if wanted in (None, file, PurePath(file).name)]
    if len(found) != 1:
        example = f"{name}#{files[0] if files else 'edges.csv'}"
        raise InputError(f'{name} holds the files {files[:12]}. Say which to read, as in "{example}".')
    return found[0], archive.open(found[0]) if kind == ".zip" else archive.extractfile(found[0])
