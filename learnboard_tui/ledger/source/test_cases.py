"""Which places are test cases."""

from __future__ import annotations

import re

from learnboard_tui.ledger.fingerprints.places import bare_name
from learnboard_tui.ledger.source import tracked_files

_TEST_MARKS = ("#[test]", "::test]", "#[rstest]", "@Test", "[Fact]", "[Test]", "[Theory]")


def is_test_case(file: str, place: str, source: str) -> bool:
    name = bare_name(place)
    if is_block(place):
        return bool(re.match(r"(?:.*\.)?(?:it|test|specify)(?:\.\w+)?\(", place))
    is_named_so = name.lower().startswith("test") and name != "TestMain"
    is_among_tests = tracked_files.is_test(file) or name.startswith("test_")
    return (is_named_so and is_among_tests) or any(mark in source[:200] for mark in _TEST_MARKS)


def is_block(place: str) -> bool:
    """As `it("adds", ...)` is, which has a label and no name."""
    return "(" in place and bool(
        re.match(r"[^(]*\b(?:it|test|specify|each|only|skip|before\w*|after\w*)\(", place)
    )
