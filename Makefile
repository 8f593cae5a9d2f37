PYTHON ?= python3
NEWER_PYTHON ?= >=3.12
VENV ?= .venv
BIN := $(VENV)/bin
UV := $(or $(shell command -v uv),.tools/bin/uv)
READY := $(VENV)/.ready
COMPILE := $(UV) pip compile --quiet --universal --python-version 3.11 --custom-compile-command "make lock"
LOCK := $(COMPILE) --generate-hashes --all-extras pyproject.toml
TOOLBOX := mlflow openapi-python-client schemathesis

.PHONY: serve test faults tools newest smoke lint bench soak lock

serve: $(READY)
	@exec $(BIN)/foldwise serve $(ARGS)

test: $(READY)
	$(BIN)/pytest -n 2 --dist loadfile -m "not faults and not tools" $(ARGS)

faults: $(READY)
	$(BIN)/pytest -m faults $(ARGS)

tools: $(READY)
	UV=$(abspath $(UV)) $(BIN)/pytest -m tools $(ARGS)

# The newest scikit-learn needs a newer Python than foldwise does.
newest: | $(UV)
	$(MAKE) test VENV=.venv-newest PYTHON="'$(NEWER_PYTHON)'"

smoke: $(READY)
	.ci/smoke $(UV) $(BIN)/python

bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

soak: $(READY)
	$(BIN)/python -m benchmarks.soak $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: | $(UV)
	$(LOCK) -o requirements.txt
	$(LOCK) --group dev --constraints requirements.txt -o requirements-dev.txt
	for tool in $(TOOLBOX); do \
		$(COMPILE) --no-annotate --group $$tool -o tests/toolbox/$$tool.txt || exit; \
	done

$(READY): requirements-dev.txt pyproject.toml | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) $(VENV)
	$(UV) pip install --quiet --python $(VENV) --compile-bytecode --require-hashes -r requirements-dev.txt
	$(UV) pip install --quiet --python $(VENV) --no-deps --editable .
	touch $@

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
