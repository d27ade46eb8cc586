PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
NATIVE := $(shell find native -type f)

.PHONY: setup demo test lint

setup: .venv/.built

demo: setup
	$(BIN)/jethro demo

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check src tests benchmarks
	$(BIN)/ruff format --check src tests benchmarks
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(NATIVE)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Without build isolation the compiler's output is reused, and the build tools are pinned too.
.venv/.built: pyproject.toml constraints.txt CMakeLists.txt $(NATIVE) | $(BIN)/pip
	$(PIP) nanobind scikit-build-core cmake ninja
	PATH="$(CURDIR)/$(BIN):$$PATH" $(PIP) --no-build-isolation --editable '.[dev]' \
		--config-settings cmake.define.JETHRO_WERROR=$(if $(CI),ON,OFF)
	$(BIN)/python -m nanobind.stubgen --quiet --module jethro._native --output-file src/jethro/_native.pyi
	touch $@
