PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
DEMO := TRECQA_INDEX=indexes/demo $(BIN)/trecqa

.PHONY: demo test benchmark

demo: .venv/installed
	$(DEMO) models
	rm -rf indexes/demo
	$(DEMO) index examples/articles --include '*.md'
	$(DEMO) ask "Who discovered penicillin?" -k 1
	$(DEMO) ask "How long is the main span of the Golden Gate Bridge?" -k 1
	$(DEMO) ask "Who composed the first opera?" -k 1
	$(DEMO) sentences "bridge entities:PERSON" -k 2
	$(DEMO) topic add quakes "volcanoes and earthquakes" --example articles/krakatoa.md
	$(DEMO) index examples/articles --include '*'
	$(DEMO) filter
	$(DEMO) inbox

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile

benchmark: .venv/installed .peers/installed
	$(BIN)/python -m benchmarks $(DATA) $(ONLY)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

# The peers need PyTorch, so they live apart from the product.
.peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .peers
	.peers/bin/python -m pip install --quiet --requirement $<
	touch $@
