PYTHON ?= python3
VENV ?= .venv
RUN = $(VENV)/bin/python -m

.PHONY: demo test lint

demo: $(VENV)/.installed
	$(RUN) compute.run
	$(RUN) reports --out report.html
	@echo "To run the commands yourself: source $(VENV)/bin/activate"

test: $(VENV)/.installed-dev
	$(RUN) pytest --numprocesses 2

lint: $(VENV)/.installed-dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(RUN) pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(RUN) pip install --quiet --editable '.[dev]'
	@touch $@
