PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo app test test-browser test-engines test-scikit-learn test-windows lint docs messages coverage bench

$(BIN)/fourfold: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/tools: $(BIN)/fourfold requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	touch $@

demo: $(BIN)/fourfold
	$(BIN)/fourfold evaluate examples/smear.csv --truth biopsy --pred smear -o report.html
	@echo "The full report is in report.html."

app: $(BIN)/fourfold
	$(BIN)/fourfold app

# Every core has a worker, so BLAS needs no threads. Bytecode keeps pytest's rewritten asserts.
test: .venv/tools
	$(BIN)/python -m compileall -q src
	OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
		$(BIN)/python -m pytest --numprocesses auto --dist worksteal

test-browser: .venv/tools
	scripts/need_programs.sh chromium firefox-esr nginx=nginx-light openssl pdftotext=poppler-utils
	$(BIN)/python -m pip install --quiet playwright==1.66.1 axe-playwright-python==0.1.8 \
		websockets==17.4
	$(BIN)/python -m pytest tests/browser

test-engines: .venv/tools
	scripts/need_programs.sh java=openjdk-17-jre-headless initdb=postgresql
	$(BIN)/python -m pip install --quiet "dask[dataframe,distributed]==2026.11.0" \
		narwhals-dask==0.1.0 pyspark==4.3.0 "ibis-framework[postgres]==12.0.0"
	$(BIN)/python -m pytest tests/engines

# scikit-learn's own tests, with fourfold's functions in place of its. Fails if under 95% pass.
test-scikit-learn: .venv/tools
	$(BIN)/python scripts/scikit_learn_suite.py

# The main jobs, with Python for Windows under Wine, which it sets up. Needs micromamba.
test-windows:
	scripts/wine_python.sh -m pytest tests/windows

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

docs: $(BIN)/fourfold
	$(BIN)/python scripts/metric_reference.py > docs/metrics.md
	$(BIN)/python scripts/json_schema.py > src/fourfold/schema.json
	$(BIN)/python scripts/public_stub.py > src/fourfold/public.pyi
	$(BIN)/python scripts/references.py

# Adds the messages that lack a translation to the French catalogue.
messages: $(BIN)/fourfold
	$(BIN)/pybabel -q extract --mapping scripts/messages.cfg --no-location --sort-output --keyword Plural:1,2 --project fourfold --msgid-bugs-address "" \
		-o .venv/fourfold.pot src
	$(BIN)/pybabel -q update --no-fuzzy-matching --ignore-obsolete --ignore-pot-creation-date \
		--width 100 -D fourfold -i .venv/fourfold.pot -d src/fourfold/locale

coverage: .venv/tools
	$(BIN)/python -m pip install --quiet ppi-python==0.2.3 judgy==0.1.0
	$(BIN)/python -m benchmarks.coverage

bench: .venv/tools
	$(BIN)/python -m pip install --quiet rapidstats==0.4.2 skore==0.28.0
	$(BIN)/python -m pip install --quiet --no-deps sliceline==0.3.0
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m benchmarks.speed
