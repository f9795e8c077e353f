import io
import itertools
import json
import os
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.exchange import turns
from learnboard_tui.memory.exchange.markdown import statements
from learnboard_tui.memory.facts import Facts
from learnboard_tui.project import Project
from tests.memory.fixtures import TOKEN, add, found, only_sqlite, texts

GUIDE = """\
---
paths: src/**
---
# Shop

The API is served by uvicorn
behind an nginx proxy.

@docs/more.md
<!-- a note
for people -->

## Commands
- `make test`
- Lint every change before you push it
  - with `ruff check`

  and never with flake8
1. 배포는 금요일에 하지 않는다

To reset the local database, run:

```sh
# this is no heading
make reset
```

**Never:**
* commit generated files to main

Forbidden
---------
- Editing a migration that has shipped

## Ports
| Service | Port |
|---|---|
| api gateway \\| edge | 8000 |

<!-- learnboard:begin -->
- A line of the briefing, which came from here
<!-- learnboard:end -->
"""
STATEMENTS = [
    "The API is served by uvicorn\nbehind an nginx proxy.",
    "Commands: `make test`",
    "Lint every change before you push it\n  - with `ruff check`\n  and never with flake8",
    "배포는 금요일에 하지 않는다",
    "To reset the local database, run:\n```sh\n# this is no heading\nmake reset\n```",
    "**Never:** commit generated files to main",
    "Forbidden: Editing a migration that has shipped",
    "Service: api gateway | edge; Port: 8000",
]


def exported(facts):
    facts.export(content := io.BytesIO())
    return content.getvalue()


def imported(facts, content, name="in.jsonl", **options):
    with open(name, "wb") as file:
        file.write(content)
    return facts.import_path(name, **options)


def tally(report):
    return report.new, report.updated, report.known


@pytest.fixture
def elsewhere(root, tmp_path, clock):
    """A SQLite store of the same project, with a bit of everything."""
    (root / "db.py").write_text("PORT = 1")
    with Facts(Project(root, sandbox=str(tmp_path / "box")), use_model=False, clock=clock) as facts:
        old = add(facts, "The port is 1\u2028", evidence=["db.py"], tags=["db"])
        facts.confirm(add(facts, "The port is 2", supersedes=old))
        facts.link(
            add(facts, "짧게 답한다", scope="user"), add(facts, "Be kind", scope="global"), "conflicts"
        )
        facts.invalidate(add(facts, "Wrong", scope="project/api"), "it was")
        yield facts


def test_everything_survives_the_move_between_stores(facts, elsewhere):
    content = exported(elsewhere)
    assert (tally(imported(facts, content, preview=True)), facts.list()) == ((5, 0, 0), [])
    assert tally(imported(facts, content)) == (5, 0, 0)
    assert exported(facts) == content
    assert tally(imported(facts, content.decode().encode("utf-16"), "redirected.txt")) == (0, 0, 5)
    assert found(facts, "port", use_model=True) == ["The port is 2"]
    assert exported(facts) == content


def test_the_later_version_of_a_fact_wins(facts, elsewhere):
    imported(facts, exported(elsewhere))
    ids = {fact.text: fact.id for fact in facts.list()}
    facts.invalidate(ids["The port is 2"], "decided here")
    elsewhere.invalidate(ids["Be kind"], "decided there")
    assert tally(imported(facts, exported(elsewhere))) == (0, 1, 4)
    assert texts(facts.list()) == ["짧게 답한다"]


@only_sqlite
def test_an_export_can_be_brought_into_another_project(store, elsewhere, tmp_path):
    with Facts(Project(tmp_path / "other")) as other:
        assert (imported(other, exported(elsewhere)).elsewhere, len(other.list())) == (3, 2)
        assert (imported(other, exported(elsewhere), scope="project").updated, len(other.list())) == (3, 3)
    with Facts(Project(tmp_path / "laptop" / "shop", sandbox=str(tmp_path / "laptop"))) as namesake:
        assert (imported(namesake, exported(elsewhere)).elsewhere, len(namesake.list())) == (0, 3)


@only_sqlite
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[:-40], "line 6 .* not a JSON object"),
        (lambda content: b"".join(content.splitlines(True)[:-1]), "cut short"),
        (lambda content: content.replace(b'"version": 1', b'"version": 2'), "newer format"),
        (lambda content: content.replace(b'"invalidated"', b'"odd"'), "`status`"),
        (lambda content: content.replace(b'"confidence": 0.6', b'"confidence": NaN'), "`confidence`"),
        (lambda content: content.replace(b'"realm": "user"', b'"realm": "user:other"'), "`realm`"),
        (lambda content: content.replace(b"Be kind", b"\\ud83d"), "line 5"),
        (lambda content: content + b"[" * 100_000, "not a JSON object"),
        (lambda content: b"", "cut short"),
    ],
)
def test_a_bad_export_imports_nothing(facts, elsewhere, spoil, message):
    with pytest.raises(FactError, match=message):
        imported(facts, spoil(exported(elsewhere)))
    assert not os.path.exists(facts.location)


@only_sqlite
def test_an_export_with_a_cycle_or_a_secret(facts, elsewhere):
    header, old, *rest = map(json.loads, exported(elsewhere).splitlines())
    edge = old["edges"][0]
    edge["source"], edge["target"] = edge["target"], edge["source"]
    with pytest.raises(FactError, match="cycle"):
        imported(facts, "\n".join(map(json.dumps, [header, old, *rest])).encode())
    report = imported(facts, exported(elsewhere).replace(b"Be kind", TOKEN.encode()))
    assert (report.new, report.skipped) == (4, ["line 5: it seems to hold a GitHub token"])


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


@given(data=st.data())
def test_any_value_in_any_field_is_stored_or_refused(facts, elsewhere, data):
    lines = [json.loads(line) for line in exported(elsewhere).splitlines()]
    line = data.draw(st.sampled_from(lines))
    nested = [item for key in ("history", "edges", "evidence") for item in line.get(key, [])]
    target = data.draw(st.sampled_from([line, line, *nested]))
    target[data.draw(st.sampled_from(sorted(target)))] = data.draw(JSON)
    for fact in facts.list(status=None, all_projects=True):
        facts.forget(fact.id)
    try:
        report = imported(facts, "\n".join(map(json.dumps, lines)).encode())
    except FactError:
        assert facts.list(status=None) == []
    else:
        assert len([fact.to_json() for fact in facts.list(status=None, all_projects=True)]) == report.new


@only_sqlite
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp949", "\r\n")]
)
def test_markdown_becomes_statements_that_stand_alone(facts, encoding, end):
    report = imported(facts, GUIDE.replace("\n", end).encode(encoding), "CLAUDE.md", preview=True)
    assert (report.texts, report.skipped) == (STATEMENTS, [])
    assert not os.path.exists(facts.location)


def test_importing_markdown_again_brings_nothing_back(facts):
    guide = f"{GUIDE}\n- The deploy token is {TOKEN}\n- {'long ' * 4000}".encode()
    report = imported(facts, guide, "CLAUDE.md", scope="user")
    assert [line.split(": ")[0] for line in report.skipped] == ["CLAUDE.md:44", "CLAUDE.md:45"]
    assert TOKEN not in str(report)
    [hit] = facts.search("nginx").hits
    assert (hit.fact.tags, facts.history(hit.fact.id)[0].detail) == (("Shop",), "imported from CLAUDE.md:6")
    facts.invalidate(hit.fact.id, "it is caddy now")
    version = facts.version()
    assert tally(imported(facts, guide, "CLAUDE.md", scope="user")) == (0, 0, len(STATEMENTS))
    assert facts.version() == version


def test_an_auto_memory_folder_gives_a_fact_for_each_file(facts, tmp_path):
    folder = tmp_path / "memory"
    folder.mkdir()
    index = "# Memory\n- [Grams](grams.md) — convert late\n- [Postcodes are text](lost.md) — zeros matter\n"
    (folder / "MEMORY.md").write_text(index, encoding="utf-8")
    memory = '---\nname: grams\ndescription: "Weights: in grams"\nmetadata:\n  type: project\n---\n\n{}\n'
    (folder / "grams.md").write_text(memory.format("Convert late.\n\n**Why:** rounding."))
    (folder / "binary.md").write_bytes(b"\xff\x00\x81")
    (tmp_path / "private.md").write_text("Not part of the folder")
    (folder / "link.md").symlink_to(tmp_path / "private.md")
    report = facts.import_path(str(folder))
    assert report.texts == [
        "Postcodes are text — zeros matter",
        "Weights: in grams\n\nConvert late.\n\n**Why:** rounding.",
    ]
    assert [line.split(":")[0] for line in report.skipped] == ["binary.md", "link.md"]
    (folder / "grams.md").write_text(memory.format("Convert early."))
    assert tally(facts.import_path(str(folder / "MEMORY.md"))) == (0, 1, 1)
    assert texts(facts.list(tag="project")) == ["Weights: in grams\n\nConvert early."]


def test_no_text_is_lost_to_a_tag_a_rule_or_a_cell_too_many():
    text = "<rules>\n- Walk\n\nOne line\nand more\n---\n\n| Do |\n|-|\n| a | b |\nAfter"
    found = [each.text for each in statements(text.split("\n"))]
    assert found == ["<rules>", "Walk", "One line\nand more", "Do: a; b", "After"]


def test_a_deep_list_does_not_swallow_what_follows():
    lines = [*(f"{'  ' * depth}- deeper" for depth in range(15)), "- Walk"]
    assert [each.line for each in statements(lines)] == [1, 16]


PIECES = ["- ", "  ", "\t", "```", "# ", "|", "---", "===", "<!--", "-->", "> ", "a:", "word", "\n", "\n\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_markdown_gives_statements_in_order(text):
    lines = [statement.line for statement in statements(text.split("\n"))]
    assert lines == sorted(set(lines))


@only_sqlite
@pytest.mark.parametrize("piece", [" ", "-", "`", "|", "[", "[a](", "a: ", "<!-- learnboard -->", "* ", "\\"])
def test_a_megabyte_line_does_not_hang(facts, tmp_path, piece):
    line = piece * (1_000_000 // len(piece))
    (tmp_path / "MEMORY.md").write_text(
        f"---\na: b\n{line}\n---\na|b\n-|-\n{line}x\n\n{line}x\n\n# End\nThe last"
    )
    assert facts.import_path(str(tmp_path), preview=True).texts[-1] == "End: The last"


@only_sqlite
@pytest.mark.slow
def test_what_is_too_big_or_not_text_is_refused(facts, root):
    (root / "huge.md").touch()
    os.truncate(root / "huge.md", 501 * 1024 * 1024)
    (root / "many.md").write_text("- a\n" * 20_001)
    (root / "long.md").write_text("a\n" * 200_001)
    (root / "broken.md").write_bytes("- 배포는 금요일에 ".encode() + b"caf\xe9s")
    for path, message in (
        ("huge.md", "at most 500 MB"),
        (".", "at most 500 MB"),
        ("many.md", "over 20,000 facts"),
        ("long.md", "over 200,000 lines"),
        ("broken.md", "not text in a known encoding"),
        ("missing.md", "not a file or folder"),
        (".git", "no Markdown"),
    ):
        with pytest.raises(FactError, match=message):
            facts.import_path(path)
    assert not os.path.exists(facts.location)


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u3000", "\u200b "])
def test_other_spaces_around_a_bullet_do_not_merge_items(space):
    lines = [f"#{space}Never", f"-{space}Pay 5\u00a0km", f"{space}*{space}Walk", f"2.{space}Run"]
    assert [each.text for each in statements(lines)] == ["Never: Pay 5\u00a0km", "Never: Walk", "Never: Run"]


def test_a_long_import_pauses_for_longer_than_a_waiting_writer_sleeps(monkeypatch):
    now, pauses = [0.0], []
    clock = SimpleNamespace(monotonic=lambda: now[0], sleep=lambda seconds: pauses.append((now[0], seconds)))
    monkeypatch.setattr(turns, "time", clock)
    written = []
    for batch in turns.in_turns(range(1000), 100):
        written += batch
        now[0] += 0.02 * len(batch)
    assert written == list(range(1000)) and min(seconds for _, seconds in pauses) > 0.1
    assert max(later - earlier for (earlier, _), (later, _) in itertools.pairwise(pauses)) < 1.5
