import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from tlnet.report import check_outputs
from tlnet.report.folder import LOCK, OUTPUTS


def results(text):
    return dict.fromkeys(OUTPUTS, text.encode())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != LOCK}


def test_untouched_results_are_replaced_also_after_the_folder_moved(tmp_path):
    claim = check_outputs(tmp_path / "a")
    claim.write(results("first"))
    claim.write(results("second"))
    (tmp_path / "a").rename(tmp_path / "b")
    (tmp_path / "b" / "report.html").unlink()
    written = check_outputs(tmp_path / "b").write(results("third"))
    assert [path.read_text() for path in written] == ["third"] * 4


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_file_that_tlnet_did_not_write_is_kept_and_named_in_full(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text("mine")
    with pytest.raises(ValueError, match=re.escape(f"{tmp_path / name} is already there")):
        check_outputs(".")
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize("name", OUTPUTS)
def test_an_edit_is_kept_whether_made_before_or_during_the_run(name, tmp_path):
    check_outputs(tmp_path).write(results("first"))
    claim = check_outputs(tmp_path)
    (tmp_path / name).write_text("first, with my notes")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"{name} has been changed"):
        check_outputs(tmp_path)
    with pytest.raises(ValueError, match=f"{name} has been changed"):
        claim.write(results("second"))
    assert contents(tmp_path) == before


def test_an_input_is_kept_even_if_tlnet_wrote_it(tmp_path):
    check_outputs(tmp_path).write(results("first"))
    (tmp_path / "nodes.csv").symlink_to(tmp_path / "predictions.csv")
    with pytest.raises(ValueError, match="is an input"):
        check_outputs(tmp_path, [None, tmp_path / "nodes.csv"])


def test_links_folders_and_files_in_the_way_are_refused(tmp_path):
    (tmp_path / "predictions.csv").symlink_to(tmp_path / "nowhere")
    (tmp_path / "report.html").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match=r"predictions.csv is a link.*report.html is a folder"):
        check_outputs(tmp_path)
    with pytest.raises(ValueError, match="file is a file"):
        check_outputs(tmp_path / "file" / "results")


def test_of_runs_at_the_same_time_exactly_one_succeeds(tmp_path):
    together = Barrier(6)

    def run(text):
        claim = check_outputs(tmp_path)
        together.wait()
        try:
            claim.write(results(text))
        except ValueError as error:
            assert "Another run" in str(error)
            return None
        return text

    with ThreadPoolExecutor(6) as pool:
        (winner,) = filter(None, pool.map(run, "abcdef"))
    assert {(tmp_path / name).read_text() for name in OUTPUTS} == {winner}


def test_a_run_that_was_overtaken_keeps_the_others_results(tmp_path):
    slow = check_outputs(tmp_path)
    check_outputs(tmp_path).write(results("quick"))
    with pytest.raises(ValueError, match="Another run wrote"):
        slow.write(results("slow"))
    assert (tmp_path / "predictions.csv").read_text() == "quick"


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize("has_results", [False, True])
def test_a_failure_halfway_leaves_the_folder_as_it_was(step, has_results, tmp_path, monkeypatch):
    if has_results:
        check_outputs(tmp_path).write(results("first"))
    before, works = contents(tmp_path), getattr(Path, step)

    def fails(path, argument):
        if path.name == "to_check.csv":
            raise OSError("The disk is full, or the file is open in a spreadsheet")
        return works(path, argument)

    monkeypatch.setattr(Path, step, fails)
    with pytest.raises(OSError, match="disk is full"):
        check_outputs(tmp_path).write(results("second"))
    assert contents(tmp_path) == before
