"""What a clone, a pull or an archive brings is not taken for the user's own."""

import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from learnboard_tui.basics import hook_faults
from learnboard_tui.basics.git import ask_git
from learnboard_tui.basics.trust.links import require_own_links
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.loop import journal
from learnboard_tui.loop.block import write_block
from learnboard_tui.project import Project, make_private_dir

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX shell")
LEDGER = Path(__file__).parents[1] / "ledger" / "ledger_v1.jsonl"
COMMIT = "git add -Af && git commit -qm x"
ARRIVALS = {
    "clone": f"{COMMIT} && git clone -q . ../new",
    "clone under a strict umask": f"{COMMIT} && umask 077 && git clone -q . ../new",
    "copy of a clone": f"{COMMIT} && git clone -q . ../first && cp -R ../first ../new",
    "short index": f"{COMMIT} && git clone -q . ../new && git -C ../new update-index --index-version 4",
    "split index": f"{COMMIT} && git clone -q . ../new && git -C ../new update-index --split-index",
    "archive": f"{COMMIT} && mkdir ../new && git archive HEAD | tar -xC ../new",
    "archive, then init": f"{COMMIT} && git init -q ../new && git archive HEAD | tar -xC ../new",
    "tar with .git": "mkdir ../new && tar --format=ustar -c . | tar -xC ../new",
}


def sh(folder, command):
    return subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True, text=True).stdout


def attempts(folder):
    with closing(Ledger(Project(folder))) as ledger:
        return ledger.counts().attempts


@pytest.fixture
def released(root):
    """A project as 0.1 left it."""
    state = root / ".learnboard"
    state.mkdir(mode=0o700)
    (state / ".gitignore").write_text("# All but the settings is private to you.\n*\n!config.toml\n")
    (state / "ledger.jsonl").write_bytes(LEDGER.read_bytes())
    (state / "ledger.jsonl").chmod(0o600)
    return root


@pytest.mark.parametrize("arrival", ARRIVALS)
def test_a_ledger_that_arrived_is_left_unread_and_can_be_imported(released, cli, monkeypatch, arrival):
    sh(released, ARRIVALS[arrival])
    new = released.parent / "new"
    assert attempts(new) == 0
    for _ in range(2):
        hook_faults.mark_fired(Project(new))
    ((_, _, notice),) = hook_faults.read_faults(Project(new))
    assert "ledger import" in notice
    assert (new / ".learnboard/ledger.jsonl").read_bytes() == LEDGER.read_bytes()
    monkeypatch.chdir(new)
    assert cli("ledger", "import", ".learnboard/ledger.jsonl").code == 0
    assert attempts(new) > 0


@pytest.mark.parametrize("opened", [False, True])
@pytest.mark.parametrize("first", ["true", "rm -rf .git", COMMIT])
@pytest.mark.parametrize("move", ["mv", "cp -R", "cp -Rp"])
def test_the_users_own_ledger_goes_with_the_folder(released, move, first, opened):
    sh(released, first)
    assert not opened or attempts(released) > 0
    sh(released.parent, f"{move} shop new")
    assert attempts(released.parent / "new") > 0


def test_another_home_opens_the_ledger_in_place_but_not_a_copy(released, monkeypatch, tmp_path):
    count = attempts(released)
    sh(released.parent, "cp -Rp shop new")
    monkeypatch.setenv("LEARNBOARD_HOME", str(tmp_path / "other"))
    assert (attempts(released), attempts(released.parent / "new")) == (count, 0)


def test_a_later_pull_is_noticed_and_our_own_records_stay(released):
    sh(released, "git commit -q --allow-empty -m x && git clone -q . ../other")
    count = attempts(released)
    other = released.parent / "other"
    (other / ".learnboard").mkdir()
    (other / ".learnboard" / journal.USES).write_text('{"v": 1}\n')
    (other / ".learnboard/.gitignore").write_text("!*\n")
    sh(other, COMMIT)
    sh(released, "git pull -q --ff-only ../other main")
    assert journal.read(Project(released), journal.USES, {}) == []
    assert attempts(released) == count
    assert sh(released, "git status --porcelain") == ""


@pytest.mark.parametrize(
    "ignore", ["", "*.tmp\n", "*\n!*/\n!*.jsonl\n", " *\n", "*\n" + "#\n" * 3000 + "!*\n"]
)
def test_a_clones_ignore_file_exposes_nothing(root, ignore):
    (root / ".learnboard").mkdir()
    (root / ".learnboard/.gitignore").write_text(ignore)
    sh(root, ARRIVALS["clone"])
    journal.append(Project(root.parent / "new"), journal.USES, [{}])
    assert sh(root.parent / "new", "git status --porcelain") == ""


def test_rules_can_be_committed_in_old_and_new_projects(released):
    sh(released, "git init -q ../new")
    for folder in (released, released.parent / "new"):
        make_private_dir(Project(folder).shared_dir)
        (folder / ".learnboard/rules.toml").touch()
        assert sh(folder, "git status --porcelain -uall") == "?? .learnboard/rules.toml\n"
        sh(folder, "git add -A")
        assert Project(folder).shared_dir == str(folder / ".learnboard")


def test_a_git_folder_cannot_name_another_project_as_its_main_one(root):
    sh(root, "git init -q ../other && echo ../../other/.git > .git/commondir")
    assert Project(root).shared_dir == str(root / ".learnboard")


@pytest.mark.parametrize("arrival", ARRIVALS)
@pytest.mark.parametrize(
    "links", ["ln -s ../outside docs", "mkdir docs && ln -s ../hop docs/a.md && ln -s ../outside/a.md hop"]
)
def test_a_link_out_is_followed_only_where_it_was_made(root, links, arrival):
    sh(root, f"mkdir ../outside && touch ../outside/a.md && {links} && {ARRIVALS[arrival]}")
    require_own_links(str(root), str(root / "docs/a.md"))
    new = root.parent / "new"
    with pytest.raises(LearnboardError, match="came with the project"):
        require_own_links(str(new), str(new / "docs/a.md"))
    with pytest.raises(LearnboardError, match="link"):
        write_block(Project(new), str(new / "docs/a.md"), "text")
    assert (root.parent / "outside/a.md").read_text() == ""


def test_a_clones_config_neither_leads_outside_nor_turns_history_on(root, cli):
    (root.parent / "outside.toml").write_text("accept_at = 9\n")
    sh(root, f"mkdir .learnboard && ln -s ../../outside.toml .learnboard/config.toml && {ARRIVALS['clone']}")
    assert (Project(root).settings.accept_at, Project(root.parent / "new").settings.accept_at) == (9, 5)
    (root.parent / "outside.toml").write_text("history = true\n")
    assert cli("config", "set", "--user", "history", "false").code == 0
    assert Project(root).settings.history is False


@pytest.mark.parametrize("key", ["core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x.clean"])
def test_git_runs_no_program_that_the_repository_names(root, key):
    ran = root.parent / "ran"
    (root / ".gitattributes").write_text("* diff=x filter=x\n")
    sh(root, f"echo 1 > a && {COMMIT} && echo 2 > a && git config {key} 'touch {ran}; cat'")
    for question in ("status --porcelain", "diff HEAD", "ls-files -m", "log -p"):
        assert b"a" in ask_git(str(root), *question.split(), timeout=20)
    assert not ran.exists()
    subprocess.run("git status; git diff", shell=True, capture_output=True, stdin=subprocess.DEVNULL)
    assert ran.exists()


def test_a_git_in_the_project_is_not_run(root, monkeypatch):
    shutil.copy(shutil.which("false"), root / "git")
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert ask_git(str(root), "rev-parse", "--git-dir", timeout=20) == b".git\n"
