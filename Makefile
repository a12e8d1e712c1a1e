# `make run` and `make test` set up .venv themselves. They need only Python 3.11 or later.

WILL_DO := -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))'
# The system's comes first, since it is built with optimisations, which pyenv's usually lack.
PYTHON ?= $(shell for p in /usr/bin/python3 python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p $(WILL_DO) 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
WORKERS ?= logical
PYTEST := $(BIN)/python -m pytest -n $(WORKERS) --maxprocesses 8 --dist worksteal
NEED ?= needs or firefox

.PHONY: run test test-rest fuzz negmas showdown train models lint lint-js clean

run: .venv/installed
	$(BIN)/dealhall run freight

test: .venv/installed-dev
	$(PYTEST) -m "not needs"

# The tests that need more than Python, or those with one need: make test-rest NEED=browser
test-rest: .venv/installed-dev
	$(PYTEST) -m "$(NEED)"

fuzz: .venv/installed-dev
	$(PYTEST) --hypothesis-profile long tests/test_fuzz.py

# Optional, 1.2 GB: NegMAS and ports of ANAC agents, for the example, its tests and the benchmarks.
negmas: .venv/made
	$(BIN)/python -m venv .venv-negmas
	.venv-negmas/bin/pip install --quiet --disable-pip-version-check negmas==0.16.0 \
		negmas-genius-agents==0.3.0 negmas-negolog==0.3.0 --editable .

# Optional, and large: PyTorch and the rest of what `dealhall train` needs.
train: .venv/installed
	$(INSTALL) torch==2.13.0
	$(INSTALL) --editable '.[train]'

# Optional, 155 MB in your cache, and it needs npm: the simulator of the duo battle.
showdown: .venv/installed
	$(BIN)/dealhall install showdown

# Optional: llama.cpp from conda-forge, and a model of 135 million parameters, for the tests that need a model.
models: .venv-llama/small.gguf

.venv-llama/bin/llama-server:
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv-llama" --channel conda-forge 'llama.cpp=*=cpu*'

.venv-llama/small.gguf: | .venv-llama/bin/llama-server .venv/installed-dev
	$(INSTALL) gguf huggingface_hub safetensors
	$(BIN)/python tests/models/prepare.py $@

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Optional, and it needs npm: Biome, to lint the pages, and axe-core, for their tests.
node_modules: package.json
	npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts
	@touch $@

lint-js: node_modules
	node_modules/.bin/biome ci --error-on-warnings

clean:
	rm -rf .venv .venv-negmas .venv-llama node_modules dist

.venv/made:
	@test -n "$(PYTHON)" || { echo "dealhall needs Python 3.11 or later, with venv (on Debian, python3-venv). Name one: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv
	@touch $@

.venv/installed: pyproject.toml .venv/made
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml .venv/made
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed
