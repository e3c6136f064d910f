PYTHON ?= python3
BIN := .venv/bin
# pip is told not to compile, so Python must be free to, or every import is slow every time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test stress coverage lint

demo: .venv/installed
	$(BIN)/coverslip demo --out coverslip-demo

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadscope \
		--no-loadscope-reorder $(PYTEST_OPTIONS)

coverage:
	$(MAKE) test PYTEST_OPTIONS="--cov --cov-report term:skip-covered --cov-fail-under 90"

stress: .venv/installed
	COVERSLIP_STRESS=1 OMP_NUM_THREADS=1 $(BIN)/pytest tests/stress tests/tile_encoders/test_rows.py \
		tests/workflows/test_real_cohorts.py

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@
