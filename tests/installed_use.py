"""A first day with an installed learnboard, on whatever system this runs: `python -m tests.installed_use`.

`.ci/install` and `.ci/wine` run it outside the checkout. It needs no test library and no git.
"""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from learnboard_tui.agents.hook import respond
from learnboard_tui.agents.install.commands import hook_programs
from learnboard_tui.basics.path_names import as_stored
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.project import Project
from tests.agents.mcp.wire import Wire
from tests.ledger.agent import failed, read_answer

WINDOWS = os.name == "nt"
KOREAN = "배포 전에 테스트 → 🚀"
START, FIX = "def total():\r\n    return 1\r\n", "def total():\r\n    return rounded()\r\n"


def learnboard(*arguments, status=0):
    done = subprocess.run(
        ["learnboard", *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=300
    )
    printed = (done.stdout + done.stderr).decode("utf-8")
    assert done.returncode == status and "Traceback" not in printed, (arguments, done.returncode, printed)
    return printed


def payload(event, tool, given, **fields):
    common = {"session_id": "s", "cwd": os.getcwd(), "hook_event_name": event}
    return json.dumps({**common, "tool_name": tool, "tool_input": given, **fields}).encode()


def hook(*arguments, **fields):
    """In this process, since a slow machine can take a new one past the hook's deadline."""
    return read_answer(respond("claude", payload(*arguments, **fields)))


def the_installed_hook_denies(data):
    """Its first calls may be spent on compiling."""
    calls = (subprocess.run(hook_programs("claude")[0], input=data, capture_output=True) for _ in range(4))
    return any(done.returncode == 0 and read_answer(done.stdout).denied for done in calls)


def write(name, text):
    """As the agent does. Returns whether it was denied."""
    given = {"file_path": os.path.abspath(name), "content": text}
    if hook("PreToolUse", "Write", given).denied:
        return True
    Path(name).write_bytes(text.encode())
    hook("PostToolUse", "Write", given, tool_response={})
    return False


def init_asks_nothing_without_a_terminal():
    for client in (".claude", ".gemini"):
        os.mkdir(client)
    learnboard("init")
    assert "launch.py" in Path(".claude/settings.local.json").read_text(encoding="utf-8")
    assert "needs a person" in learnboard("config", "set", "mode", "warn", status=1)


def a_repeat_is_denied():
    os.mkdir("src")
    Path("src/app.py").write_bytes(START.encode())
    here = os.getcwd()
    in_git_bash = f"/{here[0].lower()}{Path(here).as_posix()[2:]}" if WINDOWS else here
    checks = {
        "PowerShell": r".venv\Scripts\python.exe -m pytest .\tests 2>&1 | Select-Object -Last 40",
        "Bash": f"cd '{in_git_bash}' && pytest tests",
    }
    for tool, command in checks.items():
        fix = FIX.replace("rounded", f"by_{tool}")
        assert not write("src/app.py", fix)
        hook("PreToolUse", tool, {"command": command})
        hook("PostToolUseFailure", tool, {"command": command}, error=f"Exit code 1\n{failed()}")
        assert not write("src/app.py", START)
        assert write("SRC/App.py" if WINDOWS else "src/app.py", fix), Ledger(Project.find()).faults()
    through_the_shell = {"command": f"@'\n{fix}'@ | Set-Content src\\app.py"}
    assert the_installed_hook_denies(payload("PreToolUse", "PowerShell", through_the_shell))
    assert not WINDOWS or as_stored(here, ["SRC", "App.py", "New"]) == ["src", "app.py", "New"]


def a_rule_refuses():
    learnboard("rule", "add", "Keep the history", "--command", "git push --force")
    assert (
        "Keep the history"
        in hook("PreToolUse", "PowerShell", {"command": "cmd /c git.exe push --force"}).told
    )
    learnboard("rule", "add", "It is generated", "--path", "gen/**")
    assert "It is generated" in hook("PreToolUse", "PowerShell", {"command": r"Remove-Item gen\a.py"}).told


def korean_goes_through_a_pipe():
    learnboard("lesson", "add", KOREAN)
    assert KOREAN in learnboard("lesson", "list") and KOREAN in learnboard("brief")


def writes_go_on_beside_a_reader():
    # A hook that met its deadline on a slow machine may have left one.
    earlier = set(Path().rglob("*.tmp"))
    with open("LEARNING.md", "ab", buffering=0) as held:
        learnboard("lesson", "add", "Written beside another writer")
        held.write(b"\nThe last word\n")
    text = Path("LEARNING.md").read_text(encoding="utf-8")
    assert "beside another writer" in text and text.endswith("The last word\n") and KOREAN in text

    def let_go_once_a_write_waits(file):
        with file:
            while not (done.is_set() or list(Path(".learnboard").glob(".rules.toml.*.tmp"))):
                time.sleep(0.01)
            time.sleep(0.2)

    done = threading.Event()
    reader = threading.Thread(target=let_go_once_a_write_waits, args=[open(".learnboard/rules.toml", "rb")])  # noqa: SIM115
    reader.start()
    try:
        learnboard("rule", "add", "Use uv", "--command", "pip install")
    finally:
        done.set()
        reader.join()
    assert "Use uv" in learnboard("rule", "list")
    assert not (left := set(Path().rglob("*.tmp")) - earlier), left


def the_ledger_is_cleared_beside_a_board():
    ledger = Ledger(Project.find())
    index = Path(ledger.log.folder, "ledger-index.db")
    with closing(sqlite3.connect(index)) as other, open(ledger.log.path, "rb"):
        other.execute("SELECT * FROM progress").fetchall()
        ledger.clear()
    assert not any(b"by_Bash" in file.read_bytes() for file in index.parent.glob("ledger*"))
    assert not write("src/app.py", FIX.replace("rounded", "by_Bash"))


def facts_are_found():
    remembered = learnboard(
        "fact", "remember", "The car is red", "--evidence", os.path.join("src", "app.py:1")
    )
    if find_spec("onnxruntime"):
        assert "The car is red" in learnboard("fact", "search", "automobile")
    else:
        assert "needs onnxruntime" in remembered and "later" not in remembered
    assert '"src/app.py:1"' in learnboard("fact", "search", "car", "--json")


def the_server_answers():
    with Wire([sys.executable, "-m", "learnboard_tui", "mcp"]) as wire:
        assert KOREAN in json.dumps(wire.call("search", query="배포"), ensure_ascii=False)


def every_tab_opens():
    from tests.ui.driver import open_board

    async def visit():
        async with open_board(Project.find(), (120, 40)) as user:
            seen = []
            for key in "1234567890":
                await user.press(key)
                seen.append(user.screen)
            return seen

    screens = asyncio.run(visit())
    assert "배포 전에" in screens[0] and any("Lessons learned by" in screen for screen in screens)


STEPS = (
    init_asks_nothing_without_a_terminal,
    a_repeat_is_denied,
    a_rule_refuses,
    korean_goes_through_a_pipe,
    writes_go_on_beside_a_reader,
    the_ledger_is_cleared_beside_a_board,
    facts_are_found,
    the_server_answers,
    every_tab_opens,
)


def main():
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home, root = Path(scratch).resolve() / "home", Path(scratch).resolve() / "projé 한"
        for name in [
            name for name in os.environ if name.startswith(("LEARNBOARD_", "XDG_", "CLAUDE_", "CODEX_"))
        ]:
            del os.environ[name]
        os.environ.update(HOME=str(home), USERPROFILE=str(home), LEARNBOARD_HOME=str(home / "learnboard"))
        home.mkdir()
        root.mkdir()
        os.chdir(root)
        for step in STEPS:
            started = time.monotonic()
            step()
            print(f"ok  {step.__name__.replace('_', ' ')} ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
