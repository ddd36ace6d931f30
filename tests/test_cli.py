import sys
from pathlib import Path

import nbformat
import papermill
import pytest

from tlnet import paths
from tlnet.cli import main
from tlnet.datasets import download
from tlnet.runner import Refusal
from tlnet.runner.execute import claim
from tlnet.runner.parameters import Parameter
from tlnet.runner.plan import missing_data, output_folder, plan
from tlnet.structure.compiled import compiled


@pytest.mark.parametrize(
    ("default", "annotation", "text", "value"),
    [
        (True, "", "false", False),
        ("x", "", "007", "007"),
        (None, "", "1e5", "1e5"),
        (0.5, "", "1", 1.0),
        ([0.1], "", "0.02, 0.5", [0.02, 0.5]),
        (["cora"], "", "['texas', \"webkb\"]", ["texas", "webkb"]),
        (["cora"], "", "texas", ["texas"]),
        (3, "int | None", "None", None),
    ],
)
def test_values_take_their_parameters_type(default, annotation, text, value):
    assert repr(Parameter("p", default, annotation).parse(text)) == repr(value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["05", "-p", "repeat", "2"], "Unknown parameter repeat. Did you mean repeats?"),
        (["05", "-p", "repeats", "two"], "repeats takes int"),
        (["99"], "no notebook 99"),
        (["00", "-p", "repeats", "2", "--update"], "--update needs"),
        (["00", "-p", "repeats", "2", "--out", str(paths.ROOT / "figures")], "holds committed results"),
        (["00", "--synthetic", "--out", str(paths.ROOT / "docs/../figures")], "holds committed results"),
    ],
)
def test_refusals(arguments, message, capsys):
    assert main(["run", *arguments]) == 1
    assert message in capsys.readouterr().err


def test_only_the_committed_run_writes_figures(monkeypatch, tmp_path):
    def folder(settings=(), synthetic=False):
        return output_folder(plan(["00"], settings), None, synthetic, False).name

    monkeypatch.chdir(paths.ROOT)
    assert (folder(), folder([("repeats", "2")]), folder(synthetic=True)) == (
        "figures",
        "results",
        "figures-synthetic",
    )
    monkeypatch.chdir(tmp_path)
    assert folder() == "results"
    with pytest.raises(Refusal):
        output_folder(plan(["00"], []), Path(__file__), False, False)


def test_a_failing_cell_is_shown_plainly_and_the_last_good_copy_stays(tmp_path, monkeypatch, capsys):
    cells = [nbformat.v4.new_code_cell(text) for text in ("divisor = 1", "print(6 / divisor)")]
    cells[0].metadata.tags = ["parameters"]
    monkeypatch.chdir(tmp_path)
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"language_info": {"name": "python"}}), "n.ipynb")
    assert main(["run", "n.ipynb", "-p", "divisor", "2"]) == 0
    assert main(["run", "n.ipynb", "-p", "divisor", "0"]) == 1
    error = capsys.readouterr().err
    assert "ZeroDivisionError: division by zero" in error and "Traceback" not in error
    assert nbformat.read("results/executed/n.ipynb", 4).cells[-1].outputs[0].text == "3.0\n"


def test_init_copies_everything_and_keeps_a_students_work(tmp_path):
    (tmp_path / "00_start_here.ipynb").write_text("mine")
    assert main(["init", str(tmp_path)]) == 0
    assert (
        len(list(tmp_path.glob("*.ipynb"))) == len(list(paths.NOTEBOOKS.glob("*.ipynb")))
        and (tmp_path / "data/example/edges.csv").exists()
    )
    assert (tmp_path / "00_start_here.ipynb").read_text() == "mine"


def write_notebook(*sources):
    cells = [nbformat.v4.new_code_cell(text) for text in sources]
    cells[0].metadata.tags = ["parameters"]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), "n.ipynb")


SAVE = "from tlnet import plots; import pandas; plots.save(plots.panels(1)[0], 'f', pandas.Series([size]))"


def test_a_run_uses_this_python_and_can_save_pdf(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    (tmp_path / "kernels/python3").mkdir(parents=True)
    (tmp_path / "kernels/python3/kernel.json").write_text('{"argv": ["no-such-python"], "display_name": "other"}')
    write_notebook("size = 1", f"import sys; assert sys.prefix == {sys.prefix!r}", SAVE)
    assert main(["run", "n.ipynb", "--pdf", "--out", "$HOME"]) == 0
    assert Path("$HOME/f.pdf").read_bytes().startswith(b"%PDF")


def test_papermill_itself_keeps_runs_with_other_parameters_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_notebook("size = 1", SAVE)
    for size in (2, 3):
        papermill.execute_notebook("n.ipynb", "out.ipynb", {"size": size}, progress_bar=False)
    assert [path.read_text().split()[-1] for path in sorted(Path("results").glob("size-*/f.csv"))] == ["2", "3"]


def test_a_second_run_into_a_busy_folder_is_refused(tmp_path, capsys):
    with claim(plan(["00"], []), tmp_path):
        assert main(["run", "00", "--out", str(tmp_path)]) == 1
    assert "Another run" in capsys.readouterr().err


def test_only_parameters_that_name_networks_are_fetched(monkeypatch):
    fetched = []
    monkeypatch.setattr(download, "fetch", fetched.append)
    assert missing_data(plan(["11"], [("label", "attack"), ("source", "Texas")])) is None and fetched == ["texas"]


def test_loops_compile_where_numba_can_write_nothing():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)  # with no file, numba finds no place for its cache either
    assert compiled(namespace["double"])(2) == 4
