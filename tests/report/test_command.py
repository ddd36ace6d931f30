"""Notebook 11 as an analyst meets it."""

import shutil
from inspect import signature

import pandas as pd
import pytest

import tlnet
from tlnet.cli import main
from tlnet.paths import EXAMPLES, NOTEBOOKS
from tlnet.runner.plan import plan


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda **given: main(["run", "11", *(word for item in given.items() for word in ("-p", *map(str, item)))])


def test_the_notebook_hands_on_every_option_of_the_reader():
    (notebook,) = plan(["11"], [])
    options, text = set(signature(tlnet.read_network).parameters), next(NOTEBOOKS.glob("11_*")).read_text("utf-8")
    assert options <= set(notebook.parameters)
    assert {option for option in options if f"    {option}=" not in text} == {"edges", "nodes", "feature_table"}


def test_a_source_folder_labels_a_network_that_has_none(run, tmp_path, capsys):
    shutil.copytree(EXAMPLES, "last year")
    nodes = pd.read_csv(EXAMPLES / "nodes.csv")
    nodes.drop(columns="topic").to_csv("nodes.csv", index=False)
    assert run(edges=EXAMPLES / "edges.csv", nodes="nodes.csv", features="pages,venue,title", source="last year") == 0
    said = capsys.readouterr().out
    assert "accuracy cannot be measured" in said and "looks much like this network" in said
    predicted = pd.read_csv("results/predictions.csv").set_index("id").label
    truth = nodes.set_index(nodes.columns[0]).topic.dropna()
    assert (predicted[truth.index] == truth).mean() > 0.9


def test_the_users_own_file_stops_the_run_before_the_tables_are_read(run, tmp_path, capsys):
    (mine := tmp_path / "results" / "predictions.csv").parent.mkdir()
    mine.write_text("mine")
    assert run(edges="no such file.csv") == 1
    assert f"{mine} is already there" in capsys.readouterr().err and mine.read_text() == "mine"
