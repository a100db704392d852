PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test test-long lint

run: .venv/installed
	$(BIN)/orelight serve $(ARGS)

# More workers than cores, since many tests wait for a server.
test: .venv/installed-test
	$(BIN)/pytest -n 3 --dist worksteal -m "not long" $(ARGS)

# Fuzzing, kills, accuracy on real data, and the manual's longest examples.
test-long: .venv/installed-test
	$(BIN)/pytest -n 3 -m long --maxschedchunk 1 $(ARGS)

lint: .venv/installed-lint .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-test .venv/installed-lint: .venv/installed-%: .venv/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[$*]'
	touch $@
