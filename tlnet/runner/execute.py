"""Executing one notebook with papermill, and keeping a tidy copy."""

import logging
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import nbformat
import papermill
from filelock import FileLock, Timeout
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from tlnet.runner import Refusal
from tlnet.runner.plan import Run

WARNING_ORIGIN = re.compile(r"^.*\.py:\d+: (\w*Warning: .*\n)(  .*\n)?", re.MULTILINE)


def execute(run: Run, out: Path, synthetic: bool, pdf: bool = False) -> Path:
    """Run a notebook in the current folder and return its executed copy. A failure leaves the last copy whole."""
    copy = out / "executed" / run.path.name
    if copy.resolve() == run.path:
        raise Refusal(f"The executed copy would replace {run.path.name} itself. Choose another --out.")
    failed = copy.with_suffix(".failed.ipynb")
    environment = {
        "TLNET_OUT": str(out),
        "TLNET_CACHE": os.environ.get("TLNET_CACHE", str(out / ".cache")),
        "TLNET_SYNTHETIC": "1" if synthetic else "",
        "TLNET_HEADLESS": "1",
        "TLNET_PDF": "1" if pdf else "",
    }
    logging.getLogger("papermill").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        working = Path(scratch) / run.path.name
        try:
            papermill.execute_notebook(
                run.path,
                working,
                parameters=(run.stand_ins if synthetic else {}) | run.given,
                kernel_name="python3",
                kernel_manager_class=_this_python(environment),
                progress_bar=sys.stderr.isatty() and {"desc": "  cells", "leave": False},
                request_save_on_cell_execute=False,
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            )
        except papermill.PapermillExecutionError as error:
            _keep(working, failed)
            message = re.sub(r"\x1b\[[0-9;]*m", "", f"{error.ename}: {error.evalue}")
            raise Refusal(
                f"{run.path.stem} failed in cell [{error.exec_count}]:\n\n{message}\n\n"
                f"The cell and its traceback are in {failed.resolve()}."
            ) from error
        except DeadKernelError as error:
            raise Refusal(f"The kernel of {run.path.stem} died, most likely for lack of memory.") from error
        _keep(working, copy)
    failed.unlink(missing_ok=True)
    return copy


@contextmanager
def claim(runs: list[Run], out: Path) -> Iterator[None]:
    """Keep other runs of these notebooks out of the folder, where they would write files of the same names."""
    (out / "executed").mkdir(parents=True, exist_ok=True)
    with ExitStack() as locks:
        for name in {run.path.stem for run in runs}:
            try:
                locks.enter_context(FileLock(out / "executed" / f".{name}.lock", blocking=False))
            except Timeout:
                raise Refusal(f"Another run of {name} is writing to {out.resolve()}. Choose another --out.") from None
        yield


def _this_python(environment: dict[str, str]) -> type[AsyncKernelManager]:
    """Starts the kernel in the Python that runs tlnet, whichever one the user has installed as "python3"."""
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    # Jupyter reads the values as templates, in which $$ is a dollar sign.
    spec = KernelSpec(argv=command, language="python", env={k: v.replace("$", "$$") for k, v in environment.items()})
    return type("ThisPython", (AsyncKernelManager,), {"kernel_spec": spec})


def announcements(copy: Path) -> str:
    """What the cells tagged "announce" printed: the findings that someone at a terminal must not miss."""
    cells = [cell for cell in nbformat.read(copy, as_version=4).cells if "announce" in cell.metadata.get("tags", [])]
    return "".join(output.text for cell in cells for output in cell.outputs if output.get("name") == "stdout")


def _keep(working: Path, destination: Path) -> None:
    """Save without timings and paths, which differ from run to run and from machine to machine."""
    notebook: Any = nbformat.read(working, as_version=4)
    notebook.metadata.pop("papermill", None)
    for cell in notebook.cells:
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                output["text"] = WARNING_ORIGIN.sub(r"\1", output["text"])
    nbformat.write(notebook, destination)
