PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# The tests start many processes, each of which would compile every source file again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint dev browser

# make run ARGS="--port 8080 --humans games.zip"
run: $(VENV)/.run
	$(BIN)/python manage.py serve $(ARGS)

# make test ARGS=tests/engine
test: dev browser
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

dev: $(VENV)/.dev

browser: dev
	@test -n "$$SHOGI_TURING_CHROMIUM" || command -v chromium-headless-shell || command -v chromium \
		|| command -v chromium-browser || command -v google-chrome \
		|| $(BIN)/playwright install chromium \
		|| echo "Chromium could not be installed, so the browser tests will be skipped."

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name it: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	@touch $@

$(VENV)/.dev: pyproject.toml $(VENV)/.run
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e '.[dev,cluster,postgres]'
	@touch $@
