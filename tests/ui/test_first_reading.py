"""Now and the open project share the first reading of the transcripts."""

import asyncio
import threading

from learnboard_tui.sessions.keeping import indexer
from learnboard_tui.ui.live.follower import Follower
from learnboard_tui.ui.state.history_state import HistoryState
from tests.sessions.transcripts import Claude


async def test_a_follower_leaves_the_first_reading_to_the_one_before_it(home, root, project, monkeypatch):
    Claude(home, root).prompt("Mend the cart")
    readers, read_on = [], indexer.read_on

    def noting_the_reader(*arguments):
        readers.append(threading.current_thread())
        return read_on(*arguments)

    monkeypatch.setattr(indexer, "read_on", noting_the_reader)
    own = HistoryState(project)
    first, second = Follower(own, bool), Follower(HistoryState(project), bool, after=own)
    second.start()
    assert not await asyncio.to_thread(second.caught_up.wait, 0.3)
    first.start()
    assert await asyncio.to_thread(second.caught_up.wait, 30)
    await first.stop()
    await second.stop()
    assert readers == [first]
