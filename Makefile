# Every target makes the environment that it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
export NO_MKDOCS_2_WARNING := 1
export PATH := $(abspath $(BIN)):$(PATH)

IMPLEMENTATION ?= docs/examples/tree_backup.py:solve

.PHONY: check test test-slow lint docs serve golden libraries

check: .venv/has-core
	$(BIN)/nstep check $(IMPLEMENTATION)

test: .venv/has-test
	$(BIN)/pytest -n auto --maxprocesses 4

test-slow: .venv/has-dev
	$(BIN)/pytest -m slow -n auto --maxprocesses 4

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/has-docs
	$(BIN)/python -m docs.generators
	$(BIN)/python -m mkdocs build --strict

serve: .venv/has-docs
	$(BIN)/python -m docs.generators
	$(BIN)/python -m mkdocs serve

libraries: .venv/has-core
	$(BIN)/python -m tests.libraries.conformance

golden: .venv/has-core
	$(BIN)/nstep golden generate golden/nstep_golden
	$(BIN)/nstep golden matrix reference/nstep/faults/matrix.json

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml .ci/constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint .ci/constraints.txt --editable .
	@touch $@

.venv/has-%: pyproject.toml .ci/constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint .ci/constraints.txt --editable '.[$*]'
	@touch $@
