"""What reading the log fills in is what the type checker is told."""

import typing

import pytest

from learnboard_tui.ledger.storage import event_types, events

KINDS = {
    kind: shape
    for shape in typing.get_args(event_types.LogEvent)
    for kind in typing.get_args(typing.get_type_hints(shape)["type"])
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_read_event_has_the_fields_of_its_type(kind):
    given = {"id": "1", "verdict": "fail", "reason": "passed", "changes": [{}], "states": [{}]}
    event = events.checked({"v": 1, "ts": 1, "type": kind, **given})
    assert event.keys() == typing.get_type_hints(KINDS[kind]).keys()
    for name, shape in (("changes", event_types.PlaceChange), ("states", event_types.PlaceState)):
        assert all(item.keys() == shape.__annotations__.keys() for item in event.get(name, []))
