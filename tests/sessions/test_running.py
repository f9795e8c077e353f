"""Whether a session counts as running, which goes by how long it has been quiet."""

import time

import pytest

from learnboard_tui.project import Project
from learnboard_tui.sessions.store import Sessions
from tests.sessions.transcripts import Claude


@pytest.mark.parametrize(
    ("minutes", "answered", "running"),
    [(1, True, True), (3, True, False), (3, False, True), (14, False, True), (16, False, False)],
)
def test_a_session_that_waits_on_a_call_runs_for_longer(home, root, minutes, answered, running):
    transcript = Claude(home, root, time=time.time() - 60 * minutes)
    transcript.prompt("Run the slow tests").call("Bash", command="make test")
    if answered:
        transcript.result("All passed").reply("They pass.")
    sessions = Sessions(Project(root))
    sessions.refresh()
    assert [each.running for each in sessions.list()] == [running]
