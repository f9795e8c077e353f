from __future__ import annotations

import pickle

from learnboard_tui.basics.tuples import NamedTuple


class Span(NamedTuple):
    """A stretch of text."""

    start: int
    end: int = 9

    @property
    def length(self):
        return self.end - self.start


def test_a_class_becomes_a_named_tuple_with_its_defaults_and_methods():
    span = pickle.loads(pickle.dumps(Span(2)))
    assert (span, span.length, span._replace(end=3).length) == ((2, 9), 7, 1)
    assert (repr(span), Span.__doc__) == ("Span(start=2, end=9)", "A stretch of text.")
