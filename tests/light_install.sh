#!/usr/bin/env bash
# Installs the wheel without torch into an empty environment, at the `lowest` or the `newest` allowed versions, and uses it
# outside the checkout.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH
export FSM_CALL_CACHE=$work/cache
mkdir "$work/source"
cp -r "$checkout"/{fsm_call,llm_sdk,pyproject.toml,README.md,LICENSE} "$work/source"
cd "$work"
"${PYTHON:-python3}" -m venv --without-pip env
pip=("${PYTHON:-python3}" -m pip --quiet --python env/bin/python)
"${PYTHON:-python3}" -m pip wheel --quiet --no-deps ./source
env/bin/python - "$1" > pins.txt <<'END'
import re, sys, tomllib
project = tomllib.load(open("source/pyproject.toml", "rb"))["project"]
for needed in project["dependencies"] + project["optional-dependencies"]["serve"] if sys.argv[1] == "lowest" else ():
    print(*re.match(r"(.+)>=([^,]+)", needed).groups(), sep="==")
END
rm -r source
"${pip[@]}" install --no-compile --constraint pins.txt "$(ls ./*.whl)[serve]"
# `learn` reads files that nothing below does.
(cd "$checkout" && find fsm_call llm_sdk -type f ! -path '*/__pycache__/*') | (cd env/lib/*/site-packages && xargs ls > /dev/null)
megabytes=$(du -s --block-size=MB env | tr -dc 0-9)
echo "$1 versions: $megabytes MB"
test "$1" = lowest || test "$megabytes" -lt 400  # a new install gets the newest

PATH=$work/env/bin:$PATH
model=(--model HuggingFaceTB/SmolLM2-135M-Instruct)
echo '[{"name": "timer", "description": "Start a timer.", "parameters": {"minutes": {"type": "integer"}}}]' > f.json
echo '{"type": "object", "properties": {"minutes": {"type": "integer"}}, "required": ["minutes"]}' > s.json
asked="timer for 17 minutes"
fsm-call compile f.json "${model[@]}"
fsm-call run "$asked" --functions_definition f.json "${model[@]}" | grep '"minutes": 17'
fsm-call run "$asked" --functions_definition f.json "${model[@]}" --decide | grep '"status": "call"'
fsm-call extract "$asked" --schema s.json "${model[@]}" | grep '"minutes": 17'
fsm-call run "$asked" --functions_definition f.json --model "$checkout/tests/fixtures/learned-2" | grep '"minutes": 17'
python - "${model[@]}" <<'END'
import importlib.util, re, subprocess, sys, urllib.request
assert not importlib.util.find_spec("torch")
command = ["fsm-call", "serve", "--port", "0", "--functions_definition", "f.json", *sys.argv[1:]]
with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
    try:
        url = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+", line)))
        assert b"import" in urllib.request.urlopen(f"{url}/page/main.js").read()
        assert b'"minutes":17' in urllib.request.urlopen(f"{url}/v1/decide", b'{"prompt": "timer for 17 minutes"}').read().replace(b" ", b"")
    finally:
        server.terminate()
END
