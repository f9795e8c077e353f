"""What the readers share.

A reader is fed rows, and remembers for each step the places of the rows that made it. Feeding a new
reader just those rows makes the step again, so the index keeps no output, diff or reader's state.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, ClassVar

from learnboard_tui.sessions.readers.diffs import edit_diff, patch_steps, written
from learnboard_tui.sessions.readers.fields import Row, first_string, string, table
from learnboard_tui.sessions.readers.lines import Lines
from learnboard_tui.sessions.records import ASKING, BROKEN, LIMITED, WORKING, Tokens
from learnboard_tui.sessions.steps import (
    CHOICE,
    COMMAND,
    EDIT,
    PLAN,
    PROMPT,
    QUESTION,
    READ,
    REPLY,
    SCRIPT,
    TOOL,
    Step,
)

_MAX_OPEN_CALLS = 64
_MAX_ERROR = 2000
_WRAPPED = re.compile(
    r"(?s)<(system[_-](?:instruction|reminder)|ide_\w+|hook_context|session_context|current_datetime)>.*?</\1>"
)
_INJECTED = re.compile(
    r"<(?:[a-z]+[-_][\w-]+|skill|heartbeat)[ >]|\[Request interrupted|\[Image(?:: [^\]]*| #\d+)\]$|Caveat: "
    r"|This session is being continued"
    r"|Base directory for this skill|Stop hook feedback|Operation stopped by hook|# AGENTS\.md instructions"
    r"|Tool loaded\.|Continue from where you left off\.|The following is the Codex agent"
    r"|learnboard: this (?:turn|session) edited files"
)
_PLAN = re.compile(r"(?i)(?:please )?implement (?:the following|this) plan:")
_LIMIT = re.compile(r"(?i)usage.?limit|rate.?limit|quota|\b429\b")
# The clients' names for their tools and arguments.
_SHELLS = ("Bash", "PowerShell", "bash", "powershell", "run_shell_command")
_READS = ("Read", "read", "read_file", "view")
_EDITS = ("Edit", "MultiEdit", "NotebookEdit", "edit", "replace")
_WRITES = ("Write", "write", "write_file", "create")
_QUESTIONS = ("AskUserQuestion", "ask_user", "question")
_PATHS = ("file_path", "notebook_path", "absolute_path", "filePath", "path")
_OWN_TOOL = re.compile(r"(?:mcp_+)?learnboard[_-]+(\w+)")


@dataclass
class About:
    """What a transcript says of its session as a whole."""

    id: str = ""
    cwd: str = ""
    branch: str = ""
    parent: str = ""
    agent: str = ""
    """Set if all of it is a subagent's work."""
    started: float = 0
    asked: str = ""
    """The first thing that it was asked, by anyone. It stands in when nobody typed."""
    scripted: bool = False
    """Whether a program, and no person, gives it its prompts."""
    remote: str = ""
    """The address of its repository."""
    name: str = ""
    """What its owner or its client calls it."""
    is_renamed: bool = False
    """Whether the name is its owner's, which outranks the client's."""
    pull_request: str = ""
    ending: str = ""
    ending_at: float = 0
    question: str = ""


STORED = (
    "id, cwd, branch, parent, agent, started, asked, scripted, remote,"
    " name, is_renamed, pull_request, ending, ending_at, question"
)
"""The store's columns for the fields of `About`."""


@dataclass(slots=True, eq=False)
class Found:
    """A step, and the rows that made it."""

    key: str
    """The same in a resumed or forked session's copy of the step, and for no other step."""
    step: Step
    places: list[int]
    counts: bool
    """False for a patch's later files, and for typed words that are no prompt of their own."""


class Reader:
    """Turns one client's rows into steps. A call is found when it is made, and again with its result."""

    idle: ClassVar[re.Pattern[bytes] | None] = None
    """How the common lines that hold no step begin. It only saves time."""

    def __init__(self, about: About, *, diffs: bool = True) -> None:
        self.about = about
        self.diffs = diffs
        self.found: dict[str, Found] = {}
        self.usage: dict[str, Tokens] = {}
        """By the model's response, which several rows may tell of."""
        self.skipped = 0
        self.calls: dict[str, list[Found]] = {}
        """Those that wait for a result, by the client's id."""
        self.context: dict[str, int] = {}
        """The places of rows that bear on all steps after them."""
        self.place = 0

    @classmethod
    def rows(cls, path: str, position: int = 0) -> Lines:
        return Lines(path, position)

    @classmethod
    def about_path(cls, path: str) -> About:
        """What the transcript's name tells."""
        return About(os.path.basename(path).removesuffix(".jsonl"))

    @classmethod
    def name_beside(cls, path: str) -> str:
        """The session's name, if its client keeps that outside the transcript."""
        return ""

    def read(self, row: Row) -> None:
        raise NotImplementedError

    def feed(self, rows: Iterable[tuple[int, Row | None]]) -> None:
        for self.place, row in rows:
            if row is None:
                self.skipped += 1
                continue
            try:
                self.read(row)
            except (AttributeError, LookupError, TypeError, ValueError):  # No format is documented.
                self.skipped += 1

    def open_places(self) -> list[int]:
        """The rows that a new reader needs, to go on where this one stopped."""
        places = {place for call in self.calls.values() for each in call for place in each.places}
        return sorted(places.union(self.context.values()))

    def add(self, key: str, step: Step, counts: bool = True) -> Found:
        step.agent = step.agent or self.about.agent
        step.cwd = step.cwd or self.about.cwd
        if step.path:
            step.path = os.path.normpath(os.path.join(step.cwd, step.path))
        found = self.found[key] = Found(key, step, [*self.context.values(), self.place], counts)
        return found

    def stands(self, ending: str, time: float, agent: str = "", question: str = "") -> None:
        """Note how the session stands after this row. A subagent's rows say nothing of its parent."""
        about = self.about
        if not agent or about.agent:
            about.ending, about.ending_at, about.question = ending, time, question

    def prompt(self, key: str, time: float, text: str, typed: bool = True, counts: bool = True) -> None:
        """Add text that stands in the user's place, of which only some is a person's."""
        about = self.about
        text = (_WRAPPED.sub("", text) if "</" in text else text).strip()
        if not about.asked and not text.startswith(("<", "Caveat: ", "[Request interrupted")):
            about.asked = _PLAN.sub("", text, 1).lstrip("#\n ")
        if not text or not typed or _INJECTED.match(text):
            return
        self.stands(WORKING, time)
        if about.agent:
            return
        if plan := _PLAN.match(text):
            self.add(key, Step(PLAN, time, text=text[plan.end() :].strip()))
        else:
            self.add(key, Step(SCRIPT if about.scripted else PROMPT, time, text=text), counts)

    def steps_of(self, tool: str, arguments: Any, time: float, agent: str = "") -> list[Step]:
        """The steps of a call, without its result. A tool that is of no interest has none."""
        given = table(arguments)
        if tool in _SHELLS:
            folder = first_string(given, "dir_path", "workdir")
            cwd = os.path.normpath(os.path.join(self.about.cwd, folder)) if folder else ""
            return [Step(COMMAND, time, text=string(given.get("command")), cwd=cwd)]
        if tool in _READS:
            return [Step(READ, time, path=first_string(given, *_PATHS))]
        if tool in _EDITS or tool in _WRITES:
            step = Step(EDIT, time, path=first_string(given, *_PATHS))
            if self.diffs:
                step.diff = (
                    edit_diff(given)
                    if tool in _EDITS
                    else written(first_string(given, "content", "file_text"))
                )
            return [step]
        if tool == "apply_patch":
            return patch_steps(string(arguments) or first_string(given, "input", "patchText"), time)
        if tool in _QUESTIONS:
            return [self.question(given.get("questions") or [given], time, agent)]
        if tool == "ExitPlanMode" or (tool == "exit_plan_mode" and "summary" in given):
            return [Step(PLAN, time, text=first_string(given, "plan", "summary"))]
        return [own] if (own := own_call(tool, given, time)) else []

    def question(self, questions: Any, time: float, agent: str = "") -> Step:
        """The step for a call that asks the person. Each question may offer options."""
        lines = []
        for each in map(table, questions if type(questions) is list else ()):
            lines.append(string(each.get("question")))
            offered = each.get("options") or each.get("choices") or ()
            lines += [f"- {string(option) or string(table(option).get('label'))}" for option in offered]
        self.stands(ASKING, time, agent, "\n".join(lines))
        return Step(QUESTION, time, text="\n".join(lines))

    def answers(self, key: str, question: Step, time: float, given: Iterable[Any]) -> None:
        """Add the person's answers. A model wrote the options, so one that picks some is not their words."""
        offered = [line[2:] for line in question.text.split("\n") if line.startswith("- ")]
        for index, answer in enumerate(filter(None, map(string, given))):
            rest = answer
            for label in sorted(offered, key=len, reverse=True):
                rest = rest.replace(label, "", 1)
            if rest.strip(", "):
                self.prompt(f"{key}={index}", time, answer, counts=False)
            else:
                self.add(f"{key}={index}", Step(CHOICE, time, text=answer))
        self.stands(WORKING, time)

    def spend(self, key: str, *counts: Any, input_has_cache: bool = False) -> None:
        """Note a response's input, cache reads and cache writes, then each kind of its output."""
        fresh, read, wrote, *output = [
            each if type(each) is int and 0 < each < 1 << 40 else 0 for each in counts
        ]
        if input_has_cache:
            fresh = max(fresh - read - wrote, 0)
        self.usage[key] = Tokens(fresh, read, wrote, sum(output))

    def reply(self, key: str, time: float, text: str, agent: str = "") -> None:
        if text := text.strip():
            self.add(key, Step(REPLY, time, text=text, agent=agent))

    def begin(self, call: str, key: str, steps: list[Step]) -> list[Found]:
        """Add a call's steps, to wait for its result."""
        made = []
        for number, step in enumerate(steps):
            step.id, step.pending = call, True
            made.append(self.add(f"{key}/{number}", step, number == 0))
        if made:
            self.wait(call, made)
        return made

    def wait(self, call: str, found: list[Found]) -> None:
        self.calls[call] = found
        if len(self.calls) > _MAX_OPEN_CALLS:
            del self.calls[next(iter(self.calls))]

    def end(self, call: str) -> list[Step]:
        """The call's steps, for the caller to fill in from this row."""
        return [self.touch(each) for each in self.calls.pop(call, ())]

    def end_in_background(self, call: str, task: str) -> list[Step]:
        """As `end`, but the steps wait on under the client's name for the running `task`."""
        if found := self.calls.get(call):
            self.wait(task, found)
        steps = self.end(call)
        for step in steps:
            step.pending = step.background = True
        return steps

    def touch(self, found: Found) -> Step:
        found.places.append(self.place)
        found.step.pending = False
        self.found[found.key] = found
        return found.step


def key_of(key: str) -> int:
    """A step's or a response's key, as the store has it."""
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest(), signed=True)


def own_call(name: str, arguments: Any, time: float) -> Step | None:
    """The step for a call to one of our MCP tools, whose names each client spells in its own way."""
    if not (tool := _OWN_TOOL.fullmatch(name)):
        return None
    return Step(TOOL, time, text=f"{tool[1]} {json.dumps(table(arguments), ensure_ascii=False)}")


def error_of(text: str) -> str:
    return text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")[:_MAX_ERROR] or "Failed"


def ending_after(error: str) -> str:
    """How a session stands after this error from the model's side."""
    return LIMITED if _LIMIT.search(error) else BROKEN
