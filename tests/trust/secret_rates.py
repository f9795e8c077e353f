"""The detector's error rates: `python tests/trust/secret_rates.py`. All values are made up."""

import re
from pathlib import Path

from learnboard_tui.secrets import find_secret, redact


def cases(name):
    lines = (Path(__file__).parent / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n").replace("¦", "") for line in lines[1:]]


def is_shown(before, value, after):
    """A secret that is masked in part counts as shown."""
    masked = redact(before + value + after).removeprefix(before)
    return any(value[start : start + 6] in masked for start in range(len(value) - 5))


if __name__ == "__main__":
    secret = [re.split("[«»]", case) for case in cases("measured_secrets.txt")]
    harmless = cases("measured_harmless.txt")
    shown = [parts for parts in secret if is_shown(*parts)]
    print(len(secret), "secrets; not masked:", len(shown))
    print("not refused:", sum(not find_secret("".join(parts)) for parts in secret))
    print(len(harmless), "harmless; masked:", sum(redact(text) != text for text in harmless))
    print("refused:", sum(bool(find_secret(text)) for text in harmless))
