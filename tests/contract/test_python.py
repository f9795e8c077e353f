"""The names that docs/api.md offers, with their signatures and the order of their fields."""

import ast
import dis
import importlib
import inspect
import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "api.md"
# Plain classes whose attributes are for callers to read. Those of the others are their own business.
PLAIN_RECORDS = ("Project", "Settings", "Decision", "FileEdit", "Event", "Reply", "Run")
# Textual's callbacks and a pane's built-in actions are not for subclasses to rely on.
NOT_OFFERED = ("_", "on_", "do_")


def documented():
    rows = re.findall(r"(?m)^\| `([\w.]+)` \| (.+) \|$", PAGE.read_text(encoding="utf-8"))
    return [f"{module}:{name}" for module, names in rows for name in re.findall(r"`(\w+)`", names)]


def spelt(function):
    """A signature without annotations, and with `...` for each default."""
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in inspect.signature(function).parameters.values()
    ]
    text = str(inspect.Signature(parameters)).replace("=Ellipsis", "=...")
    return f"async def{text}" if inspect.iscoroutinefunction(function) else f"def{text}"


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("learnboard_tui")


def members(cls):
    found = {}
    for base in filter(is_ours, reversed(cls.__mro__)):
        found |= dict.fromkeys(inspect.get_annotations(base), "value")
        if base.__name__ in PLAIN_RECORDS and inspect.isfunction(base.__init__):
            steps = dis.get_instructions(base.__init__)
            found |= {step.argval: "value" for step in steps if step.opname == "STORE_ATTR"}
        for name in vars(base):
            member = getattr(cls, name, None)
            found[name] = spelt(member) if inspect.isroutine(member) and is_ours(member) else "value"
    textual = {name for base in cls.__mro__ if base.__module__.startswith("textual") for name in vars(base)}
    offered = {name: each for name, each in found.items() if not name.startswith(NOT_OFFERED)}
    protocols = {name: "method" for name in ("__enter__", "__exit__") if hasattr(cls, name)}
    return {name: each for name, each in offered.items() if name not in textual} | protocols


def describe(thing):
    if not inspect.isclass(thing):
        return {"": spelt(thing) if inspect.isfunction(thing) else "value"}
    found = members(thing)
    if issubclass(thing, Exception):
        # An `except` clause that caught it must go on catching it.
        found |= {f"is a {base.__name__}": "base" for base in thing.__mro__[1:-3]}
        return {"": spelt(thing) if inspect.isfunction(thing.__init__) else "exception", **found}
    if issubclass(thing, tuple):
        # The constructor spells the fields, in their order.
        found = {name: each for name, each in found.items() if name not in thing._fields} | {
            "is a tuple": "base"
        }
    return {"": spelt(thing.__init__ if inspect.isfunction(thing.__init__) else thing), **found}


def parameters(text):
    """The positional parameters in order, the others, and the names of those that must be given."""
    given = ast.parse(text.replace("def(", "def f(", 1) + ": ...").body[0].args
    ordered = [f"{each.arg}/" for each in given.posonlyargs] + [each.arg for each in given.args]
    keywords = {each.arg: default for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)}
    stars = {star for star, each in (("*", given.vararg), ("**", given.kwarg)) if each}
    required = {*ordered[: len(ordered) - len(given.defaults)]}
    return (
        ordered,
        {*keywords, *stars},
        required | {name for name, default in keywords.items() if not default},
    )


def still_serves(old, new):
    if "(" not in old or "(" not in new:
        return old == new or (old == "exception" and "(" in new)
    old_order, old_others, old_required = parameters(old)
    new_order, new_others, new_required = parameters(new)
    return (
        old.startswith("async") == new.startswith("async")
        and new_order[: len(old_order)] == old_order
        and old_others <= new_others
        and new_required <= old_required
    )


@pytest.mark.parametrize("name", documented())
def test_an_offered_name(name, pinned):
    module, attribute = name.split(":")
    present = describe(getattr(importlib.import_module(f"learnboard_tui.{module}"), attribute))
    assert {
        member: f"{old} became {present.get(member)}"
        for member, old in pinned("python", present, key=name).items()
        if not still_serves(old, present.get(member, "gone"))
    } == {}


def test_the_pages_example_runs(root, capsys):
    exec(re.search(r"(?s)```python\n(.+?)```", PAGE.read_text(encoding="utf-8"))[1])
    assert "Run the migrations before the tests" in capsys.readouterr().out


def test_the_page_lists_the_pinned_names(pinned):
    assert sorted(documented()) == sorted(pinned("python"))


@pytest.mark.parametrize(
    ("new", "serves"),
    [
        ("def(a, b=..., *, c=..., d=...)", True),
        ("def(a=..., b=..., last=..., *, c=...)", True),
        ("def(b, a=..., *, c=...)", False),
        ("def(a, renamed=..., *, c=...)", False),
        ("def(a, b, *, c=...)", False),
        ("def(a, *, b=..., c=...)", False),
        ("def(a, b=...)", False),
        ("def(a, b=..., *, c=..., d)", False),
        ("async def(a, b=..., *, c=...)", False),
        ("gone", False),
    ],
)
def test_only_additions_keep_a_signature(new, serves):
    assert still_serves("def(a, b=..., *, c=...)", new) == serves
