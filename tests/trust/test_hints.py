"""The detector's shortcut to its hints finds just what a plain search does."""

import random

from learnboard_tui.secrets import Hints


def test_hints_are_found_whatever_was_seen_before():
    wanted = ["pass", "passwd", " the token", "://", " -p", "sig=", "비번", "auth("]
    pieces = [*wanted, "pa", "ss", "the", "token", "auth", "sig", " ", "\n", "é", "x", "=", "\ud800"]
    hints, chance = Hints(wanted), random.Random(7)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randrange(7)))
        assert set(hints.within(text)) == {hint for hint in wanted if hint in text}, text
