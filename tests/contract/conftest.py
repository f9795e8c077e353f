"""What is released is a floor: additions pass, and a removal, a rename or a reorder fails.

The files in `pins/` are that floor, so a failure is fixed in the code. At a release, raise it with
`LEARNBOARD_PIN_RELEASE=1 pytest tests/contract`, and check that the diff only adds.
"""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import click
import pytest

from learnboard_tui.project import Project

PINNING = os.environ.get("LEARNBOARD_PIN_RELEASE")
PINS = Path(__file__).parent / "pins"
STORED = Path(__file__).parent.parent / "stored" / "project-1"
SOURCES = {
    "calc.py": "def add(a, b):\n    return a - b\n",
    "tax.py": "def tax(order):\n    return order.get('rate', 0)\n",
    "ports.txt": "5433\n",
}


@pytest.fixture
def pinned():
    """`pinned(name, present)` gives what `pins/NAME.json` holds; with `key`, that part of it."""

    def read(name, present=None, *, key=None):
        path = PINS / f"{name}.json"
        pins = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        if present is not None and PINNING:
            pins |= {key: present} if key else present
            path.write_text(json.dumps(pins, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
        assert pins, f"{path.name} pins nothing"
        return pins[key] if key else pins

    return read


@pytest.fixture
def stored(root):
    """The project that version 0.1 wrote, with its commands and its hook. Never edit those files."""
    # Facts find their project by its remote.
    subprocess.run(["git", "remote", "add", "origin", "https://example.com/shop.git"], cwd=root, check=True)
    for name, text in SOURCES.items():
        (root / name).write_bytes(text.encode())
    shutil.copyfile(STORED / "notebook.md", root / "LEARNING.md")
    shutil.copytree(STORED / "state", root / ".learnboard")
    project = Project(root)
    os.makedirs(project.data_dir, exist_ok=True)
    shutil.copyfile(STORED / "facts.db", Path(project.data_dir, "facts.db"))
    return project


@pytest.fixture
def stored_rules(root, home):
    """The project that commit f75fc7f wrote at /srv/shop, with the user's folders. Never edit those files."""

    def folder_key(path):
        return hashlib.blake2b(os.path.normcase(path).encode(), digest_size=8).hexdigest()

    written = STORED.with_name("project-2")
    shutil.copyfile(written / "notebook.md", root / "LEARNING.md")
    state = shutil.copytree(written / "state", root / ".learnboard")
    (state / "gitignore").rename(state / ".gitignore")
    user = shutil.copytree(written / "user", home / "learnboard", dirs_exist_ok=True)
    for store in (user / "data/pitfalls", user / "data/rules"):
        (store / folder_key("/srv/shop")).rename(store / folder_key(str(root)))


@pytest.fixture
def commands(cli):
    """Every click command, by the words that run it. The root is whatever the program hands over to."""
    with mock.patch.object(click.Group, "main", autospec=True, return_value=0) as main:
        cli("--help")

    def walk(command, words):
        yield " ".join(words), command
        if isinstance(command, click.Group):
            context = click.Context(command)
            for name in command.list_commands(context):
                yield from walk(command.get_command(context, name), [*words, name])

    return dict(walk(main.call_args.args[0], ["learnboard"]))
