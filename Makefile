# Needs only Python 3.11 or later, git and make; `make lint` also needs npm, and Elasticsearch needs Maven.
# docs/development.md describes each target.

PYTHON ?=
SRC ?=
PORT ?= 8000
ARGS ?=
ELASTICSEARCH ?= 9 8
SECURITY ?= off on

BIN := .venv/bin
LOCAL := $(BIN)/python -m deploy.local
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
# Recipes read these from the environment, so that a path may hold any character.
export PYTHON SRC PORT

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help install compile run test test-elasticsearch lint services services-stop elasticsearch elasticsearch-stop
.PHONY: cluster cluster-stop chaos fuzz bench

help:
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1:\2/p' Makefile | awk -F: '{ printf "make %-19s %s\n", $$1, $$2 }'

install: compile ## Install refscope into .venv

# Where PYTHONDONTWRITEBYTECODE is set, as in many containers, each process would otherwise spend 0.4 s on bytecode.
compile: .venv/has-compile ## Compile the C++ front end, if its source has changed
	@$(BIN)/python -m compileall -q services api worker cli
	@$(BIN)/python -m deploy.compiling

run: compile ## Index SRC=folder (or the example), answer a query, and serve on PORT=8000
	@$(LOCAL) run

test: .venv/has-dev compile services ## Run every test, against a real search server, Redis and browser
	@$(BIN)/python -m tests.support.browser
	$(BIN)/pytest $(PARALLEL) $(ARGS)

test-elasticsearch: .venv/has-dev compile ## Run the search server's tests on ELASTICSEARCH='9 8', with SECURITY='off on'
	$(BIN)/python -m tests.support.on_elasticsearch $(ELASTICSEARCH:%=--version %) $(SECURITY:%=--security %) \
		-- $(PARALLEL) $(ARGS)

lint: .venv/has-dev node_modules/has-tools ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python lint/javascript.py

services: .venv/has-services ## Start OpenSearch and Redis on loopback, and write .local/env
	@$(LOCAL) services

services-stop: cluster-stop ## Stop them

elasticsearch: .venv/has-services ## Start Elastic's own server on loopback (ELASTICSEARCH=8 for the older one)
	@$(LOCAL) elasticsearch $(firstword $(ELASTICSEARCH))

elasticsearch-stop: ## Stop it
	@[ ! -x $(BIN)/python ] || $(LOCAL) elasticsearch-stop

cluster: compile services ## Start those, two workers and the API, and ingest SRC= through them
	@$(LOCAL) cluster

cluster-stop: ## Stop the API, the workers, OpenSearch and Redis
	@[ ! -x $(BIN)/python ] || $(LOCAL) stop

chaos: .venv/has-dev compile services ## Inject every fault during ingests, and check that no hit is lost or doubled
	$(BIN)/pytest tests/chaos tests/acceptance -m "" $(ARGS)

fuzz: .venv/has-dev .venv/has-fuzz compile ## Fuzz the parsers and the analysers
	$(BIN)/python -m fuzz $(ARGS)

bench: .venv/has-dev compile services ## Measure refscope beside ripgrep, csearch, cscope and GNU Global
	$(BIN)/python -m bench $(ARGS)

# `dev` needs all that these two extras do, and each run of pip takes seconds.
.venv/has-dev: pyproject.toml
	@sh deploy/install.sh dev,compile,services
	@touch $@ .venv/has-compile .venv/has-services

.venv/has-%: pyproject.toml
	@sh deploy/install.sh $*
	@touch $@

# The versions are exact and there is no lock file, which would record the registry's address.
node_modules/has-tools: package.json
	@command -v npm >/dev/null || { echo "make lint needs Node.js and npm, to check JavaScript" >&2; exit 2; }
	npm install --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@
