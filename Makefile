# Every target creates .venv when it is needed. PYTHON must be 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: figures test lab check-notebooks notebooks lint check-wheel check-colab bench accuracy

figures: .venv/.test
	$(BIN)/tlnet run

test: .venv/.test
	$(BIN)/pytest -n 2

lab: .venv/.lab
	$(BIN)/jupyter lab --ServerApp.root_dir=. notebooks/00_start_here.ipynb

# Only the cells marked NBVAL_CHECK_OUTPUT are compared; the others must run, and they assert their claims.
check-notebooks: .venv/.test
	$(BIN)/pytest --nbval-lax --nbval-current-env notebooks

# For maintainers: `figures`, and the fresh outputs stored in the committed notebooks.
notebooks: .venv/.test
	$(BIN)/tlnet run --update

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-wheel: .venv/.test
	bash .ci/check-wheel $(BIN)/python

# The tests and two notebooks again, with the older libraries of Google Colab.
check-colab:
	$(PYTHON) -m venv .venv-colab
	.venv-colab/bin/python -m pip install --quiet --constraint .ci/colab.txt --editable '.[test]'
	.venv-colab/bin/pytest -n 2 --ignore tests/test_notebooks.py
	.venv-colab/bin/tlnet run 00 11 --synthetic

bench: .venv/.bench
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/scale.py

accuracy: .venv/.test
	$(BIN)/python benchmarks/papers.py
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python benchmarks/transfer.py
	$(BIN)/python benchmarks/trust.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("tlnet needs Python 3.11 or newer: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

# A marker file for each extra of pyproject.toml that has been installed.
.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
