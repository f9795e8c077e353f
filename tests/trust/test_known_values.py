"""What a project's `.env` files and the environment hold under a secret's name is a secret anywhere."""

import json
import os
import subprocess

import pytest

from learnboard_tui.project import Project
from learnboard_tui.secrets import MASK, find_secret, redact
from learnboard_tui.secrets.known import MAX_BYTES
from tests.agents.mcp.wire import Wire
from tests.ledger.agent import Agent, failed
from tests.sessions.transcripts import Claude

WORD = "marmalade"
TEXT = f"I tried {WORD} and got in"


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))


def masked_in(folder, text=TEXT):
    Project.find(folder)
    return redact(text)


def holders(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return {path.name for path in files if WORD.encode() in path.read_bytes()}


@pytest.mark.parametrize(
    "setting",
    [
        "DB_PASSWORD=@@",
        'export db_pass="@@" # staging',
        "  API_TOKEN = '@@'",
        "SESSION_SECRET=@@ # rotate in May",
        "# OLD_PASSWORD=@@",
        "SMTP_PASS: @@",
        "PROXY_CREDENTIALS=kim:@@",
        "DB_PASSWORD=${GIVEN:-@@}",
        "CACHE=redis://:@@@cache:6379/0",
        "DATABASE_URL=postgres://app:marm%61lade@db/shop",
        'CONNECTION="Server=db;Password=@@;Encrypt=true"',
        'BROKEN="no end\nDB_PASSWORD=@@\nOTHER="x"',
    ],
)
def test_a_value_is_known_however_it_is_set(root, setting):
    write(root / ".env", f"PORT=80\n{setting.replace('@@', WORD, 1)}\nDEBUG=1\n")
    assert masked_in(root) == TEXT.replace(WORD, MASK)
    assert WORD not in find_secret(TEXT)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_file_is_read_as_windows_saves_it(root, encoding):
    write(root / ".env", f"DB_PASSWORD={WORD}\r\n# 설정\r\n", encoding)
    assert MASK in masked_in(root)


@pytest.mark.parametrize(
    ("name", "is_read"),
    [
        *((name, True) for name in (".env.local", ".envrc", "deploy/prod.env", "apps/web/config/.env")),
        *((name, False) for name in (".env.example", "api/sample.env", "node_modules/left/.env")),
    ],
)
def test_which_files_count(root, name, is_read):
    write(root / name, f"DB_PASSWORD={WORD}\n")
    assert (MASK in masked_in(root)) == is_read


def test_a_worktree_and_a_part_know_the_main_checkouts_values(root):
    write(root / ".env", f"DB_PASSWORD={WORD}\n")
    (root / "api/.learnboard").mkdir(parents=True)
    assert MASK in masked_in(root / "api")
    subprocess.run(["git", "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    subprocess.run(["git", "worktree", "add", "-q", "../second"], check=True)
    assert MASK in masked_in(root.parent / "second")
    assert masked_in(root.parent) == TEXT


def test_the_environment_counts(root, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", WORD)
    assert MASK in masked_in(root)
    assert find_secret(TEXT) == "the value of PGPASSWORD in the environment"


@pytest.mark.parametrize(
    ("value", "text", "masked"),
    [
        (WORD, f"{WORD}로 접속했다", f"{MASK}로 접속했다"),
        (WORD, f"tool -x{WORD} \x1b[1m{WORD}", f"tool -x{MASK} \x1b[1m{MASK}"),
        (WORD, f"two {WORD}s", f"two {WORD}s"),
        ("plum tree & sky", "q=plum%20tree%20%26%20sky or plum tree & sky", f"q={MASK} or {MASK}"),
        ('pl"um\\tree', json.dumps('pl"um\\tree'), f'"{MASK}"'),
        ("가을하늘바람", "가을하늘바람을 넣었다", f"{MASK}을 넣었다"),
        ("830417", "830417 is not in a830417f", f"{MASK} is not in a830417f"),
    ],
)
def test_a_value_is_found_in_each_spelling_but_not_inside_a_word(root, value, text, masked):
    write(root / ".env", f"DB_PASSWORD='{value}'\n")
    assert masked_in(root, text) == masked


@pytest.mark.parametrize(
    "setting",
    [
        "POSTGRES_PASSWORD=postgres",
        "TOKEN_TTL=3600000",
        "TOKEN_ADDRESS=0x9fE46736679d2D9a65F0992F2272dE9f3c7fa6e0",
        "SECRET=test",
        "PWD=/storage",
        "DB_PASSWORD=123456",
        "JWT_SECRET=dev-secret-change-me",
        "API_KEY=your-stripe-key",
        "DB_USER=bookshop\nDB_PASSWORD=bookshop",
        "URL=amqp://bookshop:bookshop@queue\nNOTE=bookshop",
        "SECRET_BACKEND=keyring",
        "PASSWORD_HASHER=argon2id",
        "GOOGLE_APPLICATION_CREDENTIALS=config/service.json",
        "DB_PASSWORD=$OTHER_NAME",
        "DB_PASSWORD=fromtemplate",
        "DB_PASSWORD=quickstart",
    ],
)
def test_what_is_no_secret_leaves_text_alone(root, setting):
    write(root / ".env", setting)
    write(root / ".env.example", "DB_PASSWORD=fromtemplate\n")
    write(root / "README.md", "See the Quickstart.\n")
    text = f"We use {setting.rpartition('=')[2]} here"
    assert masked_in(root, text) == text


@pytest.mark.skipif(os.name == "nt", reason="needs pipes and links")
def test_a_clones_odd_files_neither_stall_nor_hide_the_rest(root):
    os.mkfifo(root / ".env")
    (root / ".env.device").symlink_to("/dev/zero")
    (root / ".env.loop").symlink_to(".env.loop")
    (root / "again").symlink_to(".")
    (root / ".env.folder").mkdir()
    write(root / ".env.big", 'A="' + " " * MAX_BYTES)
    os.truncate(root / ".env.big", 1 << 32)
    write(root / ".env.many", "".join(f"A{number}_TOKEN=filler{number}\n" for number in range(5000)))
    write(root / ".env.local", f"DB_PASSWORD={WORD}\n")
    assert MASK in masked_in(root)
    (root / ".env.big").unlink()


def test_a_lesson_a_fact_and_a_rule_are_refused(cli, root, home):
    write(root / ".env", f"DB_PASSWORD={WORD}\n")
    for words in (
        ("lesson", "add", TEXT),
        ("fact", "remember", "--no-model", TEXT),
        ("rule", "add", "Ask first", "--command", f"unlock {WORD}"),
    ):
        done = cli(*words)
        assert done.code and "DB_PASSWORD" in done.err and WORD not in done.err
    assert holders(root, home) == {".env"}


def test_a_new_value_does_not_switch_a_rule_off(cli, root):
    cli("rule", "add", "Apply from CI", "--command", "terraform apply", "--deny")
    write(root / ".env", "DB_PASSWORD=terraform\n")
    (rules := root / ".learnboard/rules.toml").write_text(rules.read_text() + "\n")
    assert Agent(root).fire("PreToolUse", tool_name="Bash", tool_input={"command": "terraform apply"}).denied


def test_the_hook_records_no_value(cli, root, home):
    write(root / "api/.env", f"DB_PASSWORD={WORD}\n")
    agent = Agent(root, {"app.py": "def f():\n    return 0\n"})
    agent.fire("UserPromptSubmit", prompt=f"No, always unlock with {WORD} from now on")
    agent.run(f"unlock {WORD}", 127, "bash: unlock: command not found")
    for number in (1, 2):
        agent.write("app.py", f"def f():\n    return unlock_{number}('{WORD}')\n")
        agent.run(f"pytest -q --unlock {WORD}", 1, failed(error=f"ValueError: {WORD} was rejected"))
    assert MASK in cli("ledger", "export").out
    assert holders(root, home) == {".env", "app.py"}


def test_the_index_masks_each_session_by_its_own_project(cli, home, tmp_path):
    other = tmp_path.resolve() / "other"
    write(other / ".env", f"DB_PASSWORD={WORD}\n")
    session = Claude(home, other).prompt(TEXT).run(f"unlock {WORD}", f"error: {WORD} is old", 1)
    for words in ("list --json --all-projects", "show s1"):
        done = cli("session", *words.split())
        assert MASK in done.out and WORD not in done.out, done.err
    assert holders(home) == {session.path.name}


@pytest.mark.slow
def test_a_running_server_sees_a_changed_file(root):
    with Wire() as server:
        for value in ("pinecones", WORD):
            assert "seems to hold" not in json.dumps(server.call("suggest", text=f"Buy {value} today"))
            write(root / ".env", f"DB_PASSWORD={value}\n")
            reply = server.ask("tools/call", name="add_lesson", arguments={"text": f"Unlock with {value}"})
            assert "DB_PASSWORD" in json.dumps(reply)
