"""What git would commit holds nothing of the user's own, and nothing from a session unless accepted."""

import subprocess

from tests.loop.books import ERROR, Talker


def committable(root):
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(listing, cwd=root, capture_output=True, text=True, check=True).stdout
    return "\n".join((root / name).read_text(encoding="utf-8") for name in names.split("\0") if name)


def test_sessions_and_the_users_own_entries_stay_out(cli, root):
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    cli("init", "--agent", "claude")
    cli("lesson", "add", "Invoices are numbered by year")
    cli("fact", "remember", "--no-model", "The kiosk runs on a tablet")
    cli("lesson", "add", "--user", "Never run `terraform destroy`")
    cli("fact", "remember", "--no-model", "--scope", "user", "My dentist is on Tuesdays")
    cli("fact", "remember", "--no-model", "--scope", "global", "The other client pays late")
    for session in ("one", "two"):
        agent = Talker(root, session)
        agent.run("frobnicate a.py", 127, "bash: frobnicate: command not found")
    agent.hits_a_wall()
    private = ("terraform", "dentist", "pays late", "frobnicate", ERROR)
    assert [text for text in private if text not in cli("brief").out] == []
    assert cli("brief", "--write", "AGENTS.md").code == 0
    agent.breaks_through()
    cli("learn")
    waiting = {item["kind"]: item["key"] for item in cli("review", "--json").json}
    assert cli("review", "settle", waiting["rule"], "deny").code == 0
    assert agent.fire("PreToolUse", tool_name="Bash", tool_input={"command": "terraform destroy"}).denied
    cli("stats", "--write")

    assert [text for text in private if text in committable(root)] == []
    block = (root / "AGENTS.md").read_text()
    assert "numbered by year" in block and "runs on a tablet" in block
    cli("review", "settle", waiting["draft"], "accept")
    assert ERROR in committable(root)
