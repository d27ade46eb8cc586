PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
NATIVE := $(shell find native -type f)

.PHONY: setup demo test lint sanitize kenlm peers reference dist check-install

setup: .venv/.built

demo: setup
	$(BIN)/jethro demo

test: setup
	$(BIN)/pytest

reference: setup
	$(BIN)/python tests/command_reference.py

# An sdist, and a wheel from it, in dist/.
dist: setup
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m build --no-isolation

check-install: setup
	.ci/install

# A test compares with kenlm, and skips without it.
kenlm: setup
	$(PIP) kenlm

# For the benchmarks. JoeyNMT itself asks for much that its models do not import.
peers: kenlm
	$(PIP) eflomal importlib_metadata plotly pyyaml subword-nmt tensorboard
	$(PIP) --no-deps joeynmt==2.3.0

lint: setup
	$(BIN)/ruff check src tests benchmarks .ci
	$(BIN)/ruff format --check src tests benchmarks .ci
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(NATIVE)

# Python itself is not instrumented, so the sanitizer is preloaded, and its leaks are not ours.
sanitize: setup
	PATH="$(CURDIR)/$(BIN):$$PATH" cmake -S . -B build/sanitized -G Ninja -DJETHRO_SANITIZE=ON \
		-DCMAKE_BUILD_TYPE=None -DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python" \
		-Dnanobind_DIR="$$($(BIN)/python -m nanobind --cmake_dir)" --log-level=WARNING
	$(BIN)/cmake --build build/sanitized -- --quiet
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 $(BIN)/python tests/sanitized.py build/sanitized \
		tests/smt tests/context/test_instances.py tests/advice/test_recommender.py \
		tests/advice/test_decoding.py tests/advice/test_mixer.py tests/memory/test_taught.py \
		tests/training/test_forged_models.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Without build isolation the compiler's output is reused, and the build tools are pinned too.
.venv/.built: pyproject.toml constraints.txt CMakeLists.txt $(NATIVE) | $(BIN)/pip
	$(PIP) nanobind scikit-build-core cmake ninja
	PATH="$(CURDIR)/$(BIN):$$PATH" $(PIP) --no-build-isolation --editable '.[cluster,dev,serve]' \
		--config-settings cmake.define.JETHRO_WERROR=$(if $(CI),ON,OFF)
	$(BIN)/python -m nanobind.stubgen --quiet --module jethro._native --output-file src/jethro/_native.pyi
	$(BIN)/python -m compileall -q src
	touch $@
