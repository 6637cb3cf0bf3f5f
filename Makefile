PYTHON ?= python3
BIN := .venv/bin
TOOLCHAIN := gcc-avr avr-libc arduino-core-avr avrdude
# Also the simulated chip, the linter, and what the browser, service and example tests run.
DEBIAN := $(TOOLCHAIN) gcc g++ libsimavr-dev libelf-dev libzmq3-dev libcjson-dev \
	chromium nodejs npm systemd clang clang-tidy libclang-rt-dev

.PHONY: demo test lint firmware benchmark faults system

demo: .venv/base
	$(BIN)/tactile demo

test: system .venv/dev examples/node_modules
	$(BIN)/pytest -n 2

lint: system .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	clang-tidy --quiet firmware/src/core/*.cpp firmware/fuzz/*.cpp -- -std=c++14 -I firmware/fuzz
	clang-tidy --quiet firmware/src/main.cpp firmware/src/avr/*.cpp firmware/baseline/*.cpp -- -std=c++14 \
		--target=avr -mmcu=atmega2560 -O2 -DF_CPU=16000000L -I firmware/src/avr \
		$(addprefix -isystem /usr/,lib/avr/include $(addprefix share/arduino/hardware/arduino/avr/,cores/arduino variants/mega))
	clang-tidy --quiet host/tactiled/emulator/simavr/*.c examples/*.c --

firmware: .venv/base
	@! command -v apt-get >/dev/null || $(MAKE) --no-print-directory system DEBIAN='$(TOOLCHAIN)'
	$(BIN)/python firmware/build.py

benchmark: system .venv/dev firmware
	$(BIN)/python -m benchmarks $(SUITES)

faults: system .venv/dev
	TACTILED_LONG=1 $(BIN)/pytest --timeout 0 tests/faults

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/dev: .venv/base
	$(BIN)/pip install --quiet -e '.[dev,cnn]'
	touch $@

examples/node_modules: examples/package.json | system
	cd examples && npm install --no-audit --no-fund --no-package-lock
	touch $@

system:
	@if ! command -v apt-get >/dev/null; then echo "Without apt, install these yourself: $(DEBIAN)"; exit; fi; \
	missing=$$(for package in $(DEBIAN); do \
		case $$package in nodejs|npm) command -v npm >/dev/null && continue;; esac; \
		dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || echo $$package; done); \
	if [ -n "$$missing" ]; then \
		sudo=$$([ $$(id -u) = 0 ] || echo sudo); \
		$$sudo apt-get update -qq && $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $$missing; \
	fi
