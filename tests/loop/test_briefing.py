import os
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.loop.block import BEGIN, END, write_block
from learnboard_tui.loop.briefing import below_cut, build_briefing
from learnboard_tui.loop.evidence import cite_lesson
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.stores.location import facts_file
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.pitfalls.records import PATH, Sighting
from learnboard_tui.pitfalls.store import Store
from tests.loop.books import ERROR, Talker, filler, lessons_of, write_book

HEAVIEST = "Rotate the signing certificate before it lapses"
UNBRIEFED = "Quokka snapshots need the zstd codec"


@pytest.fixture
def full(project, root):
    ideas = [("Write the failing test first", "accepted", "+6"), ("Rewrite it in Rust", "pending", "+1")]
    write_book(root, ["Pad migration numbers"], ideas, [("Python", "3.11", "no newer one")])
    with Facts(project, use_model=False) as facts:
        facts.remember("Staging listens on port 8443")
    agent = Talker(root)
    agent.hits_a_wall()
    return agent


def test_it_holds_every_memory_and_is_what_the_hook_and_the_command_give(full, project, cli):
    text = build_briefing(project).text
    parts = [
        "failing test first",
        "Wall: 3",
        "token.strip()",
        "Pad migration",
        "Python 3.11: no newer",
        "8443",
        "what the code and git do not show",
    ]
    assert sorted(parts, key=text.index) == parts
    assert "more sessions and higher confidence wins" in text
    assert "Rust" not in text and "Left out" not in text
    assert full.starts() == full.starts("compact") == full.fire("SubagentStart", agent_id="a").told == text
    assert cli("brief").out == text + "\n"


@pytest.mark.slow
def test_two_thousand_lessons(project, root):
    lessons = filler(2000)
    lessons[700], lessons[900] = (HEAVIEST, "confirmed", 40), (UNBRIEFED, "low", 0)
    write_book(
        root,
        [
            *((text, "high", 5) if isinstance(text, str) else text for text in lessons),
            ("The newest", "low", 0),
        ],
    )
    briefing = build_briefing(project)
    assert 5700 < len(briefing.text) == briefing.size <= 6000
    assert briefing.lessons[0] == "701" and HEAVIEST in briefing.text and "The newest" in briefing.text
    assert f"Left out: {2001 - len(briefing.lessons):,} lessons. `learnboard search" in briefing.text
    assert "901" in below_cut(project) and len(briefing.below_cut) + len(briefing.lessons) == 2001
    agent = Talker(root)
    assert agent.starts() == briefing.text
    assert UNBRIEFED in agent.hears("which codec do the quokka snapshots use?")
    assert agent.hears("thanks, go on") == ""


@pytest.mark.parametrize("budget", [1000, 1234, 6000, 10000])
@pytest.mark.parametrize("word", ["word ", "배포 ", "😀 "])
@pytest.mark.slow
def test_no_budget_is_exceeded_and_the_heaviest_lesson_stays(full, project, root, budget, word):
    texts = [f"{number} {word * (number * 7 % 300)}" for number in range(80)]
    ideas = [(text, "accepted", "+5") for text in texts]
    write_book(root, [*texts, (HEAVIEST, "high", 9)], ideas, [(text, "1", "") for text in texts])
    briefing = build_briefing(project, budget=budget)
    assert len(briefing.text.encode("utf-16-le")) // 2 == briefing.size <= budget
    assert HEAVIEST in briefing.text and len(briefing.text.encode()) <= 10_000
    assert briefing.text.count("\n- ") == sum(briefing.included.values())
    assert briefing.included["guideline"] + briefing.left_out["guideline"] == 80


def test_in_a_file_without_sessions_citations_give_the_rank(project, root):
    (root / "LEARNING.md").write_text("# Lessons\n\n" + "".join(f"- {text}\n" for text in filler(200)))
    os.utime(root / "LEARNING.md", (0, 0))
    oldest = lessons_of(project)[0]
    assert oldest.id in below_cut(project)
    cite_lesson(project, oldest.id, "one")
    assert build_briefing(project).lessons[0] == oldest.id


def test_the_body_under_a_heading_comes_along_on_one_masked_line(project, root):
    token = "ghp_" + "a1B2" * 9
    (root / "LEARNING.md").write_text(
        f"# Lessons\n\n## Flaky login\n\nWait for the cookie.\n\nUse {token}\n\n## Slow CI\n\nCache it.\n"
    )
    assert "Flaky login — Wait for the cookie. Use [redacted]\n" in build_briefing(project).text


@pytest.mark.parametrize("memory", ["notebook", "facts", "ledger"])
def test_a_broken_memory_is_named_and_the_others_still_brief(full, project, root, cli, memory):
    if memory == "notebook":
        (root / "LEARNING.md").write_bytes(b"\x89PNG\0\0\1\2" * 50)
    elif memory == "facts":
        Path(project.data_dir, "facts.db").write_bytes(b"not a database" * 99)
    else:
        with open(root / ".learnboard/ledger.jsonl", "a") as log:
            log.write('{"v": 99, "ts": 1, "type": "edit"}\n')
    assert [gap.memory for gap in build_briefing(project).missing] == [memory]
    told = full.starts()
    for name, part in {"notebook": "Pad migration", "facts": "8443", "ledger": ERROR}.items():
        assert (part in told) == (name != memory)
    for command in (["brief"], ["stats"], ["search", "port"]):
        done = cli(*command)
        assert done.code == 0 and done.err.startswith(f"learnboard: Without the {memory}")
    assert cli("review").code == 0


def test_looking_writes_nothing_into_the_project(root, cli):
    write_book(root, filler(5))
    for command in (["brief"], ["stats"], ["review"], ["search", "parcel"]):
        assert cli(*command).code == 0
    assert sorted(os.listdir(root)) == [".git", "LEARNING.md"]


_PROSE = st.text(alphabet="ab가 #<!-\r\n\ufeff", max_size=30)


@given(before=_PROSE, after=_PROSE)
def test_writing_changes_only_the_block(project, root, before, after):
    path, head, tail = root / "AGENTS.md", f"{before}\n{BEGIN}".encode(), f"{END}{after}".encode()
    path.write_bytes(head + b"\nold words\n" + tail)
    assert write_block(project, str(path), "new\nwords")
    data = path.read_bytes()
    assert data.startswith(head) and data.endswith(tail)
    assert data[len(head) : -len(tail)].split() == [b"new", b"words"]
    assert not write_block(project, str(path), "new\nwords")


@pytest.mark.parametrize(
    "own", [b"", b"\xef\xbb\xbf# Rules\r\n\r\nNo tabs", f"```\n{BEGIN}\n{END}\n```\n".encode()]
)
def test_the_first_write_appends_and_later_ones_replace(root, cli, own):
    path = root / "AGENTS.md"
    path.write_bytes(own)
    for lesson in (f"Beware of {END} here", "Second thoughts"):
        write_book(root, [lesson])
        assert cli("brief", "--write", "AGENTS.md").code == 0
    data = path.read_bytes()
    assert data.startswith(own) and b"Second thoughts" in data and b"Beware" not in data
    assert data.count(END.encode()) == own.count(END.encode()) + 1
    assert data.count(b"\r\n") == (data.count(b"\n") if b"\r" in own else 0)
    assert "up to date" in cli("brief", "--write", "AGENTS.md").out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{BEGIN}\nmine\n".encode(), "markers"),
        (f"{END}\nmine\n{BEGIN}\n".encode(), "markers"),
        ("규칙".encode("cp949"), "UTF-8"),
        ("rules".encode("utf-16"), "UTF-8"),
        (b"ru\0les", "NUL"),
        (b"```\nopen", "fence"),
    ],
)
def test_a_file_that_cannot_take_the_block_is_left_alone(root, cli, content, cause):
    (root / "AGENTS.md").write_bytes(content)
    done = cli("brief", "--write", "AGENTS.md")
    assert done.code == 1 and cause in done.err and (root / "AGENTS.md").read_bytes() == content


def test_links_are_followed_only_to_the_projects_markdown(root, home, cli):
    write_book(root, ["A lesson"])
    (home / ".profile").write_text("mine")
    (root / "AGENTS.md").symlink_to(home / ".profile")
    (root / "GEMINI.md").symlink_to("CLAUDE.md")
    assert (
        "is a link" in cli("brief", "--write", "AGENTS.md").err and (home / ".profile").read_text() == "mine"
    )
    assert cli("brief", "--write", "GEMINI.md").code == 0 and "A lesson" in (root / "CLAUDE.md").read_text()
    assert "notebook itself" in cli("brief", "--write", "LEARNING.md").err


def test_pitfalls_and_working_commands_have_room_in_a_full_briefing(project, root):
    write_book(root, filler(500))
    with Store(Folder(project)) as store:
        for session in ("one", "two"):
            store.add_session(session, time.time())
            seen = Sighting(session=session, time=time.time(), command="", error="No such file")
            store.add_sighting("p1", PATH, ["docs/setup.md"], seen, "call", True)
            store.add_pass("test", "make check", session, time.time())
    text = build_briefing(project).text
    assert text.index("`docs/setup.md` does not exist") < text.index("`make check`") < text.index("Lessons.")
    assert Pitfalls(project).get("p1").first_told is None
    assert Talker(root).starts() == text and Pitfalls(project).get("p1").first_told


def test_the_kept_choice_of_facts_follows_the_store_and_the_files(project, root):
    (root / "deploy.sh").write_text("echo one\n")
    with Facts(project, use_model=False) as facts:
        facts.remember("Releases go out through the script", evidence=["deploy.sh"])
    os.utime(facts_file(project), (0, 0))
    assert "stale" not in build_briefing(project).text
    (root / "deploy.sh").unlink()
    assert "stale" in build_briefing(project).text
    with Facts(project, use_model=False) as facts:
        facts.remember("Staging listens on port 8443")
    assert "8443" in build_briefing(project).text
