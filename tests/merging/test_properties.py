"""Two people edit every shape of notebook at random, and real git brings their branches together."""

import os
import random
from collections import Counter

import pytest

from learnboard_tui.errors import LearnboardError
from learnboard_tui.merging.driver import drive
from learnboard_tui.merging.history import merged_by_line
from learnboard_tui.merging.install import install_driver
from learnboard_tui.merging.notebook.markers import Style
from learnboard_tui.merging.notebook.merge import Versions
from learnboard_tui.merging.notebook.sides import read_lines
from learnboard_tui.merging.outcome import merge_file
from learnboard_tui.merging.resolve import resolve_file
from learnboard_tui.notebook.editing.template import TEMPLATE
from learnboard_tui.notebook.ids import own_id
from learnboard_tui.notebook.model import KINDS
from learnboard_tui.project import Project
from tests.merging.support import TABLE, Repository, merged
from tests.notebook.shapes import STRUCTURES
from tests.notebook.support import BOARD, EXTENSIBLE, LOG

LONG = bool(os.environ.get("LEARNBOARD_LONG_TESTS"))
FILES = {file.stem: file.read_bytes() for file in EXTENSIBLE}
FILES |= {"template": TEMPLATE.encode(), "board": BOARD.encode(), "log": LOG.encode()}
FILES |= {"windows": BOARD.replace("\n", "\r\n").encode("utf-8-sig"), "unended": BOARD.rstrip().encode()}
SHAPES = FILES | {f"structure-{number}": text.encode() for number, text in enumerate(STRUCTURES)}
STYLES = ("merge", "diff3", "zdiff3")
WAYS = (*STYLES, "driver", "rebase", "rebase-resolve")


def entries(notebook):
    snapshot = notebook.read()
    assert not snapshot.problem
    return [entry for kind in KINDS for entry in snapshot.entries(kind)]


def count_of(entry):
    return (entry.votes if entry.kind == "suggestion" else entry.sessions) or 0


class Teammate:
    """Edits through the product, and remembers what became of each entry."""

    def __init__(self, notebook, chance):
        self.notebook, self.chance = notebook, chance
        texts = Counter(entry.text for entry in entries(notebook))
        self.now = {text: text for text, count in texts.items() if count == 1}
        self.steps = Counter()
        self.added = []

    def words(self, count):
        return " ".join("".join(self.chance.choices("bcdfghklmnprtvz", k=7)) for _ in range(count))

    def act(self):
        action = self.chance.choice(("add", "add", "add", "count", "count", "reword", "remove", "stats"))
        present = {entry.text: entry for entry in entries(self.notebook) if entry.kind in KINDS[:2]}
        # The last entries are where the other side works too.
        known = [origin for origin, text in self.now.items() if text in present]
        origin = self.chance.choice([*known[-2:] * 3, *known]) if known else None
        try:
            if action == "stats" and self.notebook.read().stats:
                self.notebook.write_stats()
            elif action in ("add", "stats") or origin is None:
                kind = self.chance.choice(("lesson", "lesson", "lesson", "suggestion"))
                text = self.notebook.add(kind, {"text": f"Mind {self.words(4)}"}).entry.text
                self.now[text] = text
                self.added.append(text)
            else:
                self.change(action, origin, present[self.now[origin]])
        except LearnboardError:
            return

    def change(self, action, origin, entry):
        if action == "remove":
            self.notebook.remove(entry)
            self.now[origin] = None
        elif action == "reword":
            self.now[origin] = self.notebook.edit(entry, {"text": f"{entry.text} {self.words(1)}"}).entry.text
        elif entry.kind == "lesson" or entry.vote_form == "tally":
            is_lesson = entry.kind == "lesson"
            change = self.notebook.bump_sessions(entry) if is_lesson else self.notebook.vote(entry, 1)
            self.steps[origin] += count_of(change.entry) - count_of(entry)


def expected(base, one, other):
    """Each text with its count, and how many matters are left for review."""
    wanted, disputes = [], 0
    for entry in base:
        texts = [each.now.get(entry.text, entry.text) for each in (one, other)]
        steps = sum(each.steps[entry.text] for each in (one, other) if each.now.get(entry.text))
        changed = [text for text in texts if text and text != entry.text]
        if None in texts and not (changed or steps):
            continue
        disputes += None in texts or len(changed) == 2
        wanted += [(text, count_of(entry) + steps) for text in changed or [entry.text]]
    return wanted, disputes


def work(repository, chance, commits):
    mate = Teammate(repository.notebook, chance)
    for _ in range(commits):
        for _ in range(chance.randint(1, 3)):
            mate.act()
        repository.commit()
    return mate, repository.file.read_bytes(), entries(repository.notebook)


def bring_together(repository, way):
    """Returns whether git merged the file at all."""
    project, path = Project.find(repository.root), str(repository.file)
    if way in ("driver", "rebase"):
        install_driver(project)
    if way.startswith("rebase"):
        done = repository.git("rebase", "main", "topic", check=False)
        while done.returncode and way == "rebase-resolve":
            assert not resolve_file(project, path).conflicts
            repository.git("add", "-A")
            done = repository.git("rebase", "--continue", check=False)
        assert not done.returncode, done.stdout + done.stderr
    else:
        done = repository.merge(style=way if way in STYLES else "merge")
        assert way in STYLES or not done.returncode, done.stdout + done.stderr
    return None if way in ("driver", "rebase") else resolve_file(project, path)


def check_merge(root, content, seed, way):
    chance, repository = random.Random(seed), Repository(root)
    repository.commit(content)
    base = entries(repository.notebook)
    repository.git("checkout", "-qb", "topic")
    other, theirs, their_entries = work(repository, chance, 3 if way.startswith("rebase") else 1)
    repository.git("checkout", "-q", "main")
    one, ours, our_entries = work(repository, chance, 1)
    outcome = bring_together(repository, way)

    wanted, disputes = expected(base, one, other)
    for mate, own in ((one, our_entries), (other, their_entries)):
        wanted += [(each.text, count_of(each)) for each in own if each.text in map(mate.now.get, mate.added)]
    result = entries(repository.notebook)
    found = [(entry.text, count_of(entry)) for entry in result]
    if way.startswith("rebase") and (disputes or way == "rebase-resolve"):
        # Each commit is a merge of its own, in which a count may go to one wording, or git may take it once.
        assert len(found) >= len(wanted) and {text for text, _ in wanted} <= {text for text, _ in found}
    elif not (way == "driver" and ours == theirs):
        assert sorted(found) == sorted(wanted)
    doubled = [Counter((each.kind, own_id(each)) for each in own if own_id(each)) for own in (result, base)]
    assert all(count <= max(1, doubled[1][name]) for name, count in doubled[0].items())
    # Each entry stays under its heading, and whatever neither side touched keeps its bytes.
    places = {(each.text, each.category, each.date) for each in (*our_entries, *their_entries)}
    assert way.startswith("rebase") or {(each.text, each.category, each.date) for each in result} <= places
    data = repository.file.read_bytes()
    untouched = set.intersection(*({*each.splitlines()} for each in (content, ours, theirs)))
    untouched -= {each.source.encode() for each in base if each.id != own_id(each) != ""}
    assert {line for line in untouched if line.strip(b"- ") and b"otal" not in line} <= {*data.splitlines()}
    assert read_lines(data)[1:] == read_lines(content)[1:]
    if way in STYLES:
        assert (outcome.conflicts, outcome.disputes) == (0, disputes)
        assert not resolve_file(Project.find(root), str(repository.file)).changed
        assert sorted(found) == driven(repository, content, ours, theirs)


def driven(repository, *versions):
    paths = [repository.root.parent / name for name in ("base", "ours", "theirs")]
    for path, content in zip(paths, versions, strict=True):
        path.write_bytes(content)
    assert not drive(*map(str, paths), 7, "LEARNING.md").conflicts
    repository.file.write_bytes(paths[1].read_bytes())
    return sorted((entry.text, count_of(entry)) for entry in entries(repository.notebook))


def cases():
    if LONG:
        return [
            (name, way, seed) for name in SHAPES for way in WAYS for seed in range(2 if name in FILES else 1)
        ]
    quick = [(name, STYLES[number % 3], 0) for number, name in enumerate(FILES)]
    return [
        *quick,
        pytest.param("board", "rebase", 0, marks=pytest.mark.slow),
        ("08-lrn-entries", "driver", 0),
        ("template", "rebase-resolve", 0),
    ]


@pytest.mark.parametrize(("name", "way", "seed"), cases())
@pytest.mark.slow
def test_nothing_is_lost_or_doubled_and_counts_add_up(root, name, way, seed):
    check_merge(root, SHAPES[name], f"{name} {way} {seed}", way)


@pytest.mark.slow
def test_a_side_that_changed_nothing_changes_nothing():
    texts = ["".join(line + "\n" for line in read_lines(content).lines) for content in SHAPES.values()]
    for base, other in zip(texts, [*texts[1:], ""], strict=True):
        assert merged(base, base, base).lines == base
        assert merged(base, base, other).lines == merged(base, other, base).lines == other


@pytest.mark.parametrize("seed", range(20 if LONG else 1))
def test_other_text_merges_as_git_would(project, seed):
    chance = random.Random(seed)
    prose = [line for number in range(4) for line in (f"Part {number} starts", f"and {number} ends.", "")]
    base = ["# Shop", "", *prose, *TABLE.splitlines()[2:], "", "## Notes", "", "Last words."]
    for _ in range(12):
        sides, touched = [list(base), list(base)], []
        for name, lines in zip(("ours", "theirs"), sides, strict=True):
            touched.append(at := chance.choice([at for at in range(len(prose) + 2) if base[at]]))
            lines[at : at + 1] = chance.choice([[f"{lines[at]} {name}"], [f"{lines[at]} {name}", "", name]])
        by_git = merged_by_line([base, *sides], Style())
        result = merge_file(project, "LEARNING.md", Versions(base, *sides), Style(), is_replay=True)
        assert bool(result.conflicts) == (by_git is None), touched
        assert by_git is None or result.lines == read_lines(by_git).lines
