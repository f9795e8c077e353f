import json
import os
import sys

import pytest

from learnboard_tui.basics.client_opening import installed_clients, open_client, opening_command
from learnboard_tui.errors import LearnboardError
from tests.sessions.transcripts import Claude

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The stand-in clients are scripts.")


def install(folder, name):
    folder.mkdir(exist_ok=True)
    record = "import json, sys; json.dump(sys.argv[1:], open('seen', 'w')); sys.exit(3)"
    (folder / name).write_text(f"#!{sys.executable}\n{record}\n")
    (folder / name).chmod(0o755)


@pytest.mark.parametrize(
    ("client", "options"),
    [("claude", []), ("codex", []), ("gemini", ["-i"]), ("copilot", ["-i"]), ("opencode", ["--prompt"])],
)
def test_the_prompt_arrives_as_one_argument_in_the_folder(tmp_path, monkeypatch, client, options):
    install(tmp_path / "bin", client)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    prompt = "계속해 $(echo no) `echo no`; 'a' \"b\"\nnext"
    assert installed_clients() == [client]
    assert open_client(client, prompt, str(tmp_path)) == 3
    assert json.loads((tmp_path / "seen").read_text()) == [*options, prompt]
    assert opening_command(client, "--help me")[-1] == " --help me"


def test_a_program_in_the_current_folder_is_not_the_users_client(tmp_path, monkeypatch):
    install(tmp_path, "claude")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    with pytest.raises(LearnboardError, match="not on your PATH"):
        open_client("claude", "hello", ".")


def test_reflect_says_where_the_text_goes_and_opens_the_client(cli, root, home, monkeypatch):
    Claude(home, root).prompt("Sort the imports before you finish")
    install(home / "bin", "gemini")
    monkeypatch.setenv("PATH", str(home / "bin"))
    done = cli("reflect", "--with", "gemini")
    assert done.code == 3 and "1 prompt in 1 session" in done.out and "its provider" in done.out
    assert json.loads((root / "seen").read_text()) == ["-i", "Run `learnboard reflect` and do what it says."]
    assert "not on your PATH" in cli("reflect", "--with", "codex").err
