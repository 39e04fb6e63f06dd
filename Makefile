PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
export FSM_CALL_CACHE ?= $(CURDIR)/cache

.PHONY: all run install test test-slow test-wheel test-arm test-replay test-clients test-gguf bench bench-model bench-accuracy bench-commands bench-templates bench-arm bench-limits checker guard fuzz debug debug-print lint lint-strict clean re help

all: run

run: .venv/.base ## Answer data/input/ into data/output/; pass flags in ARGS
	$(BIN)/fsm-call run $(ARGS)

install: .venv/.extras ## Install into .venv, with all extras and the test dependencies

test: .venv/.extras ## Run the tests
	$(BIN)/pytest $(ARGS)

test-slow: .venv/.extras ## Run the tests that train, start other processes or compare at length
	$(BIN)/pytest -m slow $(ARGS)

test-wheel: ## Use the wheel without torch in an empty environment, at the lowest and at the newest versions
	PYTHON=$(PYTHON) tests/light_install.sh lowest
	PYTHON=$(PYTHON) tests/light_install.sh newest

test-arm: .venv/.extras .downloads/arm64/packages ## Check the Arm kernels and a whole prompt; needs Debian and its qemu-user-static
	benchmarks/robustness/arm_tests.sh .downloads/arm64

test-replay: .venv/.extras ## Replay every expected call of the data sets through a model that is certain of it
	$(BIN)/pytest tests/calling/test_replay.py -m replay $(ARGS)

test-clients: .venv/.clients ## Run agent frameworks against the server on Granite, and its page in Chromium
	$(BIN)/pytest tests/clients -m clients $(ARGS)

test-gguf: .venv/.gguf ## Test the GGUF back end; the first time builds llama.cpp, which takes minutes
	$(BIN)/pytest tests/llm_sdk/test_gguf.py $(ARGS)

bench: .venv/.peers ## Time steps and compiling beside the peers; needs no weights. ARGS=--record updates docs/
	$(BIN)/python -m benchmarks $(ARGS) steps compiling conformance plots summary

bench-model: .venv/.peers .venv/.gguf ## Time the whole product beside llama.cpp's server; docs/benchmarks.md says how to build that
	$(BIN)/python -m benchmarks $(ARGS) llama_cpp hybrids starting throughput scaling serving parallel deciding products

bench-accuracy: .venv/.peers ## Score calls and decisions on BFCL; takes hours on a CPU
	$(BIN)/python -m benchmarks $(ARGS) calls github penalties precision layout decisions

bench-commands: .venv/.peers ## Score and time real commands, untaught and learned; the last part needs llama.cpp
	$(BIN)/python -m benchmarks $(ARGS) apps commands feedback intents learning phrases requests restraint names learned

bench-templates: .venv/.peers ## Score what `learn` reaches from templates, Home Assistant's and a small teacher's among them
	$(BIN)/python -m benchmarks $(ARGS) templates home_assistant teacher

bench-arm: .venv/.extras ## Model the Arm products' cycles with llvm-mca 18 or later; LLVM_SUFFIX=-19 names Debian's
	$(BIN)/python -m benchmarks $(ARGS) arm

bench-limits: .venv/.extras ## Kill and resume runs, pass each limit, and run a million prompts
	$(BIN)/python -m benchmarks $(ARGS) kills refusals long_files

checker: .venv/.extras ## Train the shipped checkers; ARGS names more folders of examples. It takes hours without a GPU
	$(BIN)/python -m fsm_call.training.checker english $(ARGS)
	$(BIN)/python -m fsm_call.training.checker multilingual $(ARGS)

guard: .venv/.extras ## Train the shipped weights that tell a command from a mention; takes about twenty minutes
	$(BIN)/python -m fsm_call.training.speech $(ARGS)

FUZZ_SECONDS ?= 600
fuzz: fuzz-patterns fuzz-definitions fuzz-compiled fuzz-phrases ## Fuzz the four readers for ten minutes each, with bounds checks on

fuzz-%: .venv/.fuzzer
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.downloads/checked-kernels $(BIN)/python -m benchmarks.robustness.fuzz $* $(FUZZ_SECONDS)

debug: .venv/.base ## Run under pdb
	$(BIN)/python -m pdb -m fsm_call run $(ARGS)

debug-print: .venv/.base ## Run with a trace of every token
	$(BIN)/fsm-call run --verbose $(ARGS)

lint: .venv/.extras ## Run ruff on all code, and mypy and import-linter on the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lint-strict: lint ## The same, and mypy in strict mode
	$(BIN)/mypy --strict --allow-untyped-calls

clean: ## Remove caches and results; keep .venv and downloads
	rm -rf build data/output *.egg-info .mypy_cache .pytest_cache .ruff_cache cache/*
	find fsm_call llm_sdk benchmarks tests -name __pycache__ -prune -exec rm -rf {} +

re: ## Clean, then run
	$(MAKE) clean
	$(MAKE) run

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

.venv/.base: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/.extras: .venv/.base
	$(PIP) --editable '.[torch,teacher,serve,mcp,ray,test]'
	touch $@

# With its dependencies, xgrammar would pull in triton.
.venv/.peers: .venv/.extras
	$(PIP) apache-tvm-ffi llguidance matplotlib outlines-core sentencepiece
	$(PIP) --no-deps xgrammar
	touch $@

.venv/.clients: .venv/.extras
	$(PIP) --editable '.[clients]'
	touch $@

.venv/.gguf: .venv/.extras
	$(PIP) --editable '.[gguf]' gguf
	touch $@

.downloads/arm64/packages:
	benchmarks/robustness/arm_python.sh .downloads/arm64

.venv/.fuzzer: .venv/.base
	$(PIP) atheris
	mkdir -p .downloads
	touch $@
