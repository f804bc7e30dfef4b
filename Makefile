PYTHON ?= python3
VENV ?= .venv
RUN = $(VENV)/bin/python -m

STORE ?= results
STUDIES = energy-fig1 energy-fig3 energy-size energy-hubs heterogeneous-fig1 heterogeneous-fig2 \
	heterogeneous-fig3 heterogeneous-s1 heterogeneous-s2 race bulk energy-fig2
TABLES = delta_energy energy_slope second_eigenvalue modularity thresholds extrapolation detection \
	best_eigenvector
DRAW = $(RUN) detectability report --store $(STORE) --chart

.PHONY: demo test test-slow lint papers findings pictures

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
	$(RUN) detectability theory --store $(STORE)
	for view in $(TABLES); do \
		$(RUN) detectability sql "from $$view" --store $(STORE) --out docs/findings/$$view.csv || exit; done
	$(DRAW) delta_energy --panels ppm --zoom --out docs/findings/delta-energy.png
	$(DRAW) energy_slope --panels "k = 5" --out docs/findings/slope.png
	$(DRAW) second_eigenvalue --panels "ppm, k = 5" --out docs/findings/second-eigenvalue.png
	$(DRAW) modularity --panels "k = 64" --zoom --out docs/findings/modularity.png
	$(DRAW) detection --panels "ppm, n = 20000" --out docs/findings/race.png
	$(DRAW) drawing --panels ppm --out docs/findings/networks.png
	$(DRAW) label_spectrum --panels "n = 4000" --out docs/findings/label-spectrum.png

# The README's three commands, and two more for the primer.
pictures: STORE = results/pictures
pictures: MAKE_ROWS = $(RUN) detectability run ppm --store $(STORE) --seed 1
pictures: $(VENV)/.installed
	$(MAKE_ROWS) --n 500 --k 5 --delta 0:8:1 --target-se 0.003
	$(MAKE_ROWS) --n 5000 --k 5 --delta 0:9:0.5 --method belief_propagation,modularity,leiden --realizations 10
	$(RUN) detectability network example:les-miserables --store $(STORE)
	$(MAKE_ROWS) --n 100 --k 6 --delta 0,6,11 --measure degrees --realizations 1 --draw
	$(MAKE_ROWS) --n 400 --k 25 --delta 0,10,30 --measure energy --realizations 20
	$(DRAW) delta_energy --where "n = 500" --out docs/pictures/curve.png
	$(DRAW) controls --where "n = 500" --out docs/pictures/controls.png
	$(DRAW) detection --where "n = 5000" --out docs/pictures/methods.png
	$(DRAW) drawing --where "model = 'network'" --out docs/pictures/network.png
	$(DRAW) drawing --where "n = 100" --out docs/pictures/partition.png
	$(DRAW) spectrum --where "n = 400" --out docs/pictures/spectrum.png

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(RUN) pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(RUN) tests.compile_kernels & $(RUN) pip install --quiet --editable '.[dev]' && wait
	@touch $@
