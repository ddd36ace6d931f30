"""Every notebook, whatever it is about: it runs offline, survives ordinary edits, and is committed clean."""

import ast
import re
import threading
import warnings
from http.server import BaseHTTPRequestHandler, HTTPServer

import IPython.display
import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest

from tlnet import paths, plots
from tlnet.cli import main
from tlnet.datasets import DataUnavailable, catalog, download
from tlnet.notebook import NOT_FOUND, NOT_TESTED
from tlnet.runner.plan import plan

NOTEBOOKS = sorted(path.stem for path in paths.NOTEBOOKS.glob("*.ipynb"))
every_notebook = pytest.mark.parametrize("name", NOTEBOOKS)


def code_cells(name):
    return [cell for cell in nbformat.read(paths.NOTEBOOKS / f"{name}.ipynb", 4).cells if cell.cell_type == "code"]


def parameters(name, stand_ins):
    (run,) = plan([name], [])
    return {key: parameter.default for key, parameter in run.parameters.items()} | (run.stand_ins if stand_ins else {})


def uses_real_networks(values):
    words = [word for value in values.values() for word in (value if isinstance(value, list) else [value])]
    return any(word in set(catalog().dataset) for word in words if isinstance(word, str))


@pytest.fixture
def run_all(tmp_path, monkeypatch):
    """Run All with these parameter values, then move every slider to both ends. Returns the text that was shown.

    It runs in this process and renders no figure, which is several times quicker than a kernel.
    """
    shown, sliders = [], []
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TLNET_DATA", raising=False)
    monkeypatch.setattr(IPython.display, "display", lambda *values, **options: shown.extend(values))
    monkeypatch.setattr(plots, "save", lambda fig, name, table, **options: None)
    monkeypatch.setattr(plots, "slider", lambda draw, name, low, high, **options: sliders.append((draw, low, high)))

    def run(name, values):
        names = {"__name__": "__main__"}
        with plt.rc_context(), pd.option_context("display.precision", 3, "display.width", 160):
            for number, cell in enumerate(code_cells(name), 1):
                tree = ast.parse(cell.source)
                last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
                exec(compile(tree, f"{name}[{number}]", "exec"), names)
                shown.append(eval(ast.unparse(last), names))
                names |= values if "parameters" in cell.metadata.get("tags", []) else {}
                plt.close("all")
            for draw, *ends in sliders:
                for position in ends:
                    draw(position)
                    assert plt.get_fignums(), "the slider drew nothing"
                    plt.close("all")
        return "\n".join(str(getattr(value, "data", value)) for value in shown)

    return run


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """The catalog's files are all on a loopback server that refuses every request."""
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        catalog().assign(url=f"http://127.0.0.1:{server.server_port}/").to_csv(tmp_path / "catalog.csv", index=False)
        monkeypatch.setattr(download, "CATALOG", tmp_path / "catalog.csv")
        monkeypatch.setenv("TLNET_DOWNLOADS", str(tmp_path / "downloads"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield
        server.shutdown()


def one_of_each(values):
    """One network, a number where a list is usual, and another seed."""
    firsts = {key: value[0] for key, value in values.items() if isinstance(value, list) and value}
    return firsts | {"random_state": 7}


def one_repeat_and_lists_as_text(values):
    """papermill passes `-p networks cora,texas` on as that text."""
    texts = {key: ",".join(map(str, value)) for key, value in values.items() if isinstance(value, list) and value}
    return texts | {"repeats": 1}


@every_notebook
def test_a_notebook_runs_on_the_built_in_networks(name, tmp_path, monkeypatch, capsys):
    assert not uses_real_networks(parameters(name, stand_ins=True)), "it would download"
    monkeypatch.delenv("TLNET_DATA", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.chdir(tmp_path)
    assert main(["run", name, "--synthetic"]) == 0
    assert ("majority class" in capsys.readouterr().out) == name.startswith("11")
    figures = list((tmp_path / "figures-synthetic").glob("*.png"))
    assert figures and all(figure.with_suffix(".csv").exists() for figure in figures)


@every_notebook
@pytest.mark.parametrize("edit", [one_of_each, one_repeat_and_lists_as_text])
def test_a_notebook_and_its_sliders_survive_ordinary_edits(name, edit, run_all):
    values = parameters(name, stand_ins=True)
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        text = run_all(name, values | edit(values))
    assert not re.findall(r".*\bnan\b.*", text, re.IGNORECASE)


@pytest.mark.parametrize("name", [name for name in NOTEBOOKS if uses_real_networks(parameters(name, stand_ins=False))])
def test_offline_a_notebook_says_which_values_give_the_stand_ins(name, run_all, offline):
    with pytest.raises(DataUnavailable, match="parameters cell") as caught:
        run_all(name, {})
    advice = {}
    exec("\n".join(line.strip() for line in str(caught.value).splitlines() if line.startswith("    ")), {}, advice)
    defaults = parameters(name, stand_ins=False)
    assert set(advice) <= set(defaults) and not uses_real_networks(defaults | advice)


@every_notebook
def test_a_committed_notebook_is_executed_and_clean(name):
    code = code_cells(name)
    assert not [cell.source for cell in code if re.search("as_committed|NBVAL_", cell.source)]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1)), "run `make notebooks`"
    outputs = [output for cell in code for output in cell.outputs]
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    assert not re.search(r"site-packages|/(home|Users|tmp)/", str(outputs)) and str(paths.ROOT) not in str(outputs)
    claims = [output.get("data", {}).get("text/markdown", "") for output in outputs]
    assert not [text for text in claims if text.startswith((NOT_FOUND, NOT_TESTED))]


def test_the_index_links_every_other_notebook():
    cells = nbformat.read(paths.NOTEBOOKS / "00_start_here.ipynb", 4).cells
    assert re.findall(r"\]\((\w+)\.ipynb\)", "".join(cell.source for cell in cells)) == NOTEBOOKS[1:]
