"""One repository has one name, and facts that were stored under another are still found."""

import subprocess

import pytest

from learnboard_tui.memory import remotes
from learnboard_tui.memory.errors import StoreError
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.scopes import Scopes
from learnboard_tui.memory.stores.hook_reader import HookFactReader
from learnboard_tui.project import Project
from tests.memory.fixtures import add, database_url, store, texts

__all__ = ["database_url", "store"]

SSH = """\
Include conf.d/*
Host work "second"  # mine
  HostName = Example.com
Host example.com-* !example.com-old
\tHostname example.com
Host github.com
  HostName ssh.github.com
Host git.corp.example
  HostName 10.0.0.5
Host code.corp.example
  HostName gate.corp.example
Match exec "touch ran"
  HostName wrong.example
Match originalhost lab
  HostName %h.example.com
"""
GIT = """\
[url "git@work:"]
\tinsteadOf = ex:
\tpushInsteadOf = https://example.com/
[url "https://example.com/acme/"] insteadOf = "ex:ours/" ; the longest wins
[url "https://mirror.example/hub/"]
\tinsteadOf = https://github.com/
[includeIf "gitdir:clones/"]
\tpath = more.config
"""
AZURE = "dev.azure.com/acme/my%20shop/_git/till"
NAMES = {
    "example.com/acme/shop": [
        "https://example.com/acme/shop",
        "git@work:acme/shop.git",
        "ssh://second/acme/shop",
        "included:acme/shop",
        "git@example.com-job:acme/shop",
        "ex:acme/shop",
        "ex:ours/shop.git",
        "https://former.example/acme/shop",
    ],
    "github.com/acme/shop": [
        "git@github.com:acme/shop",
        "https://github.com/acme/shop",
        "https://www.github.com/acme/shop",
        "ssh://git@ssh.github.com:443/acme/shop",
    ],
    AZURE: [
        "https://acme@dev.azure.com/acme/My%20Shop/_git/till",
        "git@ssh.dev.azure.com:v3/acme/My%20Shop/till",
        "acme@vs-ssh.visualstudio.com:v3/acme/My%20Shop/till",
        "https://acme.visualstudio.com/My%20Shop/_git/till",
        "https://acme.visualstudio.com/DefaultCollection/My%20Shop/_git/till",
        "azure:v3/acme/My%20Shop/till",
    ],
    "dev.azure.com/acme/till/_git/till": [
        "https://dev.azure.com/acme/_git/till",
        "git@ssh.dev.azure.com:v3/acme/till/till",
    ],
    "git.corp.example/shop/till": [
        "ssh://git@git.corp.example:7999/shop/till.git",
        "https://me@git.corp.example/scm/SHOP/till.git",
        "https://git.corp.example/bitbucket/scm/shop/till.git",
    ],
    "code.corp.example/shop/till": ["git@code.corp.example:shop/till"],
    "lab.example.com/a/b": ["lab:a/b"],
    "example.com-old/a/b": ["example.com-old:a/b"],
    "gitlab.com/scm/tools/till": ["https://gitlab.com/scm/tools/till"],
    "work/acme/shop": ["https://work/acme/shop"],
}


@pytest.fixture
def clone(home, tmp_path):
    (home / ".ssh/conf.d").mkdir(parents=True)
    (home / ".ssh/config").write_text(SSH)
    more = "Host included\r\nHostName example.com\r\nHost azure\r\nHostName ssh.dev.azure.com\r\n"
    (home / ".ssh/conf.d/more").write_bytes(more.encode("utf-8-sig"))
    (home / ".gitconfig").write_text(GIT)
    (home / "more.config").write_text('[url "https://example.com/"]\ninsteadOf = https://former.example/\n')

    def make(url, name="one"):
        config = tmp_path / "clones" / name / ".git/config"
        subprocess.run(["git", "init", "-q", config.parents[1]], check=True)
        config.write_text(f'[remote "origin"]\n\turl = {url}\n')
        return Project(config.parents[1])

    return make


@pytest.mark.parametrize("name", NAMES)
def test_each_spelling_gives_one_name_and_knows_the_others(clone, name):
    # An alias that only a pattern gives cannot be guessed from another clone.
    earlier = {f"project:{remotes._as_written(url)}" for url in NAMES[name] if "-job" not in url}
    for url in NAMES[name]:
        own = Scopes(clone(url)).own
        assert own[0] == f"project:{name}", url
        assert earlier <= set(own), url


@pytest.mark.parametrize("name", ["example.com/acme/shop", AZURE, "git.corp.example/shop/till"])
def test_facts_under_an_earlier_name_are_found_from_every_clone(store, clone, monkeypatch, name):
    new, old = NAMES[name][:2]
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(remotes.Remote, "names", lambda self: [remotes._as_written(old)])
        with Facts(clone(old), use_model=False) as facts:
            add(facts, "Ferries float")
    for project in (clone(old), clone(new, "two")):
        with Facts(project, use_model=False) as facts:
            assert not facts.remember("Ferries float").created
            assert [(fact.text, fact.scope) for fact in facts.list()] == [("Ferries float", "project")]
        with HookFactReader(project) as quick:
            assert texts(quick.trusted(9)) == ["Ferries float"]


@pytest.mark.parametrize("trouble", ["a broken config", "no git"])
def test_facts_get_no_other_name_when_git_fails(clone, home, monkeypatch, trouble):
    project = clone("git@work:a/b")
    if trouble == "no git":
        monkeypatch.setenv("PATH", str(home))
    else:
        (home / ".gitconfig").write_text("[unclosed")
    with pytest.raises(StoreError, match="git config --list"):
        Scopes(project)


def test_a_repository_that_git_does_not_accept_keeps_its_name(clone, tmp_path):
    project = clone("https://example.com/a/b")
    (tmp_path / "clones/one/.git/HEAD").write_text("")
    assert Scopes(project).own[0] == "project:example.com/a/b"


def test_files_that_include_themselves_end(clone, home):
    (home / ".ssh/config").write_text("Include config config\n")
    assert Scopes(clone("git@work:a/b")).own[0] == "project:work/a/b"
