"""A folder of one-lesson documents, through real git."""

import pytest

from learnboard_tui.merging.install import examine_driver, install_driver
from learnboard_tui.project import Project
from tests.merging.support import Repository


def document(title="Stream exports", confidence="low", sessions=1, more=""):
    front = f"title: {title}\nconfidence: {confidence}\nsessions: {sessions}\n"
    return f"---\n{front}---\n## Lessons\n\n1. Page it\n{more}"


@pytest.fixture
def repository(root):
    (root / ".learnboard").mkdir(exist_ok=True)
    (root / ".learnboard/config.toml").write_text('notebooks = ["solutions"]\n')
    return Repository(root, "solutions/stream.md")


def bring_together(repository, way, cli):
    if way != "resolve":
        project = Project(repository.root)
        assert examine_driver(project).status == "warning"
        install_driver(project)
        assert examine_driver(project).status == "ok"
    done = repository.git("rebase", "main", "topic", check=False) if way == "rebase" else repository.merge()
    return cli("resolve").code if way == "resolve" else done.returncode


@pytest.mark.parametrize("way", ["driver", "rebase", "resolve"])
@pytest.mark.parametrize("theirs", [2, 4])
@pytest.mark.slow
def test_fields_merge_and_counts_add_up(repository, way, theirs, cli):
    ours = document(confidence="high", sessions=2, more="\nOurs.\n")
    repository.diverge(document(), ours, document("Stream them", sessions=theirs, more="\nOurs.\nTheirs.\n"))
    assert bring_together(repository, way, cli) == 0
    wanted = document("Stream them", "high", theirs + 1, "\nOurs.\nTheirs.\n")
    assert repository.text() == wanted
    cli("resolve", str(repository.file))
    assert repository.text() == wanted


@pytest.mark.parametrize("way", ["driver", "resolve"])
def test_two_wordings_stay_a_conflict_with_all_else_merged(repository, way, cli):
    repository.diverge(document(), document("Mine", sessions=2), document("Yours", sessions=3))
    assert bring_together(repository, way, cli) == 1
    assert cli("resolve").code == 1
    lines = [line for line in repository.text().split("\n") if not line.startswith(("<<<", ">>>"))]
    assert "\n".join(lines) == document("Mine\n=======\ntitle: Yours", sessions=4)


@pytest.mark.parametrize("way", ["driver", "resolve"])
def test_two_new_documents_of_one_name_are_left_to_a_person(repository, way, cli):
    repository.diverge(None, document("Mine"), document("Yours"))
    assert bring_together(repository, way, cli) == 1
    assert "title: Mine\n=======\ntitle: Yours\n" in repository.text()
