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

    @property
    def row(self):
        """As a row of a Markdown table."""
        unit = self.unit if self.unit in ("x", "%", "") else f" {self.unit}"
        bounds = (("≤", self.at_most), ("≥", self.at_least))
        target = ", ".join(f"{sign} {bound:g}{unit}" for sign, bound in bounds if bound is not None)
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return (
            f"| {self.work} | {value}{unit}{'' if self.holds else ' (missed)'} | {target} | {self.detail} |"
        )


def ratio(work, ours, baseline, at_most=None):
    """From two times in seconds."""
    return Figure(
        work, ours / baseline, "x", at_most, detail=f"{ours * 1000:,.0f} ms against {baseline * 1000:,.0f} ms"
    )
