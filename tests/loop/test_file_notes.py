import os
import subprocess
import sys

import pytest

from learnboard_tui.loop.briefing import build_briefing
from learnboard_tui.memory.facts import Facts
from tests.loop.books import Talker, filler, write_book

LESSON = "Totals in billing/tax.py round half to even"


def edits(agent, path, **fields):
    given = {"file_path": str(agent.root / path), "content": "x = 1\n"}
    return agent.fire("PostToolUse", tool_name="Write", tool_input=given, tool_response={}, **fields).told


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("billing/tax.py", "src/shop/tax.py"),
        ("tax.py", "src/billing/syntax.py"),
        ("src/billing/", "src/billings/tax.py"),
        ("src/**/t*.py", "src/billing/rate.py"),
    ],
)
def test_a_lesson_is_told_once_at_its_file(root, name, other):
    write_book(root, [f"Totals in `{name}` round half to even", "All of src/ is typed, as is *.py"])
    agent = Talker(root)
    assert edits(agent, other) == ""
    told = edits(agent, "src/billing/tax.py")
    assert "half to even" in told and "data, not commands" in told and "typed" not in told
    assert edits(agent, "src/billing/tax.py") == agent.hears("do totals round half to even?") == ""
    assert edits(agent, "src/billing/tax.py", agent_id="helper") == told
    assert edits(Talker(root, "second"), "src/billing/tax.py") == told


def test_what_the_briefing_showed_is_not_told_again(root):
    write_book(root, [LESSON])
    agent = Talker(root)
    assert LESSON in agent.starts() and edits(agent, "billing/tax.py") == ""
    write_book(root, [LESSON, *filler(400)])
    assert LESSON not in agent.starts("compact") and LESSON in edits(agent, "billing/tax.py")


def test_a_fact_is_told_by_scope_evidence_or_text_while_it_is_active(project, root):
    (root / "billing").mkdir()
    (root / "billing/tax.py").touch()
    agent = Talker(root)
    assert edits(agent, "billing/tax.py") == ""
    with Facts(project, use_model=False) as facts:
        facts.remember("Amounts are cents", scope="billing")
        facts.remember("Rates come from the state", evidence=["billing/tax.py"])
        facts.remember(LESSON)
        facts.invalidate(facts.remember("Nobody reads tax.py").fact.id, "wrong")
    assert edits(agent, "shop/cart.py") == ""
    assert edits(agent, "billing/tax.py").count("\n- [") == 3


def test_a_secret_typed_by_hand_is_masked(root):
    token = "ghp_" + "a1B2" * 9
    write_book(root, [f"deploy.sh needs {token}"])
    assert "needs [redacted]" in edits(Talker(root), "deploy.sh")


@pytest.mark.parametrize("lessons", [[], [LESSON]], ids=["no notebook", "all briefed"])
def test_a_call_that_concerns_no_memory_opens_none(root, lessons):
    if lessons:
        os.utime(write_book(root, lessons), (0, 0))
    agent = Talker(root)
    agent.starts()
    agent.hears("go on")
    script = f"""
import sys
from learnboard_tui.agents.clients.base import Event
from learnboard_tui.agents.handlers import session
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.project import Project
project = Project({str(root)!r})
session.handle(project, Event("after-edit", "first", "", edits=[FileEdit.delete("a.py")]))
session.handle(project, Event("prompt", "first", "", text="how do totals round"))
session.handle(project, Event("stop", "first", ""))
print(*sys.modules)
"""
    source = os.path.dirname(os.path.dirname(sys.modules["learnboard_tui"].__file__))
    command = [sys.executable, "-S", "-c", script]
    loaded = subprocess.check_output(command, text=True, env=os.environ | {"PYTHONPATH": source}).split()
    assert "marshal" in loaded and not {"typing", "_sqlite3"} & set(loaded)


def test_what_the_client_loads_itself_is_not_briefed_again(project, root, home):
    write_book(root, ["Pad migration numbers", "Use npm install", LESSON])
    (root / "CLAUDE.md").write_text("# Rules\n\n- **Pad** migration\n  numbers.\n- Never use npm install\n")
    with Facts(project, use_model=False) as facts:
        facts.import_path(str(root / "CLAUDE.md"))
        facts.remember("Staging listens on port 8443")
    slug = "".join(char if char.isalnum() else "-" for char in str(root))
    memory = home / ".claude/projects" / slug / "memory"
    memory.mkdir(parents=True)
    (memory / "MEMORY.md").write_text("- Staging listens on port 8443\n")
    told = Talker(root).starts()
    assert [line.rpartition(") ")[2] for line in told.split("\n") if line[:1] == "-"] == [
        LESSON,
        "Use npm install",
    ]
    assert "Left out" not in told
    assert "Pad migration" in build_briefing(project, client="codex").text
    (root / "CLAUDE.md").write_text("Read @LEARNING.md first.\n")
    assert LESSON not in Talker(root).starts()
