"""No secret stays in the kept sessions."""

import pytest

from learnboard_tui.basics import redaction
from learnboard_tui.sessions import database
from learnboard_tui.sessions.keeping.salvage import salvage
from learnboard_tui.sessions.store import Sessions
from tests.sessions.test_store import fresh
from tests.sessions.transcripts import Claude
from tests.trust.planting import holders, leaks, secret
from tests.trust.test_masking import blind


def repeat_a_password(home, root):
    session = Claude(home, root).prompt(f"Try {secret('a')} there")
    session.call("Bash", command=f"publish --password {secret('a')}").result(f"No: {secret('a')}", True)
    session.run(f"{'true; ' * 600}publish --password {secret('b')}", f"error: {secret('b')} is wrong", 1)
    return session.reply(f"So {secret('a')} is stale")


def test_a_password_is_masked_where_other_steps_repeat_it(home, root, project):
    session = repeat_a_password(home, root)
    sessions = fresh(project)
    assert holders(home, but=[session.path]) == {}
    shown = sessions.timeline(sessions.get("s1"))
    assert leaks(" ".join(step.text + step.error + step.output for step in shown)) == []


@pytest.mark.parametrize("is_salvaged", [False, True])
def test_a_better_detector_masks_repeats_and_a_forks_copies(is_salvaged, home, root, project, monkeypatch):
    path = repeat_a_password(home, root).path
    fork = path.with_stem("s2")
    fork.write_bytes(path.read_bytes())
    with blind():
        fresh(project)
    assert holders(home, but=[path, fork]) != {}
    monkeypatch.setattr(redaction, "GENERATION", 99)
    if is_salvaged:
        newer = database._SCHEMA + "UPDATE upkeep SET masked_by = 99;"
        monkeypatch.setattr(database, "_SCHEMA", newer)
        salvage(database.folder_in(project.data_dir))
    assert Sessions(project).remask(True, only_if_older=True)
    assert holders(home, but=[path, fork]) == {}
