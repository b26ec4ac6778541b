# Needs only Python 3.11 or later. Each target makes .venv if it has to.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# pip compiles what it installs, but not an editable package.
COMPILE := $(BIN)/python -m compileall -q sjanalytics

.PHONY: demo test lint docs notebooks benchmark

demo: .venv/has-core
	$(BIN)/sjanalytics demo

test: .venv/has-test
	$(BIN)/pytest -n auto

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint sql

docs: .venv/has-core
	$(BIN)/python -m sjanalytics.cli.reference docs

notebooks: .venv/has-notebooks
	$(BIN)/python notebooks/rerun.py

benchmark: .venv/has-test
	$(BIN)/python -m benchmarks

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	$(COMPILE)
	touch $@

.venv/has-%: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	$(COMPILE)
	touch $@
