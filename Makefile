PYTHON ?= python3
SITE ?= tokviz-site
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
unexport PYTHONDONTWRITEBYTECODE # the tests start many Pythons
PYTEST := $(BIN)/pytest --numprocesses=logical --maxprocesses=8
HEAVY := slow or reference or network

.PHONY: lab site tools test test-all test-installs bench notebooks screenshot

lab: .venv/.installed
	$(BIN)/tokviz lab $(ARGS)

site: .venv/.site
	$(BIN)/tokviz site "$(SITE)" $(ARGS)

tools: .venv/.tested node_modules/.installed

# nbval needs a lesson's cells in one process, hence loadfile.
test: tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	node_modules/.bin/biome lint --error-on-warnings
	node_modules/.bin/tsc
	$(PYTEST) --dist=loadfile -m "not ($(HEAVY))" --nbval tokviz tests docs README.md notebooks $(ARGS)

test-all: test
	$(PYTEST) --dist=worksteal -m "($(HEAVY)) and not install" $(ARGS)

test-installs: .venv/.tested
	$(PYTEST) --dist=worksteal tests/installs $(ARGS)

bench: .venv/.tested
	$(BIN)/python tests/benchmarks/bench.py $(ARGS)

notebooks: .venv/.tested
	$(BIN)/python scripts/run_notebooks.py $(ARGS)

screenshot: .venv/.tested
	$(BIN)/python tests/browser/screenshot.py docs/explorer.png

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "tokviz needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/.site: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[site]'
	touch $@ .venv/.installed

.venv/.tested: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[test]'
	touch $@ .venv/.installed .venv/.site

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
