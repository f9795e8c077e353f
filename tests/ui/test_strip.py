"""The lines under every tab."""

import time

from learnboard_tui.ui.text.times import time_or_age


def test_a_line_from_half_a_day_ago_gives_its_age():
    earlier = time.time() - 11 * 3600
    assert time_or_age(earlier) == time.strftime("%H:%M:%S", time.localtime(earlier))
    assert time_or_age(time.time() - 13 * 3600) == "13h ago"
