#!/usr/bin/env bash
# Runs the tests of the kernels and the hybrids, and a whole prompt, in the folder that arm_python.sh made.
set -euo pipefail
root=$(realpath "$1")
export WRITTEN_HYBRIDS=$root/hybrids
.venv/bin/python -m tests.llm_sdk.hybrids "$WRITTEN_HYBRIDS"
export PYTHONPATH=$root/packages:$PWD PYTHONHOME=$root/usr FSM_CALL_CACHE=$root/cache NUMBA_CACHE_DIR=$root/numba
python() { qemu-aarch64-static -cpu "$1" -L "$root" "$root/usr/bin/python3" "${@:2}"; }
python max,sve=off -m pytest -q -p no:cacheprovider --confcutdir tests/models/kernels -m '' -k 'sdot or smmla' \
  tests/models/kernels/test_{linear,attention}.py
python max,sve=off -m pytest -q -p no:cacheprovider --confcutdir tests/llm_sdk -m slow tests/llm_sdk/test_hybrids.py
python neoverse-n1 -m fsm_call run "Set a timer for 12 minutes" --model HuggingFaceTB/SmolLM2-135M-Instruct |
  tee /dev/stderr | grep -q '"name": "set_timer", "parameters": {"minutes": 12,'
