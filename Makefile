PYTHON ?= python3
VENV ?= .venv
RUN = $(VENV)/bin/python -m

STORE ?= results
STUDIES = energy-fig1 energy-fig2 energy-fig3 energy-size energy-hubs heterogeneous-fig1 \
	heterogeneous-fig2 heterogeneous-fig3 heterogeneous-s1 heterogeneous-s2 race bulk
TABLES = delta_energy energy_slope second_eigenvalue modularity thresholds extrapolation detection \
	best_eigenvector
DRAW = $(RUN) detectability report --store $(STORE) --chart

.PHONY: demo test test-slow lint papers findings

demo: $(VENV)/.installed
	$(RUN) detectability run
	$(RUN) detectability report --out report.html
	@echo "To run the commands yourself: source $(VENV)/bin/activate"

test: $(VENV)/.installed-dev
	$(RUN) pytest --numprocesses 2 --dist worksteal -m "not slow"

test-slow: $(VENV)/.installed-dev
	$(RUN) pytest --numprocesses 2 -m slow

lint: $(VENV)/.installed-dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

papers: $(VENV)/.installed
	for study in $(STUDIES); do $(RUN) detectability run study $$study --store $(STORE) || exit; done

findings: $(VENV)/.installed
	for view in $(TABLES); do \
		$(RUN) detectability sql "from $$view" --store $(STORE) --out docs/findings/$$view.csv || exit; done
	$(DRAW) delta_energy --panels ppm --zoom --out docs/findings/delta-energy.png
	$(DRAW) energy_slope --panels "k = 5" --out docs/findings/slope.png
	$(DRAW) second_eigenvalue --panels "ppm, k = 5" --out docs/findings/second-eigenvalue.png
	$(DRAW) modularity --panels "k = 64" --zoom --out docs/findings/modularity.png
	$(DRAW) detection --panels "ppm, n = 20000" --out docs/findings/race.png
	$(DRAW) drawing --panels ppm --out docs/findings/networks.png
	$(DRAW) label_spectrum --panels "n = 4000" --out docs/findings/label-spectrum.png

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(RUN) pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(RUN) tests.compile_kernels & $(RUN) pip install --quiet --editable '.[dev]' && wait
	@touch $@
