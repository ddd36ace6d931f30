"""The folder of results: its files are replaced all or none, and only if tlnet wrote them as they are."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

OUTPUTS = ("predictions.csv", "report.html", "to_check.csv", "to_label.csv")
RECORD, LOCK = ".tlnet-results", ".tlnet-results.lock"
ELSEWHERE = "choose another output folder (--out)"


class ResultsFolder:
    """One run's claim on a folder, made before the costly work and checked again when it writes.

    A hidden record in the folder gains a line, a checksum and a name, for every file that tlnet writes there.
    A file that matches no line is someone's own work. Lines that appeared after the claim are another run's.
    """

    def __init__(self, folder: str | Path, inputs: Iterable[Any] = ()) -> None:
        self.path = Path(folder).expanduser().resolve()
        self.inputs = [Path(given).expanduser() for given in inputs if given and isinstance(given, str | Path)]
        self._seen = self._record()
        self._check()

    def write(self, contents: Mapping[str, bytes]) -> list[Path]:
        """Put these files in place, or raise and leave the earlier ones as they were."""
        self.path.mkdir(parents=True, exist_ok=True)
        with (
            FileLock(self.path / LOCK),
            TemporaryDirectory(prefix=".writing-", dir=self.path) as scratch,
            ExitStack() as undo,
        ):
            staging = Path(scratch)
            for name, content in contents.items():
                (staging / name).write_bytes(content)
            self._check()
            # Recorded first: whenever the run is cut short, every file in the folder is still known as tlnet's.
            lines = [*self._seen, *(_line(name, content) for name, content in contents.items())]
            (staging / RECORD).write_text("\n".join(lines) + "\n", "utf-8")
            for name in (RECORD, *contents):
                place, earlier = self.path / name, staging / f"earlier {name}"
                if place.exists():
                    shutil.copy2(place, earlier)
                (staging / name).replace(place)
                undo.callback(_restore, earlier, place)
            undo.pop_all()
            self._seen = lines
        return [self.path / name for name in contents]

    def _record(self) -> list[str]:
        record = self.path / RECORD
        return record.read_text("utf-8", errors="replace").splitlines() if record.exists() else []

    def _check(self) -> None:
        if file := next((place for place in (self.path, *self.path.parents) if place.is_file()), None):
            raise ValueError(f"{file} is a file, so it cannot hold the results: {ELSEWHERE}.")
        if self._record() != self._seen:
            raise ValueError(
                f"Another run wrote its results to {self.path} while this one was at work. They were kept, and "
                f"nothing was written. To keep both, {ELSEWHERE}; to replace them, start this run again."
            )
        if faults := [f"{self.path / name} {fault}." for name in OUTPUTS if (fault := self._fault(self.path / name))]:
            them = "it" if len(faults) == 1 else "them"
            raise ValueError(f"{' '.join(faults)} Nothing was changed. Move or rename {them}, or {ELSEWHERE}.")

    def _fault(self, file: Path) -> str | None:
        """Why a file in the folder may not be replaced."""
        if file.exists() and any(given.exists() and file.samefile(given) for given in self.inputs):
            return "is an input of this run"
        if file.is_symlink() or file.is_dir():
            return "is a link" if file.is_symlink() else "is a folder"
        if not file.exists() or _line(file.name, file.read_bytes()) in self._seen:
            return None
        if any(line.endswith(f"  {file.name}") for line in self._seen):
            return "has been changed since tlnet wrote it"
        return "is already there, and tlnet has no record of writing it"


def check_outputs(folder: str | Path, inputs: Iterable[Any] = ()) -> ResultsFolder:
    """Claim a folder for `write_results`, or refuse if that would replace one of `inputs` or anyone's own work."""
    return ResultsFolder(folder, inputs)


def _line(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _restore(earlier: Path, place: Path) -> None:
    if earlier.exists():
        earlier.replace(place)
    else:
        place.unlink()
