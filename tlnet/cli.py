"""The `tlnet` command: run the notebooks, fetch the data, or copy the notebooks out for teaching."""

import argparse
import shutil
import sys
import time
from pathlib import Path

from tlnet import __version__, paths
from tlnet.runner import Refusal


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="tlnet", description="Classify the nodes of a network from a few labels.")
    parser.add_argument("--version", action="version", version=f"tlnet {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("run", help="run notebooks and write their figures")
    command.set_defaults(act=run)
    command.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a name, number or path; all by default")
    command.add_argument(
        "-p", nargs=2, action="append", default=[], dest="settings", metavar=("NAME", "VALUE"),
        help="set a notebook parameter; write a list as a,b",
    )  # fmt: skip
    command.add_argument("--out", type=Path, metavar="DIR", help="results by default; figures for a checkout's own run")
    command.add_argument("--synthetic", action="store_true", help="use small built-in networks; no download")
    command.add_argument("--pdf", action="store_true", help="also save each figure as PDF")
    command.add_argument("--update", action="store_true", help="also store the outputs in a checkout's notebooks")

    command = commands.add_parser("fetch", help="download the real networks ahead of a class")
    command.set_defaults(act=fetch)
    command.add_argument("names", nargs="*", metavar="NETWORK", help="all by default")
    command.add_argument("--to", type=Path, metavar="DIR", help="a folder to hand round, for TLNET_DATA")

    command = commands.add_parser("init", help="copy the notebooks and example tables into a folder")
    command.set_defaults(act=init)
    command.add_argument("folder", type=Path, metavar="DIR")

    arguments = parser.parse_args(argv)
    try:
        arguments.act(arguments)
    except (Refusal, OSError, ValueError) as error:
        print(f"tlnet: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("tlnet: interrupted. The same command goes on from what was finished.", file=sys.stderr)
        return 130
    return 0


def run(arguments: argparse.Namespace) -> None:
    from tlnet.runner.execute import announcements, claim, execute
    from tlnet.runner.plan import missing_data, output_folder, plan

    runs, synthetic = plan(arguments.notebooks, arguments.settings), arguments.synthetic
    if not synthetic and (why := missing_data(runs)):
        print(f"The real networks cannot be had. {why}\nRunning on synthetic networks instead.", flush=True)
        synthetic = True
    out = output_folder(runs, arguments.out, synthetic, arguments.update)
    with claim(runs, out):
        for number, each in enumerate(runs, 1):
            print(f"[{number}/{len(runs)}] {each.path.stem}", flush=True)
            start = time.perf_counter()
            copy = execute(each, out, synthetic, arguments.pdf)
            if arguments.update:
                shutil.copyfile(copy, each.path)
            print(f"{announcements(copy)}  done in {time.perf_counter() - start:.0f} s", flush=True)
    print(f"The {'synthetic ' * synthetic}results are in {out.resolve()}, with the executed notebooks in executed/.")


def fetch(arguments: argparse.Namespace) -> None:
    from tlnet.datasets import download

    for name in arguments.names or download.catalog().dataset.unique():
        print(f"{name}: {download.fetch(name.lower(), arguments.to)[0].parent.resolve()}", flush=True)


def init(arguments: argparse.Namespace) -> None:
    """Files that are already there may hold a student's work, and stay as they are."""
    folder = arguments.folder.resolve()
    copies = {path: folder / path.name for path in sorted(paths.NOTEBOOKS.glob("*.ipynb"))}
    copies |= {path: folder / "data" / "example" / path.name for path in sorted(paths.EXAMPLES.glob("*.*"))}
    for original, copy in copies.items():
        if copy.exists():
            print(f"Kept the existing {copy}")
        else:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)
    print(f"The notebooks are in {folder}. Start with: jupyter lab {folder / '00_start_here.ipynb'}")
