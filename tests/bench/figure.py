"""What a benchmark returns."""

from typing import NamedTuple


class Figure(NamedTuple):
    work: str
    value: float
    unit: str
    """`x` for a ratio to a baseline timed in the same run; else `ms`, `MB`, `%` and so on."""
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""
    """The raw numbers behind a ratio, such as `31 ms against 28 ms`."""

    @property
    def holds(self):
        return (self.at_most is None or self.value <= self.at_most) and (
            self.at_least is None or self.value >= self.at_least
        )
