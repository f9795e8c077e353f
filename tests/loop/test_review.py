import time

import pytest

from learnboard_tui.cli import review as commands
from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop.evidence import lesson_evidence, record_use
from learnboard_tui.loop.review import review_items
from learnboard_tui.loop.settling import settle, suggestion_to_fact, suggestion_to_lesson, undo
from learnboard_tui.memory.facts import Facts
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from tests.loop.books import Talker, lessons_of, write_book

FREEZE = ("Freeze the clock in expiry tests, or they fail around midnight", "medium", 8)
AGAIN = ("In expiry tests freeze the clock, or they will fail around midnight", "high", 1)
PORT = "The staging database of the shop listens on port {}"


@pytest.fixture
def facts(project):
    with Facts(project, use_model=False) as store:
        yield store


def arrange(situation, project, root, facts):
    pairs = {"duplicate lessons": [FREEZE, AGAIN], "conflicting lessons": [PORT.format(1), PORT.format(2)]}
    write_book(root, pairs.get(situation, [FREEZE]))
    texts = {
        "conflicting facts": [PORT.format(1), PORT.format(2)],
        "duplicate facts": [PORT.format(1), PORT.format("1 these days")],
        "duplicate across": [AGAIN[0]],
    }
    for text in texts.get(situation, ()):
        facts.remember(text)
    if situation == "stale":
        (root / "db.py").write_text("1")
        facts.remember(PORT.format(1), evidence=["db.py"])
        (root / "db.py").write_text("22")
    elif situation == "decayed":
        with Facts(project, use_model=False, clock=lambda: time.time() - 900 * 86400) as past:
            past.remember(PORT.format(1))
    elif situation == "draft":
        agent = Talker(root)
        agent.hits_a_wall()
        agent.breaks_through()


@pytest.mark.parametrize(
    ("situation", "choices"),
    [
        ("duplicate lessons", "keep-first keep-second merge keep-both"),
        ("conflicting lessons", "keep-first keep-second keep-both"),
        ("duplicate facts", "keep-first keep-second merge keep-both"),
        ("conflicting facts", "keep-first keep-second keep-both"),
        ("duplicate across", "keep-first keep-second keep-both"),
        ("stale", "confirm invalidate"),
        ("decayed", "confirm invalidate"),
        ("draft", "accept to-lesson to-fact reject"),
    ],
)
@pytest.mark.slow
def test_every_choice_settles_its_item_and_can_be_undone(project, root, facts, cli, situation, choices):
    arrange(situation, project, root, facts)

    def state():
        return (root / "LEARNING.md").read_bytes(), sorted(fact.text for fact in facts.list())

    before = state()
    (item,) = cli("review", "--json").json
    assert situation.startswith(item["kind"]) and item["choices"] == choices.split()
    assert item["key"] in cli("review").out
    for choice in item["choices"]:
        assert cli("review", "settle", item["key"], choice, "--json").json["summary"]
        assert cli("review", "list", "--json").json == []
        assert cli("review", "undo").out.startswith("Undid")
        assert state() == before
        assert [each["key"] for each in cli("review", "--json").json] == [item["key"]]
    assert "nothing to undo" in cli("review", "undo").err
    assert "choose one of" in cli("review", "settle", item["key"], "burn").err
    assert "No item" in cli("review", "settle", "nope", "merge").err


@pytest.mark.parametrize("situation", ["conflicting lessons", "conflicting facts"])
@pytest.mark.parametrize("side", [0, 1])
def test_the_side_that_was_chosen_stays(project, root, facts, situation, side):
    arrange(situation, project, root, facts)
    (item,) = review_items(project).items
    settle(project, item, item.choices[side])
    left = [each.text for each in (*lessons_of(project), *facts.list()) if "port" in each.text]
    assert left == [item.sides[side].text]


def test_merging_keeps_the_sessions_the_confidence_and_the_evidence_of_both(project, root):
    write_book(root, [FREEZE, AGAIN])
    for lesson in lessons_of(project):
        record_use(project, lesson, f"session of {lesson.id}")
    outcome = settle(project, review_items(project).items[0], "merge")
    assert [(each.text, each.confidence, each.sessions) for each in lessons_of(project)] == [
        (FREEZE[0], "high", 9)
    ]
    assert lesson_evidence(project)["1"].sessions == 2
    undone = undo(project, outcome)
    assert [each.sessions for each in lesson_evidence(project).values()] == [1, 1]
    assert undo(project, undone).summary == outcome.summary and len(lessons_of(project)) == 1


def test_merging_keeps_what_only_one_body_says(project, root):
    body = "A fixed clock keeps these expiry tests steady.\n\n{}"
    parts = [f"## {FREEZE[0]}", body.format("Use freezegun."), f"## {AGAIN[0]}", body.format("Seen on CI.")]
    (root / "LEARNING.md").write_text("\n\n".join(["# Lessons", *parts]) + "\n")
    settle(project, review_items(project).items[0], "merge")
    (lesson,) = lessons_of(project)
    assert "freezegun" in lesson.body and "Seen on CI" in lesson.body and lesson.body.count("steady") == 1


def test_a_pair_is_not_settled_once_the_side_to_keep_has_gone(project, root):
    write_book(root, [FREEZE, AGAIN])
    (item,) = review_items(project).items
    Notebook(project).remove(lessons_of(project)[0])
    with pytest.raises(LearnboardError, match="has changed"):
        settle(project, item, "keep-first")
    assert len(lessons_of(project)) == 1


def test_any_suggestion_becomes_a_lesson_or_a_fact_or_else_nothing_changes(project, root, facts):
    book = write_book(root, [FREEZE], [("수령 코드를 QR로도 보낸다", "pending", "+2")])
    (idea,) = Notebook(project).read().suggestions
    outcome = suggestion_to_lesson(project, idea)
    assert lessons_of(project)[-1].text == idea.text and not Notebook(project).read().suggestions
    undo(project, outcome)
    book.chmod(0o444)
    with pytest.raises(LearnboardError, match="read-only"):
        suggestion_to_fact(project, idea, facts)
    assert not facts.list()
    book.chmod(0o644)
    assert facts.get(suggestion_to_fact(project, idea, facts).id).text == idea.text


def test_at_a_terminal_one_key_settles_skips_or_undoes(project, root, monkeypatch, capsys):
    write_book(root, [FREEZE, AGAIN, PORT.format(1), PORT.format(2)])
    keys = iter("x1usm")
    monkeypatch.setattr("click.getchar", lambda: next(keys))
    commands._step_through(project)
    assert [lesson.id for lesson in lessons_of(project)] == ["1", "3", "4"]
    assert "1 item skipped" in capsys.readouterr().out


@pytest.mark.parametrize(("choice", "denies"), [("remind", [False]), ("deny", [True]), ("reject-rule", [])])
def test_a_proposed_rule_waits_in_review_and_its_decision_can_be_undone(project, cli, choice, denies):
    rules = Rules(project)
    rules.propose("Use uv", Trigger(command="pip install"), "an agent")
    [item] = cli("review", "list", "--json").json
    assert item["kind"] == "rule" and "pip install" in item["sides"][0]["details"][0]
    assert cli("review", "settle", item["key"], choice).code == 0
    assert [rule.deny for rule in rules.read()[0]] == denies and not cli("review", "list", "--json").json
    assert cli("review", "undo").code == 0
    assert not rules.read()[0] and cli("review", "list", "--json").json == [item]
