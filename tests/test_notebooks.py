import re

import nbformat
import pytest

from tlnet import paths
from tlnet.cli import main
from tlnet.datasets import catalog
from tlnet.runner.plan import plan

NOTEBOOKS = sorted(path.stem for path in paths.NOTEBOOKS.glob("*.ipynb"))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_runs_on_the_built_in_networks(name, tmp_path, monkeypatch, capsys):
    (run,) = plan([name], [])
    run.given = run.stand_ins
    assert not set(run.words(True) + run.words(False)) & set(catalog().dataset), "it would download"
    monkeypatch.delenv("TLNET_DATA", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.chdir(tmp_path)
    assert main(["run", name, "--synthetic"]) == 0
    assert ("majority class" in capsys.readouterr().out) == name.startswith("11")
    figures = list((tmp_path / "figures-synthetic").glob("*.png"))
    assert figures and all(figure.with_suffix(".csv").exists() for figure in figures)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_committed_notebook_is_executed_and_clean(name):
    notebook = nbformat.read(paths.NOTEBOOKS / f"{name}.ipynb", 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    assert not re.search(r"site-packages|/(home|Users|tmp)/", str(outputs)) and str(paths.ROOT) not in str(outputs)
