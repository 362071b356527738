# apt's rclpy is compiled for the system's Python.
PYTHON ?= $(if $(wildcard /opt/ros/$(ROS_DISTRO)/setup.sh),/usr/bin/python3,python3)
VENV ?= .venv
# Installed only where there is no torch yet. It may carry pip's options, to choose a build.
TORCH ?= torch==2.13.0

BIN := $(VENV)/bin
# A sourced ROS installation supplies rclpy.
ROS := $(if $(ROS_DISTRO),,ros-wheels)
STAMP := $(VENV)/.installed-$(or $(ROS_DISTRO),wheels)
INSTALLED_FROM := setup.py package.xml pyproject.toml launch $(wildcard launch/*.py) resource/nodes
comma := ,

.PHONY: learn setup models test lint

learn: setup
	$(BIN)/maskgcrl up franka_learn $(ARGS)

setup: $(STAMP)

# Tests download nothing, and skip the ones that need these models until they are there.
models: $(STAMP)-dev
	$(BIN)/python -c 'from maskgcrl.perception.open_vocab import *; load_detector(OpenVocabSettings(), "silhouette")'

test: lint
ifdef ARGS
	$(BIN)/python -m pytest $(ARGS)
else
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -m "not realtime" --numprocesses 2 --dist worksteal
	$(BIN)/python -m pytest -m realtime
endif

lint: $(STAMP)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "maskgcrl needs Python 3.11 or newer. Name one with PYTHON=.")'
	$(PYTHON) -m venv $(VENV)

$(STAMP): EXTRAS := $(ROS)
$(STAMP)-dev: EXTRAS := dev$(if $(ROS),$(comma)$(ROS))
$(STAMP) $(STAMP)-dev: $(INSTALLED_FROM) | $(BIN)/pip
ifdef ROS_DISTRO
	@! $(BIN)/pip -qq show ros-wheels-bootstrapper || { echo "$(VENV) holds the ROS wheels," \
	    "which clash with ROS $(ROS_DISTRO). Delete it, or name another with VENV=." >&2; exit 1; }
endif
	$(BIN)/pip -qq show torch || $(BIN)/pip install $(TORCH)
	$(BIN)/pip install --editable ".$(if $(EXTRAS),[$(EXTRAS)])"
	@touch $(STAMP) $@
