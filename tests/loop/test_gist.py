import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.loop.context.lines import SHORT_STORY, data_line, entry_text
from learnboard_tui.notebook.model import Entry

STORY = "The queue filled up during the night and nobody noticed until the morning came. " * 12
RULE = "Send resize jobs to the `bulk` queue."


def told(body, text="Jobs starve", limit=600):
    return entry_text(Entry("lesson", "1", text, body=body, shape="heading"), limit, SHORT_STORY)


@pytest.mark.parametrize(
    "body",
    [
        f"**Learning:** {STORY}\n**Action:** {RULE}",
        f"- **Problem**: {STORY}\n- **Fix**: {RULE}\n- **Evidence**: {STORY}",
        f"### Details\n\n{STORY}\n\n### Suggested Action\n\n- {RULE}\n\n### Metadata\n- Source: chat",
        f"{STORY}\n\n**What to do instead**\n\n{RULE}",
        f"Symptom: {STORY}\nWorkaround: {RULE}",
        f"**원인**: {STORY}\n**해결**: {RULE}",
        f"{STORY} {RULE} {STORY}",
        f"❌ {STORY}\n✅ {RULE}\n\n{STORY}",
        f"{STORY} **Fix:** {RULE} **Impact:** {STORY}",
    ],
    ids=range(9),
)
def test_the_rule_survives_a_long_story(body):
    line = told(body)
    assert RULE in line and len(line) < 300 and "chat" not in line


@pytest.mark.parametrize(
    "label",
    [
        *("\n__Solution__:", "\n*Correction:*", "\n**Fix** —", "\n\n**Takeaway.**", "  **Fix:**"),
        *("\n**What I should have done:**", "\n**Learning:**", "\n**다음부터**:", "\n- **Solución**:"),
    ],
)
def test_a_rule_comes_first_however_its_label_is_written(label):
    line = told(f"**Problem:** {STORY.strip()}{label} One pool a class.\n\n**Impact** — {STORY}")
    assert line.index("One pool a class.") < 45 and len(line) < 200


def test_the_rule_comes_before_the_story_and_outlasts_a_long_title():
    assert told(f"Cause: One pool.\nRule: {RULE}") == f"Jobs starve — Rule: {RULE} Cause: One pool."
    assert RULE in told(f"**Rule:** {RULE}", text=STORY)
    assert RULE in told("", text=f"{STORY}{RULE} {STORY}")


@pytest.mark.parametrize(
    ("body", "line"),
    [
        (
            "Run `docker compose down\n--remove-orphans` first.",
            "Run `docker compose down --remove-orphans` first.",
        ),
        ("- Files do not\n  end well\n- Add one", "Files do not end well; Add one"),
        (
            "Pass `**kwargs` and **never** glob\n*.py or src/**/a",
            "Pass `**kwargs` and never glob *.py or src/**/a",
        ),
        ("It is\n#12 that needs `<br>` and a --> b", "It is #12 that needs `<br>` and a --> b"),
        ("```sh\nmake \\\n  -j2\n# then\n- x\n```", "`make -j2 ⏎ # then ⏎ - x`"),
        ("Set the limit to\n5. Then wait", "Set the limit to 5. Then wait"),
        ("Steps\n1. Stop\n2. Start", "Steps; 1. Stop; 2. Start"),
        ("Run compose down \\\n  --volumes", "Run compose down --volumes"),
        ("Run:\n\n    make clean\n    make all\n\nOnce", "Run: `make clean ⏎ make all`; Once"),
        ("- Stop\n\n    all of\n    them", "Stop; all of them"),
        ("**Use serial mode.** It needs no focus", "Use serial mode. It needs no focus"),
        ("> Quoted and\n> wrapped", "Quoted and wrapped"),
    ],
)
def test_only_layout_is_taken_out(body, line):
    assert told(body) == f"Jobs starve — {line}"


def test_a_command_is_never_cut_into_another():
    assert data_line("To start afresh run `rm -rf /tmp/build/cache` twice", 32) == "To start afresh run…"


@given(st.text("ab 가.:*`#->\n|\\\0", max_size=300), st.text("ab .`", max_size=200), st.integers(100, 300))
def test_any_entry_is_one_line_within_its_limit(body, text, limit):
    line = told(body, text, limit)
    assert len(line) <= limit and line.isprintable()
