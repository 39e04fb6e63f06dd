"""Against a stand-in hub on loopback."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_hub_download

import fsm_call
from fsm_call.models.checkpoint import names
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.hub import fetch_gguf
from fsm_call.models.checkpoint.names import DEFAULT_MODEL, FALLBACK_MODEL, resolve
from fsm_call.models.checkpoint.template import ChatML, load_template
from fsm_call.notices import notice

OLD, NEW = "a" * 40, "b" * 40
FILES = dict.fromkeys(["tokenizer.json", "tokenizer_config.json", "config.json", "generation_config.json"], "{}")
FILES |= {"chat_template.jinja": "own", "model.safetensors": "w" * 2_500_000}
UNWANTED = {"pytorch_model.bin": "w", "onnx/model.onnx": "w", "onnx/config.json": "{}"}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        name, route, revision, file = re.match(
            r"(?:/api/models)?/([^/]+/[^/?]+)(?:/(tree|resolve)/(\w+)/?([^?]*))?", self.path
        ).groups()
        revision = hub.main if revision in (None, "main") else revision
        status, headers = hub.faults.get(name, (200, {}))
        if route == "resolve":
            status, headers = hub.download_faults.get(name, (status, headers))
            body = hub.files[file]
        elif route == "tree":
            body = json.dumps([{"type": "file", "oid": "0", "path": p, "size": len(t)} for p, t in hub.files.items()])
        else:
            body = json.dumps({"id": name, "sha": revision})
        self.send_response(status)
        facts = {
            "Content-Length": len(body),
            "X-Repo-Commit": revision,
            "ETag": hashlib.sha1(body.encode()).hexdigest(),
        }
        for header in (facts | headers).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode() * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.main, server.requests = FILES | UNWANTED, OLD, []
        server.faults, server.download_faults = {}, {}
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        notice.cache_clear()
        names.default_model.cache_clear()
        yield server
        names.default_model.cache_clear()
        server.shutdown()


def test_a_first_fetch_is_announced_and_whole_and_the_next_asks_nothing(hub, caplog, capfd):
    found = resolve("own/model", Part.ALL)
    assert {path.name for path in found.folder.iterdir()} == set(FILES) and found.revision == OLD
    assert "downloading the weights of own/model (2.5 MB)" in caplog.text and "%|" not in capfd.readouterr().err
    hub.requests.clear()
    assert resolve("own/model", Part.ALL) == found and not hub.requests


def test_compiling_fetches_no_weights(hub):
    assert {path.name for path in resolve("own/model", Part.TOKENIZER).folder.iterdir()} == set(FILES) - {
        "model.safetensors"
    }


def test_a_half_filled_cache_is_repaired_at_its_own_revision(hub):
    for file in ("tokenizer.json", "config.json", "model.safetensors"):
        hf_hub_download("own/model", file)
    hub.main = NEW
    found = resolve("own/model", Part.ALL)
    assert found.fingerprint == OLD and not found.lacks(Part.ALL) and load_template(found).render([]) == "own"


def test_a_half_filled_cache_is_never_used_in_silence(hub, monkeypatch):
    hf_hub_download("own/model", "tokenizer.json")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert resolve("own/model", Part.TOKENIZER).has("tokenizer.json")
    with pytest.raises(fsm_call.ModelError, match="offline.*lacks config.json, tokenizer_config.json"):
        resolve("own/model", Part.ALL)


def test_shards_are_all_fetched(hub):
    shards = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
    index = json.dumps({"weight_map": dict(zip("ab", shards, strict=True))})
    hub.files = {p: t for p, t in FILES.items() if p != "model.safetensors"} | dict.fromkeys(shards, "w")
    hub.files["model.safetensors.index.json"] = index
    (resolve("own/model", Part.ALL).folder / shards[1]).unlink()
    assert all(map(resolve("own/model", Part.ALL).has, shards))


def test_a_model_without_a_template_gets_a_warning_and_is_asked_for_once(hub, caplog):
    hub.files = {path: text for path, text in FILES.items() if path != "chat_template.jinja"}
    resolve("own/model", Part.ALL)
    hub.requests.clear()
    assert isinstance(load_template(resolve("own/model", Part.ALL)), ChatML) and not hub.requests
    assert "own/model: has no chat template" in caplog.text


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [
        (401, "RepoNotFound", "no such model; check the spelling"),
        (401, "GatedRepo", "is gated; accept its terms"),
        (403, "", r"refuses it \(403\)"),
        (429, "", r"limiting requests \(429\); try again"),
        (503, "", r"failing \(503\); try again"),
    ],
)
def test_errors_name_the_cause_and_the_cure(hub, status, code, message):
    hub.faults["own/model"] = status, {"X-Error-Code": code}
    with pytest.raises(fsm_call.ModelError, match=f"own/model: .*{message}"):
        resolve("own/model", Part.ALL)


def test_a_gate_that_only_stops_downloads(hub):
    hub.download_faults["own/model"] = 401, {"X-Error-Code": "GatedRepo"}
    with pytest.raises(fsm_call.ModelError, match="is gated"):
        resolve("own/model", Part.ALL)


def test_only_a_refusal_switches_the_default(hub, caplog):
    resolve(FALLBACK_MODEL, Part.ALL)
    for status in (429, 503):
        hub.faults[DEFAULT_MODEL] = status, {}
        with pytest.raises(fsm_call.ModelError, match=str(status)):
            resolve(None, Part.ALL)
    hub.faults[DEFAULT_MODEL] = 403, {}
    assert resolve(None, Part.ALL).name == FALLBACK_MODEL and f"using {FALLBACK_MODEL}" in caplog.text
    with pytest.raises(fsm_call.ModelError, match="refuses"):
        resolve(DEFAULT_MODEL, Part.ALL)


def test_offline_the_default_is_a_fallback_only_if_that_is_on_disk(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(fsm_call.ModelError, match="Qwen3-0.6B: .*offline"):
        resolve(None, Part.ALL)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    resolve(FALLBACK_MODEL, Part.ALL)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert resolve(None, Part.ALL).name == FALLBACK_MODEL


def test_a_gguf_file_is_found_by_its_quantisation(hub):
    hub.files = dict.fromkeys(["m-Q8_0.gguf", "m-IQ4_0.gguf", "mmproj-Q4_0.gguf", "README.md"], "w")
    hub.files |= {f"big/m.q4_0-0000{shard}-of-00002.gguf": str(shard) for shard in (1, 2)}
    first = fetch_gguf("own/m-GGUF", "Q4_0")
    assert first.read_text() == "1" and len(list(first.parent.iterdir())) == 2
    hub.requests.clear()
    assert fetch_gguf("own/m-GGUF", "q4_0") == first and not hub.requests
    with pytest.raises(fsm_call.ModelError, match="has no GGUF file of Q5_K; it has .*m-Q8_0.gguf"):
        fetch_gguf("own/m-GGUF", "Q5_K")


def test_a_large_download_shows_its_progress(hub, capfd, monkeypatch):
    monkeypatch.setattr("fsm_call.models.checkpoint.hub._WORTH_A_BAR", 10**6)
    monkeypatch.setenv("TQDM_POSITION", "-1")  # the hub's client then draws its bar without a terminal
    resolve("own/model", Part.ALL)
    shown = capfd.readouterr().err
    assert "model.safetensors: 100%" in shown and "config.json" not in shown


def test_offline_after_only_compiling_the_model_on_disk_is_used(hub, monkeypatch, caplog):
    resolve(DEFAULT_MODEL, Part.TOKENIZER), resolve(FALLBACK_MODEL, Part.ALL)
    assert names.model_name(None) == DEFAULT_MODEL
    names.default_model.cache_clear()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert resolve(None, Part.ALL).name == FALLBACK_MODEL and "can't be reached" in caplog.text


@pytest.mark.parametrize("name", ["C:\\models\\x", "d:/models/x", "models\\x"])
def test_a_mistyped_windows_path_is_no_hub_name(hub, name):
    with pytest.raises(fsm_call.ModelError, match="no such folder"):
        resolve(name, Part.ALL)
    assert not hub.requests
