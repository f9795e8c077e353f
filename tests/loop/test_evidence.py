import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from learnboard_tui.agents.handlers.session import REMINDER
from learnboard_tui.errors import NotFoundError
from learnboard_tui.loop.evidence import cite_lesson, lesson_evidence, record_use
from learnboard_tui.notebook.book import Notebook
from tests.loop.books import CASES, Talker, lessons_of, write_book

CORS, OTHER = CASES["lessons"]["cors"], CASES["lessons"]["csv"]


@pytest.fixture(autouse=True)
def book(root):
    return write_book(root, [(CORS, "high", 0), (OTHER, "low", 0)])


def counted_in_file(project):
    return lessons_of(project)[0].sessions


def uses_the_tool(agent, project):
    """The server counts first, and the hook hears afterwards."""
    cite_lesson(project, "1")
    agent.called("use_lesson", id="1")


def test_sessions_and_how_they_ended(project, root, book):
    before = book.read_bytes()
    for name, checks in {
        "a": ["fails", "passes"],
        "b": ["passes", "fails"],
        "c": [],
        "d": ["passes"],
    }.items():
        agent = Talker(root, name)
        assert CORS in agent.hears("preflight requests get a 401")
        for check in checks:
            getattr(agent, check)()
    evidence = lesson_evidence(project)
    assert {key: each.phrase for key, each in evidence.items()} == {"1": "4 sessions, 2 of 3 ended green"}
    assert book.read_bytes() == before


def test_a_session_that_was_reminded_and_cites_twice_counts_once(project, root):
    agent = Talker(root)
    agent.hears("preflight requests get a 401")
    uses_the_tool(agent, project)
    agent.starts("compact")
    uses_the_tool(agent, project)
    assert counted_in_file(project) == 1
    assert lesson_evidence(project)["1"].phrase == "1 session"


@pytest.mark.parametrize("order", ["ab", "ba", "aab", "abab", "bbaa"])
def test_the_hook_corrects_a_wrong_guess_between_two_sessions(project, root, order):
    agents = {name: Talker(root, name) for name in "ab"}
    agents["a"].passes()
    for name in order:
        agents["b"].hears("go on")
        uses_the_tool(agents[name], project)
    assert counted_in_file(project) == 2
    assert lesson_evidence(project)["1"].phrase == "2 sessions, 1 of 1 ended green"


def test_a_guess_that_counted_a_session_again_is_taken_back(project, root):
    first, second = Talker(root, "a"), Talker(root, "b")
    uses_the_tool(first, project)
    second.starts()
    uses_the_tool(first, project)
    assert counted_in_file(project) == lesson_evidence(project)["1"].sessions == 1


@pytest.mark.parametrize(
    ("command", "sessions"),
    [
        ("learnboard lesson used 1", 1),
        ("cd src && uv run learnboard lesson used --json '1' 2>&1 | tail", 1),
        (".venv/bin/learnboard lesson used 1; learnboard lesson used 1", 1),
        ("echo 'learnboard lesson used 1'", 0),
        ("learnboard lesson used 99", 0),
        ("learnboard lesson used 1 --help", 0),
    ],
)
def test_the_hook_sees_a_citation_in_the_shell(project, root, command, sessions):
    Talker(root).run(command, 0, "")
    assert counted_in_file(project) == sessions


def test_the_command_and_its_hook_count_one_session_between_them(project, root, cli):
    agent = Talker(root)
    agent.starts()
    for _ in range(2):
        agent.run("learnboard lesson used 1", 0, cli("lesson", "used", "1").out)
    agent.passes()
    assert counted_in_file(project) == 1
    assert lesson_evidence(project)["1"].phrase == "1 session, 1 of 1 ended green"


def test_without_hooks_a_long_pause_starts_a_new_session(project):
    said = [cite_lesson(project, "1", at=time.time() + hours * 3600) for hours in (0, 1, 9)]
    assert ["already" in each for each in said] == [False, True, False]
    assert counted_in_file(project) == 2 and lesson_evidence(project)["1"].with_outcome == 0


def test_citations_at_once_are_neither_lost_nor_doubled(project):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: cite_lesson(project, "1", f"s{number % 4}"), range(12)))
    assert counted_in_file(project) == 4


def test_an_unknown_id_writes_nothing_and_a_read_only_file_still_counts(project, root, book):
    with pytest.raises(NotFoundError):
        cite_lesson(project, "9")
    assert not (root / ".learnboard").exists()
    book.chmod(0o444)
    cite_lesson(project, "1", "a")
    assert lessons_of(project)[0].sessions == 1
    assert lesson_evidence(project)["1"].cited == 1


@pytest.mark.parametrize(
    ("lessons", "holder"),
    [
        ([OTHER, CORS], ["2"]),
        ([CORS.replace("get 401", "are refused"), OTHER], ["1"]),
        (["CORS 미들웨어를 먼저 둔다", OTHER], ["1"]),
    ],
)
def test_evidence_follows_a_lesson_that_is_renumbered_or_reworded(project, root, lessons, holder):
    record_use(project, lessons_of(project)[0], "a")
    write_book(root, lessons)
    assert list(lesson_evidence(project)) == holder


def test_a_new_lesson_that_reuses_an_id_inherits_nothing(project):
    notebook = Notebook(project)
    record_use(project, lessons_of(project)[1], "a")
    notebook.remove(lessons_of(project)[1])
    notebook.add("lesson", {"text": "Something else entirely"})
    assert lesson_evidence(project) == {}


def test_evidence_follows_a_bullet_whose_id_changes_with_its_text(project, book):
    book.write_text(f"# Lessons\n\n- {OTHER}\n- {CORS}\n")
    record_use(project, lessons_of(project)[1], "a")
    book.write_text(book.read_text().replace("get 401", "get 403"))
    assert list(lesson_evidence(project)) == [lessons_of(project)[1].id]


def test_damaged_lines_cost_only_themselves(project, root):
    record_use(project, lessons_of(project)[0], "a")
    with open(root / ".learnboard/uses.jsonl", "ab") as file:
        file.write(b'[]\n\xff\n{"v":1,"at":"x"}\n{"v":1,"at":3,"sess')
    record_use(project, lessons_of(project)[0], "b")
    assert lesson_evidence(project)["1"].sessions == 2


def test_the_reminder_is_opt_in_and_fires_once(root, cli):
    agent = Talker(root)
    agent.write("a.py", "x = 1\n")
    assert agent.stops() == ""
    cli("config", "set", "remind", "true")
    assert Talker(root, "edited nothing").stops() == agent.stops(stop_hook_active=True) == ""
    assert [agent.stops(), agent.stops()] == [REMINDER, ""]


@pytest.mark.parametrize("how", ["tool", "command", "own edit"])
def test_a_session_that_remembered_is_not_reminded(root, cli, how):
    cli("config", "set", "remind", "true")
    agent = Talker(root)
    agent.starts()
    agent.write("a.py", "x = 1\n")
    if how == "tool":
        agent.called("remember", text="x is one")
    elif how == "command":
        agent.run("learnboard fact remember 'x is one'", 0, "")
    else:
        write_book(root, [CORS, OTHER, "x is one"])
    assert agent.stops() == ""
