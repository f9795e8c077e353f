"""A project's rules and the user's own: reading, changing and proposing them."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import FileLock, remove, write_atomic
from learnboard_tui.basics.text import encodable, one_line
from learnboard_tui.basics.trust.last_copies import save_copy
from learnboard_tui.errors import NotFoundError
from learnboard_tui.project import Project, make_private_dir
from learnboard_tui.rules import records
from learnboard_tui.rules.compiled import last_good_file, private_folder, rule_files
from learnboard_tui.rules.file import Fields, RuleFile, rule_from
from learnboard_tui.rules.firings import Counts, Firing, read_firings
from learnboard_tui.rules.in_force import InForce
from learnboard_tui.rules.model import PROJECT, USER, Rule, RuleError, Trigger
from learnboard_tui.rules.validation import MAX_TEXT, require_usable
from learnboard_tui.secrets import refuse_secrets

WAITING = "waiting"
ACCEPTED = "accepted"
REJECTED = "rejected"

_PROPOSED = {"id": str, "text": str, "source": str, "lesson": str, "time": float}
_SETTLED = {"id": str, "status": str}
_UNDID = "Undid: "


class Proposal(NamedTuple):
    """A rule that waits for a person. It does nothing until it is accepted."""

    id: str
    text: str
    trigger: Trigger
    source: str
    """Where it came from, for people: `CLAUDE.md`, `lesson 4`, `an agent`."""
    lesson: str
    time: float
    status: str = WAITING

    def to_json(self) -> dict[str, object]:
        fields = self._asdict()
        del fields["trigger"]
        return fields | self.trigger.to_json()


class Change(NamedTuple):
    """What was done to a rule, a proposal or both. It holds plain values only; `Rules.undo` takes it back."""

    summary: str
    id: str = ""
    """The rule's."""
    scope: str = PROJECT
    rule: tuple[Fields | None, Fields | None] = (None, None)
    """Before and after, as are `file` and `status`."""
    file: tuple[str, str] = ("", "")
    proposal: str = ""
    status: tuple[str, str] = ("", "")


class RuleSet(NamedTuple):
    """The rules in use, and what is wrong with the others."""

    rules: list[Rule]
    problems: list[str]


class Links(Protocol):
    """Finds a rule's lesson by its text too, since a merge can renumber it."""

    def text_of(self, lesson_id: str, scope: str) -> str: ...

    def ids_now(self, links: Sequence[tuple[str, str]]) -> list[str]: ...

    def follow(self, rules: Sequence[Rule]) -> None: ...


class Rules:
    """Every operation on rules. Only a person's key or command may call those that change a rule."""

    def __init__(self, project: Project, *, links: Links | None = None) -> None:
        """Without `links`, a rule's lesson is the id that the file has."""
        self.project = project
        self._links = links

    def read(self) -> RuleSet:
        """The rules in force. It never raises."""
        in_force = InForce(self.project)
        return RuleSet(self._linked(in_force.rules), in_force.problems)

    def get(self, rule_id: str) -> Rule:
        file, fields = self._find(rule_id)
        return self._linked([rule_from(fields, rule_id, file.scope)])[0]

    def watched_files(self) -> list[str]:
        """The files that its answers depend on. They may not exist yet."""
        folder = private_folder(self.project)
        private = [os.path.join(folder, name) for name in (records.PROPOSALS, records.FIRINGS)]
        return [*rule_files(self.project).values(), last_good_file(self.project), *private]

    def firings(self, rule_id: str | None = None) -> list[Firing]:
        """When rules fired, newest first."""
        return [firing for firing in read_firings(self.project)[::-1] if rule_id in (None, firing.rule)]

    def counts(self) -> dict[str, Counts]:
        """How often each rule in use fired, by id."""
        grouped: dict[str, list[Firing]] = {rule.id: [] for rule in self.read().rules}
        for firing in read_firings(self.project):
            grouped.get(firing.rule, []).append(firing)
        return {rule_id: Counts(firings) for rule_id, firings in grouped.items()}

    def totals(self) -> Counts:
        """How often all rules fired, removed ones included."""
        return Counts(read_firings(self.project))

    def add(
        self, text: str, trigger: Trigger, *, deny: bool = False, lesson: str = "", user: bool = False
    ) -> Change:
        scope = USER if user else PROJECT
        with self._lock():
            every = self._files()
            file = every[scope]
            for rule in file.rules:
                if rule.trigger == trigger and rule.text == one_line(text):
                    raise RuleError(
                        f"Rule {rule.id} says that already; `learnboard rule edit {rule.id}` changes it."
                    )
            rule_id = trigger.name_in(scope)
            while any(each.fields(rule_id) is not None for each in every.values()):
                rule_id = digest(rule_id, size=3)
            fields = {
                "id": rule_id,
                "text": text,
                **trigger.to_json(),
                "deny": deny,
                **self._link(lesson, scope),
            }
            summary = f"Added rule {rule_id}, which {'denies' if deny else 'reminds'}"
            return self._write(file, rule_id, _checked(fields), summary)

    def edit(
        self,
        rule_id: str,
        *,
        text: str | None = None,
        trigger: Trigger | None = None,
        deny: bool | None = None,
        lesson: str | None = None,
    ) -> Change:
        """Change a rule. None keeps what is there."""
        with self._lock():
            file, fields = self._find(rule_id)
            given = {"text": text, **(trigger.to_json() if trigger else {}), "deny": deny}
            if lesson is None and text is not None and fields.get("lesson_text") and self._links:
                # So that a text which is the lesson's present words goes on following them.
                lesson = self._links.ids_now([(str(fields.get("lesson", "")), str(fields["lesson_text"]))])[0]
            given |= {} if lesson is None else self._link(lesson, file.scope)
            fields |= {key: value for key, value in given.items() if value is not None}
            # Written down, so that the rule's counts outlive a change of its trigger.
            return self._write(file, rule_id, _checked(fields | {"id": rule_id}), f"Changed rule {rule_id}")

    def written_trigger(self, rule_id: str) -> Trigger:
        """A rule's trigger as the file has it, even if it is unusable."""
        return Trigger.of(self._find(rule_id)[1])

    def remove(self, rule_id: str) -> Change:
        with self._lock():
            return self._write(self._find(rule_id)[0], rule_id, None, f"Removed rule {rule_id}")

    def undo(self, change: Change) -> Change:
        """Take a change back, and keep whatever else was changed since. Undoing the result redoes it."""
        summary = change.summary
        summary = summary.removeprefix(_UNDID) if summary.startswith(_UNDID) else _UNDID + summary
        undone = Change(summary)
        if change.id:
            with self._lock():
                file = self._files()[change.scope]
                if file.fields(change.id) != change.rule[1]:
                    raise RuleError(f"Rule {change.id} has changed since, so nothing was undone.")
                exact = change.file[0] if file.text == change.file[1] != change.file[0] else None
                undone = self._write(file, change.id, change.rule[0], summary, exact)
        return self._settle(undone, change.proposal, change.status[::-1]) if change.proposal else undone

    def propose(self, text: str, trigger: Trigger, source: str, lesson: str = "") -> Proposal | None:
        """Put a rule in review. None if its trigger is a rule already, or was ever proposed."""
        require_usable(trigger)
        refuse_secrets(text, source)
        if not text.strip():
            raise RuleError("A rule needs a text; say what to do instead.")
        with self._lock():
            if trigger in [each.trigger for each in self.read().rules] or trigger.key in self._proposals():
                return None
            made = Proposal(
                trigger.key, one_line(text, MAX_TEXT), trigger, one_line(source, 200), lesson, time.time()
            )
            records.append(self.project, records.PROPOSALS, [made.to_json()])
        return made

    def proposals(self) -> list[Proposal]:
        """Those that wait, oldest first."""
        waiting = [each for each in self._proposals().values() if each.status == WAITING]
        enforced = {rule.trigger for rule in self.read().rules} if waiting else set()
        return [each for each in waiting if each.trigger not in enforced]

    def accept(
        self, proposal_id: str, *, deny: bool = False, text: str | None = None, trigger: Trigger | None = None
    ) -> Change:
        """Make it a rule, as proposed or with another text or trigger.

        One from the user's own lesson becomes the user's rule, since the project's rules are committed.
        """
        proposal = self._waiting(proposal_id)
        lesson = proposal.lesson
        if lesson and self._links:
            lesson = self._links.ids_now([(lesson, proposal.text)])[0]
        user = lesson.startswith((f"{USER}:", "~")) or os.path.isabs(lesson)
        trigger = trigger or proposal.trigger
        added = self.add(text or proposal.text, trigger, deny=deny, lesson=lesson, user=user)
        return self._settle(added, proposal_id, (WAITING, ACCEPTED))

    def reject(self, proposal_id: str) -> Change:
        """Reject a proposal, so that it is never made again."""
        summary = f"Rejected the proposed rule {self._waiting(proposal_id).trigger}"
        return self._settle(Change(summary), proposal_id, (WAITING, REJECTED))

    def _link(self, lesson: str, scope: str) -> dict[str, str]:
        text = self._links.text_of(lesson, scope) if lesson and self._links else ""
        return {"lesson": lesson, "lesson_text": text}

    def _linked(self, rules: list[Rule]) -> list[Rule]:
        if self._links:
            self._links.follow(rules)
        return rules

    def _files(self) -> dict[str, RuleFile]:
        return {scope: RuleFile(path, scope) for scope, path in rule_files(self.project).items()}

    def _find(self, rule_id: str) -> tuple[RuleFile, Fields]:
        in_force = InForce(self.project)
        files = in_force.files
        if taken := in_force.taken(rule_id):
            return files[0], taken
        for file in files:
            if (fields := file.fields(rule_id)) is not None:
                return file, fields
        if broken := [file for file in files if not file.is_readable]:
            raise RuleError(broken[0].problems[0])
        raise NotFoundError(f"There is no rule {one_line(rule_id, 40)}; `learnboard rule list` shows them.")

    def _lock(self) -> FileLock:
        """The lock for a change. One serves all projects, since they share the user's file."""
        return FileLock(os.path.join(os.path.dirname(records.make_folder(self.project)), "lock"), 5.0)

    def _write(
        self, file: RuleFile, rule_id: str, fields: Fields | None, summary: str, text: str | None = None
    ) -> Change:
        text = file.with_rule(rule_id, fields) if text is None else text
        before = InForce(self.project).taken(rule_id) or file.fields(rule_id)
        if file.scope == PROJECT:
            make_private_dir(os.path.dirname(file.path))
            # Finding the private folder also brings a `.gitignore` from 0.1 up to date.
            make_private_dir(self.project.private_dir)
        if text:
            write_atomic(file.path, text.encode())
        elif os.path.lexists(file.path):
            remove(file.path)
        if file.scope == PROJECT:
            save_copy(self.project, file.path)
        in_force = InForce(self.project)
        in_force.release(rule_id)
        in_force.save()
        return Change(summary, rule_id, file.scope, (before, fields), (file.text, text))

    def _proposals(self) -> dict[str, Proposal]:
        settled = records.read(self.project, records.PROPOSALS, _SETTLED)
        statuses = {row["id"]: row["status"] for row in settled}
        return {
            row["id"]: Proposal(
                **{key: row[key] for key in _PROPOSED},
                trigger=Trigger.of(row),
                status=statuses.get(row["id"], WAITING),
            )
            for row in records.read(self.project, records.PROPOSALS, _PROPOSED)
        }

    def _waiting(self, proposal_id: str) -> Proposal:
        proposal = self._proposals().get(proposal_id)
        if proposal is None or proposal.status != WAITING:
            raise NotFoundError(f"No proposed rule {proposal_id} is waiting; `learnboard review` shows them.")
        return proposal

    def _settle(self, change: Change, proposal_id: str, status: tuple[str, str]) -> Change:
        records.append(self.project, records.PROPOSALS, [{"id": proposal_id, "status": status[1]}])
        return change._replace(proposal=proposal_id, status=status)


def _checked(fields: Fields) -> Fields:
    """A rule's fields without the empty ones. Raises if it is unusable."""
    fields = {
        key: encodable(value) if isinstance(value, str) else value for key, value in fields.items() if value
    }
    rule_from(fields, "", PROJECT)
    refuse_secrets(fields["text"])
    if len(fields["text"]) > MAX_TEXT:
        raise RuleError(f"A rule's text is at most {MAX_TEXT} characters; shorten it, and link a lesson.")
    return fields
