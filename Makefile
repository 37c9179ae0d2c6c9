PYTHON ?= python3
BIN = .venv/bin

.PHONY: install run test lint

install: .venv/installed

run: install
	$(BIN)/hatelens

# Threads that spin while they wait would take the other process's core.
test: install
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable '.[dev]'
	touch $@
