PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-install lint bench docs

demo: .venv/installed
	$(BIN)/python examples/demo.py

# Many tests start the command, or wait for a server. So the source is compiled first, and there are more workers than cores.
test: .venv/installed-dev
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m pytest -q -n 4 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# One missed target does not keep the other benchmarks from running.
BENCHMARKS := repositories builds run growth crawl cluster report dashboard editor
bench: .venv/installed-dev
	$(BIN)/python -m compileall -q src
	@failed=; for name in $(BENCHMARKS); do $(BIN)/python -u bench/$$name.py || failed="$$failed $$name"; done; \
	test -z "$$failed" || { echo "These benchmarks failed:$$failed"; exit 1; }

# Rewrites the tables that are made from the source.
docs: .venv/installed-dev
	$(BIN)/python tools/reference.py
	$(BIN)/python tools/guides.py --write
	$(BIN)/python tools/picture.py

# Installs unrot as a user would, outside the checkout, and runs the guides on each install.
test-install: .venv/installed-dev
	$(BIN)/python tools/installs.py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	touch $@
