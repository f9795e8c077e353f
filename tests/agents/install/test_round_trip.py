"""Whatever a client's file holds, setting up changes no other value, and removal gives the bytes back."""

import json
import os
import random
import subprocess
import tomllib

import pytest

from learnboard_tui.agents.install import client_files
from learnboard_tui.agents.install.clients import all_clients
from learnboard_tui.agents.install.jsonc import JsoncDocument
from learnboard_tui.agents.install.report import Report
from learnboard_tui.agents.install.toml_document import TomlDocument
from learnboard_tui.errors import ConfigError

CODEX, GEMINI = ".codex/config.toml", ".gemini/settings.json"
TOP = [
    'model = "한글 # no comment"',
    "  ratio = 1.5 # why",
    'notes = """\n[mcp_servers.x]\n\\""" "\n"""',
    "raw = '''it's\n]'''",
    'list = [\n  {a = 1}, # one\n  "]",\n]',
    "'a.b' . c = 1979-05-27 07:32:00",
    "# [mcp_servers.learnboard]",
    "",
]
SERVERS = [
    ([], []),
    (['mcp_servers.db.command = "db"', '"mcp_servers".web.url = "u"'], []),
    (["mcp_servers = {}"], []),
    (["mcp_servers = {  } # none"], []),
    (['mcp_servers = { db = { command = "db" }, web.url = "u" }'], []),
    ([], ["[mcp_servers]"]),
    ([], ['[mcp_servers]\ndb.command = "db"\nweb = {url = "u"}']),
    ([], ['[mcp_servers.db]\ncommand = "db"', '[ "mcp_servers" . web ] # ours\nurl = "u"']),
]
TABLES = ['[projects."/a/b"]\ntrust_level = "trusted"', "[[skills]]\nname = 'x'", "[empty]", "# end  ", ""]
GAPS = ["", "", "", " ", "\n", "\n\n\t", ' // "c": {},  \n', "/* } */", "// 주석\u3000\n", "// a */\n"]


def some(chance, items):
    return chance.sample(items, chance.randint(0, len(items)))


def saved(chance, text):
    text = chance.choice(["", "\ufeff"]) + text + chance.choice(["", "\n", "\n\n", "\n  "])
    return text.replace("\n", chance.choice(["\n", "\r\n"]))


def any_toml(chance):
    keys, tables = chance.choice(SERVERS)
    keys, tables = keys + some(chance, TOP), tables + some(chance, TABLES)
    chance.shuffle(keys)
    chance.shuffle(tables)
    return saved(chance, "\n".join(keys + tables))


def any_jsonc(chance):
    def gap():
        return chance.choice(GAPS)

    def written(value):
        if isinstance(value, dict):
            members = (f"{gap()}{json.dumps(key)}{gap()}:{written(item)}" for key, item in value.items())
            return f"{gap()}{{{','.join(members)}{gap()}}}{gap()}"
        if isinstance(value, list):
            return f"{gap()}[{','.join(map(written, value))}{gap()}]{gap()}"
        return gap() + json.dumps(value) + gap()

    groups = [{"hooks": [{"command": "say done"}]}, {"hooks": []}]
    hooks = {event: some(chance, groups) for event in some(chance, ["BeforeTool", "AfterAgent", "Other"])}
    parts = [("hooks", hooks), ("mcpServers", dict(some(chance, [("db", {})]))), ("ui", "http://x")]
    return saved(chance, written(dict(some(chance, parts))))


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def add(name):
    client_files.add(None, all_clients()[name].for_user(), Report(), False)


def remove(name):
    client_files.remove(None, all_clients()[name].for_user(), Report())


@pytest.mark.parametrize("seed", range(60))
def test_generated_toml(home, seed):
    text = any_toml(random.Random(seed))
    path = put(home / CODEX, text)
    add("codex")
    found = tomllib.loads(path.read_text("utf-8-sig"))
    assert found["mcp_servers"].pop("learnboard").keys() == {"command", "args", "env_vars"}
    assert found == {"mcp_servers": {}, **tomllib.loads(text.removeprefix("\ufeff").replace("\r", ""))}
    remove("codex")
    assert path.read_bytes().decode() == text


@pytest.mark.parametrize("seed", range(60))
def test_generated_jsonc(home, seed):
    text = any_jsonc(random.Random(seed))
    path = put(home / GEMINI, text)
    add("gemini")
    put(path, path.read_bytes().decode().replace("launch.py gemini", "launch.py gemini --older"))
    add("gemini")
    found, theirs = JsoncDocument(path.read_text("utf-8")).value, JsoncDocument(text).value
    assert found["mcpServers"].pop("learnboard")
    assert all("launch.py" in str(found["hooks"][event].pop()) for event in all_clients()["gemini"].events)
    hooks = {event: [] for event in all_clients()["gemini"].events} | theirs.get("hooks", {})
    assert found == {"mcpServers": {}, **theirs, "hooks": hooks}
    remove("gemini")
    assert path.read_bytes().decode() == text


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        *(("codex", CODEX, text) for text in ("", "\n", "\ufeff")),
        *(("gemini", GEMINI, text) for text in ("", "\ufeff\r\n", "{}", "{\n}\n")),
        ("copilot", ".copilot/hooks/learnboard.json", '{"version": 1}'),
        ("opencode", ".config/opencode/plugins/learnboard.js", ""),
    ],
)
def test_an_empty_file_stays(home, client, name, text):
    path = put(home / name, text)
    add(client)
    remove(client)
    assert path.read_bytes().decode() == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('a = 1\nmcp_servers.learnboard.command = "old" # why\nb = 2\n', "a = 1\n # why\nb = 2\n"),
        ('mcp_servers = {db = {}, learnboard = {command = "old"}}', "mcp_servers = {db = {}}"),
        ("[mcp_servers]\nlearnboard = {args = []}\ndb = {}\n", "[mcp_servers]\ndb = {}\n"),
        ('[mcp_servers.learnboard.env]\nA = "1"\n# next\n[x]\n', "# next\n[x]\n"),
        ('[mcp_servers.learnboard]\nenv_vars = [\n"A", # mine\n]\n[x]\n', "# mine\n[x]\n"),
    ],
)
def test_our_entry_in_another_spelling(home, text, left):
    path = put(home / CODEX, text)
    add("codex")
    assert tomllib.loads(path.read_text())["mcp_servers"]["learnboard"]["args"][-1] == "mcp"
    remove("codex")
    assert path.read_text() == left


def test_what_the_user_adds_later_stays(home):
    path = put(home / GEMINI, '{"hooks": {}}')
    add("gemini")
    put(path, path.read_text().replace('"args"', '// mine\n"args"').replace("{", '{"ui": 1,', 1))
    remove("gemini")
    left = JsoncDocument(path.read_text())
    assert (left.value, left.comments) == ({"ui": 1, "hooks": {}, "mcpServers": {}}, ["// mine"])


def test_a_faulty_edit_is_not_saved(home, monkeypatch):
    path = put(home / CODEX, 'mcp_servers.db.command = "db"\nmodel = "x"\n')
    monkeypatch.setattr(TomlDocument, "_append", lambda self, table: self._splice(30, 30, table + "\n"))
    with pytest.raises(ConfigError, match="only its own entry"):
        add("codex")
    assert "learnboard" not in path.read_text() and not (home / ".codex/hooks.json").exists()


def test_a_read_only_file_stops_its_client_whole(cli, home):
    put(home / CODEX, "a = 1\n").chmod(0o444)
    assert "config.toml is read-only" in cli("init", "--user", "--agent", "codex").err
    assert os.listdir(home / ".codex") == ["config.toml"] and (home / CODEX).read_text() == "a = 1\n"


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_links_and_modes_stay(home, link):
    target = put(home / "dotfiles/codex.toml", "a = 1\n")
    target.chmod(0o640)
    (home / ".codex").mkdir()
    link(target, home / CODEX)
    add("codex")
    assert "learnboard" in target.read_text()
    remove("codex")
    assert target.samefile(home / CODEX) and target.read_text() == "a = 1\n"
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("name", [".gitconfig", ".config/git/attributes"])
@pytest.mark.parametrize("text", [None, "", "# mine", "# mine\r\n\r\n"])
def test_the_users_git_settings(cli, home, monkeypatch, name, text):
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    path = home / name
    path.unlink(missing_ok=True)
    if text is not None:
        put(path, text)
    cli("init", "--user", "--agent", "gemini")
    assert "learnboard" in path.read_text()
    cli("uninstall", "--user")
    assert (path.read_bytes().decode() if path.exists() else None) == text


@pytest.mark.parametrize("text", [None, "", "*.log", "*.log\r\n\r\n"])
def test_gits_list_of_excluded_files(cli, root, text):
    path = root / ".git/info/exclude"
    path.unlink(missing_ok=True)
    if text is not None:
        put(path, text)
    cli("init", "--agent", "claude")
    assert subprocess.run(["git", "check-ignore", "-q", ".mcp.json"]).returncode == 0
    cli("uninstall")
    assert (path.read_bytes().decode() if path.exists() else None) == text
