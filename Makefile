# Each target sets up what it needs: .venv, and a Redis server if PATH has none.

PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
PINS := deploy/constraints.txt
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint $(PINS)
# Puts the named servers, or either one, on PATH for the rest of the line.
servers = PATH="$$($(BIN)/python -m worker.demo.install $(1))" && export PATH &&

.PHONY: help demo test lint bench chaos lowest refit pins
.PRECIOUS: .venv/has-%

help:
	@echo 'make demo [FILE=path]   stream the sample, or your file, through a private server and worker'
	@echo 'make test               the tests; ARGS goes to pytest'
	@echo 'make lint               ruff, mypy and the import layers'
	@echo 'make bench [ONLY=name]  the benchmarks; EXTRAS=bertopic or EXTRAS=encoder adds those'
	@echo 'make chaos              the long fault runs, on Redis and Valkey'
	@echo 'make lowest             the tests of the commands, on the oldest dependencies that are allowed'
	@echo 'make refit              fit the judge of stories to the labelled corpora again'
	@echo 'make pins               bring $(PINS) into line with pyproject.toml'

# The shell reads FILE, so that its name may hold spaces. Not every shell expands the ~ in FILE=~/name.
demo: .venv/has-package
	@case "$$FILE" in "~/"*) FILE="$$HOME/$${FILE#??}";; esac; \
	exec $(BIN)/wirecluster demo $(ARGS) $${FILE:+-- "$$FILE"}

test: .venv/has-dev
	@$(call servers) $(BIN)/python -m pytest $(ARGS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-dev .venv/has-bench $(EXTRAS:%=.venv/has-%)
	@$(call servers) $(BIN)/python -m tests.benchmarks $(ONLY)

chaos: .venv/has-dev
	@$(call servers,redis-server valkey-server) $(BIN)/python -m pytest -m chaos $(ARGS)

lowest: .venv/has-package
	$(INSTALL) uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python .venv/lowest hypothesis jsonschema psutil pytest pytest-timeout
	@$(call servers) NUMBA_CACHE_DIR=.venv/lowest/kernels \
		.venv/lowest/bin/python -m pytest tests/cli tests/client tests/sources tests/wires $(ARGS)

refit: .venv/has-dev
	$(BIN)/python -m tests.benchmarks.refit

# Keeps each pin that still fits; ARGS=--upgrade takes the newest.
pins: | $(BIN)/pip
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--quiet --no-header --no-annotate --output-file $(PINS) $(ARGS)

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo 'wirecluster needs Python 3.11 or later: set PYTHON=path' >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml $(PINS) | $(BIN)/pip
	@echo 'Installing wirecluster and the packages that it needs into .venv' >&2
	@$(INSTALL) --editable .
	@touch $@

.venv/has-%: pyproject.toml $(PINS) | $(BIN)/pip
	@echo 'Installing wirecluster with its "$*" extra into .venv' >&2
	@$(INSTALL) --editable '.[$*]'
	@touch $@ .venv/has-package
