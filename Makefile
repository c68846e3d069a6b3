# Every target sets up what it needs in $(VENV).
PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)
SHELL := bash
.SHELLFLAGS := -eo pipefail -c
INSTALL = $(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: demo test test-embed lint man bench scorer spark installs lock

demo: $(VENV)/installed
	@rtk segment examples/news.jsonl | rtk tolerance | rtk weight | rtk detect | rtk report --fields event,size,headline
	@rtk detect examples/news.jsonl | rtk evaluate --fields records,topics,events,cost,bcubed_f1

test: $(VENV)/installed-dev
	OPENBLAS_NUM_THREADS=1 pytest --quiet --numprocesses 2 --dist worksteal

# PyTorch and a model of 400 MB are too much for every run, so they have an environment of their own.
test-embed:
	$(PYTHON) -m venv $(VENV)-embed
	$(VENV)-embed/bin/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock \
		'$(or $(TORCH),torch==2.13.0)' --editable '.[embed]' hypothesis pytest
	$(VENV)-embed/bin/pytest --quiet tests/embedding/with_model.py

lint: $(VENV)/installed-dev
	ruff check .
	ruff format --check .
	mypy

man: $(VENV)/installed-dev
	python man/generate.py

bench: $(VENV)/installed-bench
	python tests/benchmarks/run.py $(or $(DATA),$(error name a folder of corpora: make bench DATA=folder)) $(ARGS)

scorer: $(VENV)/installed-dev
	python tests/benchmarks/feeds.py $(or $(DATA),$(error name a folder of corpora: make scorer DATA=folder)) \
		rtk/events/builtin.scorer
	python tests/benchmarks/topics.py $(DATA) rtk/events/topics.scorer

spark: $(VENV)/installed-spark
	SPARK_LOCAL_IP=127.0.0.1 python examples/spark.py examples/train.jsonl examples/test.jsonl

# From a wheel and from a git URL, with the newest and the lowest dependencies, for each of PYTHONS.
installs: $(VENV)/installed-dev
	tests/installs.sh $(or $(PYTHONS),$(PYTHON))

lock: $(VENV)/installed-dev
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --extra bench --extra spark \
		--no-header --no-annotate pyproject.toml --output-file requirements.lock

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml requirements.lock | $(VENV)/bin/python
	@$(INSTALL) --editable .
	@touch $@

$(VENV)/installed-%: pyproject.toml requirements.lock | $(VENV)/bin/python
	@$(INSTALL) --editable '.[$*]'
	@touch $@ $(VENV)/installed
