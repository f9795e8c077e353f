import pytest

from tests.bench import accuracy

RIGHT = {"repeat": {"deny"}, "variant": {"note"}, "distinct": {"note", "silent"}}


@pytest.mark.slow
def test_every_repeat_is_denied_and_nothing_else():
    cases = list(accuracy.outcomes())
    assert [case for case in cases if case[3] not in RIGHT[case[2]]] == []
    assert len({(file, text) for file, text, _, _ in cases}) >= 310
    assert len({file for file, _, _, _ in cases}) == 14
