"""Made-up secrets, and a search of every byte that was written."""

import re

MARK = "q7zx"


def secret(door):
    """Each door has its own, so that a leak names its way in. It is one word to any index."""
    return f"{MARK}{door}4k9"


def leaks(text):
    return sorted(set(re.findall(rf"{MARK}[a-z]*", text.lower())))


def holders(*folders, but=()):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file() and path not in but]
    found = {str(path): leaks(path.read_bytes().replace(b"\0", b"").decode("latin-1")) for path in files}
    return {path: doors for path, doors in found.items() if doors}
