# Each target sets up what it needs, inside this folder: .venv, ui/node_modules and .work.
export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.work/node/bin:$(PATH)
BIN := .venv/bin

.PHONY: demo test lint lint-python lint-page generate acceptance bench screenshots setup

demo: ## Train real runs and serve them. Options go into ARGS: make demo ARGS="--port 8081"
	@build/setup.sh demo
	@$(BIN)/mindinsight demo $(ARGS)

test: lint ## All checks and tests
	build/generate.sh --check
	cd ui && npm run --silent test
	@# Tests start hundreds of processes, which may be forbidden to keep what they compile.
	$(BIN)/python -m compileall -q mindinsight tests
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

lint: setup
	@$(MAKE) --no-print-directory -j 2 lint-python lint-page

lint-python:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-page:
	cd ui && npm run --silent lint && npm run --silent typecheck

generate: setup ## Rebuild the files that are generated and committed, the page among them
	build/generate.sh

acceptance: ## Slow checks: older releases, peers, installs and fuzzing
	@build/setup.sh acceptance
	$(BIN)/pytest -m acceptance --timeout 1800 $(ARGS)

bench: ## Speed and memory, as ratios to peers
	@build/setup.sh acceptance
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: setup ## Retake the pictures in docs/images from the demo
	$(BIN)/python -m tests.support.screenshots

setup:
	@build/setup.sh test
