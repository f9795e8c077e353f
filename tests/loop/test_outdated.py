"""Corrections, repeats and files that have gone."""

import subprocess

import pytest

from learnboard_tui.keywords.file_names import names_in, seem_gone
from learnboard_tui.loop.briefing import build_briefing
from learnboard_tui.loop.context.lesson_search import relevant_lessons
from learnboard_tui.loop.recall import recall
from learnboard_tui.loop.review import review_items
from learnboard_tui.loop.settling import settle, undo
from learnboard_tui.memory.facts import Facts
from learnboard_tui.notebook.library import Library
from learnboard_tui.ui.state.project_state import ProjectState
from tests.loop.books import filler, lessons_of, write_book
from tests.memory.fixtures import database_url, store  # noqa: F401

OLD = "The report service listens on port 7010"
WORDINGS = [
    "Run the tests before committing",
    "Never commit without running the test suite",
    "Make sure tests pass before each commit",
    "A commit needs a green test run first",
    "Do not commit untested code",
]


@pytest.mark.parametrize(
    "correction",
    [
        "The report service listens on port 7020",
        "The report service moved to a socket",
        "Supersedes lesson 1: ask the registry for its address",
    ],
)
def test_a_full_briefing_gives_a_lessons_correction_first(project, root, correction):
    others = [(text, "high", 5) for text in filler(300)]
    write_book(root, [(OLD, "confirmed", 30), (correction, "low", 0), *others])
    briefing = build_briefing(project)
    assert briefing.lessons[:2] == ("2", "1") and f"the newer 2 differs) {OLD}" in briefing.text


def test_a_recalled_lesson_brings_its_correction(project, root):
    write_book(root, [OLD, "The report service moved to a socket"])
    assert [each.id for each in recall(project, "what listens on port 7010 for the report?").lessons] == [
        "2",
        "1",
    ]


def test_a_fact_that_says_it_corrects_another_conflicts_with_it(project):
    with Facts(project, use_model=False) as facts:
        facts.remember(OLD)
        assert [each.kind for each in facts.remember("The report service moved to a socket").related] == [
            "conflicts"
        ]


def test_a_facts_correction_comes_before_it(store, project):  # noqa: F811
    with Facts(project, use_model=False) as facts:
        old, _, new = (facts.remember(text).fact for text in (OLD, OLD, OLD.replace("7010", "7020")))
        assert build_briefing(project).facts == (new.id, old.id)
        assert f"(the newer {new.id} differs) {OLD}" in recall(project, "who is on port 7010?").text
        facts.keep_both(old.id, new.id)
    assert "differs" not in build_briefing(project).text


def test_one_rule_in_many_wordings_reaches_review_and_is_briefed_twice(project, root):
    with Facts(project) as facts:
        facts.load_model()
    write_book(root, [*WORDINGS, "Keep prices as integer cents"])
    items = review_items(project).items
    assert {side.text for item in items for side in item.sides} == set(WORDINGS)
    assert {item.kind for item in items} == {"duplicate"}
    text = build_briefing(project).text
    assert sum(wording in text for wording in WORDINGS) == 2 and "integer cents" in text


def test_the_board_finds_the_same_wordings_and_has_only_new_lessons_compared(project, root):
    with Facts(project) as facts:
        facts.load_model()
    compared = []

    def apart(lessons):
        compared.append(len(lessons))
        ProjectState(project, use_model=True).compare_lessons(lessons)

    for texts in (WORDINGS[:-1], WORDINGS, WORDINGS[1:], WORDINGS[:2]):
        write_book(root, texts)
        found = [item.key for item in review_items(project, compare_apart=apart).items]
        assert found == [item.key for item in review_items(project).items]
        assert found or texts != WORDINGS
    assert compared == [len(WORDINGS) - 1, len(WORDINGS), 2]


def test_a_fact_in_many_wordings_reaches_review_too(project):
    with Facts(project) as facts:
        for wording in WORDINGS:
            facts.remember(wording)
        assert len(facts.pairs()) >= 3
    assert len(build_briefing(project).facts) < len(WORDINGS)


def test_lessons_that_only_share_a_form_are_all_briefed(project, root):
    write_book(
        root, [f"Never mock the {thing} in tests" for thing in ("database", "queue", "cache", "clock")]
    )
    review_items(project)
    assert len(build_briefing(project).lessons) == 4


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("See `lib/limits.py:12`, (./docs/adr) and **Makefile**.", ["lib/limits.py", "docs/adr", "Makefile"]),
        ("scripts/clean.py로 지운다", ["scripts/clean.py"]),
        ("[The page](app/[id]/page.tsx) and src/api/**/*.ts", ["app/[id]/page.tsx", "src/api/**/*.ts"]),
        ("https://example.com/a/b.py /etc/hosts ~/x/y.md ../up.py src/<name>/a.py", []),
    ],
)
def test_the_files_that_a_text_names(text, names):
    assert names_in(text) == names


def test_without_a_record_only_a_file_missing_from_its_folder_seems_gone(root):
    (root / "lib").mkdir()
    (root / ".gitignore").write_text("*.min.js\n")
    (root / "lib/.gitignore").write_text("local.json\n")
    assert seem_gone(str(root), "RATE is in lib/limits.py") == ["lib/limits.py"]
    for text in (
        "Use and/or I/O in dist/app.js",
        "The build generates lib/schema.py",
        "See lib/*.py",
        "In lib/a.min.js",
        "Your key is in lib/local.json",
    ):
        assert seem_gone(str(root), text) == []


def test_a_fact_is_stale_when_a_file_in_its_text_goes(store, project, root):  # noqa: F811
    (root / "lib").mkdir()
    (root / "lib/limits.py").write_text("RATE = 5")
    with Facts(project, use_model=False) as facts:
        fact = facts.remember("The rate is in lib/limits.py, and never in lib/other.py").fact
        (root / "lib/limits.py").write_text("RATE = 6")
        assert not facts.stale() and fact.evidence == ()
        (root / "lib/limits.py").unlink()
        (root / "lib").rmdir()
        assert [each.stale for each in facts.stale()] == [("lib/limits.py is gone",)]
        assert "lib/limits.py is gone" in build_briefing(project).text
        facts.confirm(fact.id)
        assert not facts.stale()


def test_a_lesson_is_stale_when_its_file_goes_until_review_settles_it(project, root):
    (root / "limits.py").touch()
    write_book(root, ["The quota ceiling lives in limits.py"])
    assert "gone" not in build_briefing(project).text
    (root / "limits.py").unlink()
    assert "limits.py is gone" in recall(project, "raise the quota ceiling").text
    [item] = review_items(project).items
    kept = settle(project, item, "confirm")
    assert not review_items(project).items and "gone" not in build_briefing(project).text
    undo(project, kept)
    assert "limits.py is gone" in build_briefing(project).text
    settle(project, item, "invalidate")
    assert not lessons_of(project)


def test_a_double_negative_corrects_nothing(project, root):
    write_book(root, ["Always run the tests before committing", WORDINGS[1]])
    assert "differs" not in build_briefing(project).text


def test_a_file_that_git_removed_is_gone_though_it_was_never_seen(project, root):
    def commit():
        for words in (["init"], ["add", "-A"], ["commit", "-m", "x"]):
            git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
            subprocess.run([*git, *words], cwd=root, check=True, capture_output=True)

    (root / "lib").mkdir()
    (root / "lib/limits.py").touch()
    commit()
    (root / "lib").rename(root / "core")
    commit()
    write_book(root, ["RATE is in lib/limits.py", "We deleted lib/limits.py for good", "See web/app.js"])
    assert [item.sides[0].id for item in review_items(project).items if item.kind == "stale"] == ["1"]


def test_the_command_notes_a_new_lessons_files_even_by_their_whole_path(project, root, cli):
    (root / "limits.py").touch()
    cli("lesson", "add", f"The ceiling lives in {root / 'limits.py'}")
    (root / "limits.py").unlink()
    assert "limits.py is gone" in build_briefing(project).text


@pytest.mark.slow
def test_a_search_teaches_the_briefing_the_wordings_that_were_typed_into_the_file(project, root):
    with Facts(project) as facts:
        facts.load_model()
    write_book(root, WORDINGS)
    relevant_lessons(project, Library(project).read(), "anything", 5)
    assert len(build_briefing(project).lessons) < len(WORDINGS)


@pytest.mark.parametrize(
    ("earlier", "later", "differs"),
    [
        ("Run the linter with flake8", "Run the linter with ruff instead of flake8", True),
        ("Deploys go through Heroku", "Deploys go through Fly.io since March; Heroku is retired", True),
        ("Use npm to install packages", "Use pnpm to install packages, not npm", True),
        ("The API timeout is 30 seconds", "Actually the API timeout is 60s", True),
        ("린트 검사는 flake8로 실행한다", "린트 검사는 flake8 말고 ruff로 실행한다", True),
        ("Lint with ruff, not flake8", "In CI too, lint with ruff instead of flake8", False),
        ("Run the linter with ruff", "Run the linter in CI with ruff instead of flake8", False),
    ],
)
def test_turning_down_what_an_earlier_entry_is_for_corrects_it(project, root, earlier, later, differs):
    write_book(root, [earlier, later])
    with Facts(project, use_model=False) as facts:
        facts.remember(earlier)
        facts.remember(later)
    assert build_briefing(project).text.count(" differs)") == 2 * differs
