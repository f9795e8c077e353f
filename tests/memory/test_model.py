import hashlib
import http.server
import json
import os
import shutil
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from learnboard_tui.config import Settings
from learnboard_tui.memory.embedding import download
from learnboard_tui.memory.embedding.loader import ModelLoader
from learnboard_tui.memory.errors import ModelError
from learnboard_tui.memory.facts import Facts
from learnboard_tui.project import Project
from tests.memory.fixtures import add, found, only_sqlite

PINNED_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"


@pytest.fixture
def model_folder(tmp_path):
    ModelLoader(Settings.model, None, None).load()
    tokenizer, weights = download.on_disk(Settings.model)
    folder = tmp_path / "model"
    folder.mkdir()
    shutil.copy(tokenizer, folder / "tokenizer.json")
    shutil.copy(weights, folder / "model.onnx")
    return folder


@pytest.fixture
def hub(model_folder, monkeypatch, tmp_path):
    """A hub on loopback that serves the real model, and an empty cache, for child processes."""
    state = SimpleNamespace(agents=[], paths=[], status=200, only_main=False, open=threading.Event())
    names = ["tokenizer.json", "onnx/model.onnx", "onnx/model_quantized.onnx"]

    def commit():
        return "a" * 40 if state.only_main else PINNED_COMMIT

    def content(name):
        return (model_folder / ("model.onnx" if name.endswith(".onnx") else "tokenizer.json")).read_bytes()

    def answer(path):
        if "/revision/" in path:
            data = {"id": Settings.model, "sha": commit(), "siblings": [{"rfilename": n} for n in names]}
        elif "/tree/" in path:
            data = [{"type": "file", "path": n, "oid": n, "size": len(content(n))} for n in names]
        else:
            return content(path)
        return json.dumps(data).encode()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.open.wait(60)
            state.agents.append(self.headers["User-Agent"])
            state.paths.append(self.path)
            body = answer(self.path)
            is_known = not state.only_main or PINNED_COMMIT not in self.path
            self.send_response(state.status if is_known else 404)
            self.send_header("X-Repo-Commit", commit())
            self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_GET = do_HEAD

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
        for name in ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
            monkeypatch.delenv(name, raising=False)
        yield state
        state.open.set()
        server.shutdown()


def python(code):
    opening = "from learnboard_tui.memory.facts import Facts; from learnboard_tui.project import Project\n"
    done = subprocess.run([sys.executable, "-c", opening + code], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def cached_weights():
    """As a new process finds them, since the hub's client reads the environment once."""
    find = (
        f"from learnboard_tui.memory.embedding.download import on_disk; files = on_disk({Settings.model!r})\n"
    )
    return python(find + "print(files[1] if files else '')")


def learnboard(*arguments):
    done = subprocess.run(["learnboard", "fact", *arguments], capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.slow
def test_offline_it_goes_by_keyword_and_says_so(root, offline):
    code, _, warning = learnboard("remember", "The car is red")
    assert code == 0 and "vector will be added later" in warning
    _, printed, warning = learnboard("search", "car", "--json")
    assert [fact["text"] for fact in json.loads(printed)] == ["The car is red"]
    assert "keyword only" in warning and warning.count("\n") == 1
    assert learnboard("embed")[0] == 1


@pytest.mark.slow
def test_a_hub_that_is_down_is_asked_only_once(root, hub):
    hub.status = 503
    hub.open.set()
    assert "fetching it failed" in python("print(Facts(Project('.')).remember('x').notice)")
    assert len(hub.agents) == 1


@pytest.mark.slow
def test_the_model_is_fetched_once_with_progress_and_no_telemetry(root, hub, monkeypatch, home):
    monkeypatch.setenv("CLAUDECODE", "1")
    hub.open.set()
    load = "seen = []; Facts(Project('.'), on_download=lambda *now: seen.append(now)).load_model()\n"
    assert python(load + "print(seen[-1][0] == seen[-1][1] > 10**7)") == "True"
    assert hub.agents and not any("agent/" in agent for agent in hub.agents)
    hub.agents.clear()
    assert (python(load + "print(seen)"), hub.agents) == ("[]", [])
    assert list(home.iterdir()) == []


@pytest.mark.slow
def test_a_mirror_of_main_serves_only_if_its_files_are_the_pinned_ones(root, hub, model_folder):
    hub.only_main = True
    hub.open.set()
    remember = "print(Facts(Project('.')).remember('x').notice)"
    tokenizer = model_folder / "tokenizer.json"
    genuine = tokenizer.read_bytes()
    tokenizer.write_bytes(genuine + b" ")
    assert "differs from the pinned one" in python(remember)
    assert not cached_weights()
    tokenizer.write_bytes(genuine)
    assert python(remember) == "" and cached_weights()
    hub.agents.clear()
    assert (python(remember), hub.agents) == ("", [])


@pytest.mark.slow
def test_of_another_models_weights_only_the_smallest_are_fetched(root, hub, monkeypatch):
    monkeypatch.setenv("LEARNBOARD_MODEL", "someone/another-model")
    hub.open.set()
    python("Facts(Project('.')).load_model()")
    assert {path.rpartition("/")[2] for path in hub.paths if ".onnx" in path} == {"model_quantized.onnx"}


@pytest.fixture
def socks_proxy():
    """Its port, and the ports that it was asked for. It connects only to loopback."""
    asked = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(64)
            self.request.sendall(b"\x05\x00")
            asked.append(int.from_bytes(self.request.recv(512)[-2:]))
            with socket.create_connection(("127.0.0.1", asked[-1])) as hub:
                self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
                hub.sendall(self.request.recv(1 << 16))
                while data := hub.recv(1 << 16):
                    self.request.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1], asked
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "works"), [("socks5h", True), ("socks", True), ("socks4", False)])
def test_behind_a_socks_proxy_and_with_the_older_cache_variable(
    root, hub, socks_proxy, scheme, works, monkeypatch, tmp_path
):
    port, asked = socks_proxy
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{port}")
    monkeypatch.setenv("HUGGINGFACE_HUB_CACHE", str(tmp_path / "older"))
    hub.open.set()
    notice = python("print(Facts(Project('.')).remember('x').notice)")
    if works:
        assert (notice, len(asked)) == ("", len(hub.agents))
        assert cached_weights().startswith(str(tmp_path / "older"))
    else:
        assert "any proxy" in notice and not hub.agents


@pytest.mark.slow
def test_a_half_downloaded_model_is_fetched_again(root, hub, tmp_path):
    hub.open.set()
    python("Facts(Project('.')).load_model()")
    os.truncate(next((tmp_path / "cache").rglob("*.onnx")), 5_000_000)
    assert python("print(repr(Facts(Project('.')).remember('x').notice))") == "''"


def test_a_slow_download_does_not_hold_up_an_impatient_caller(root, hub):
    assert "still being fetched" in python(
        "print(Facts(Project('.'), model_patience=1).remember('x').notice)"
    )


@pytest.mark.slow
def test_another_model_re_embeds_with_progress(facts, root, model_folder, monkeypatch):
    for number in range(70):
        add(facts, f"Note {number}")
    add(facts, "The car is red")
    assert facts.reembed() == 71
    monkeypatch.setenv("LEARNBOARD_MODEL", str(model_folder))
    with Facts(Project(root)) as changed:
        steps = []
        assert changed.unembedded() == changed.reembed(lambda *step: steps.append(step)) == 71
        assert (steps, changed.unembedded()) == ([(64, 71), (71, 71)], 0)
        assert found(changed, "automobile") == ["The car is red"]


@only_sqlite
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: os.truncate(folder / "model.onnx", 1000), "damaged or incomplete"),
        (lambda folder: os.truncate(folder / "tokenizer.json", 1000), "damaged or incomplete"),
        (shutil.rmtree, "needs a tokenizer.json"),
    ],
)
def test_a_broken_model_folder_loses_nothing(store, root, model_folder, monkeypatch, spoil, message):
    spoil(model_folder)
    monkeypatch.setenv("LEARNBOARD_MODEL", str(model_folder))
    with Facts(Project(root)) as facts:
        assert message in facts.remember("The car is red").notice
        assert found(facts, "car") == ["The car is red"]
        with pytest.raises(ModelError, match=message):
            facts.reembed()


def test_a_repository_cannot_stand_in_for_the_hubs_model(root, model_folder):
    shutil.copytree(model_folder, root / Settings.model)
    assert root not in Path(download.on_disk(Settings.model)[1]).resolve().parents
