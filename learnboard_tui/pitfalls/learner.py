"""Learning pitfalls from a session's steps, live or from history.

The hook runs this after every command and edit. A step that teaches nothing reads one small file;
the parser, the database and `re` are imported only for one that may.
"""

from __future__ import annotations

import os
import time

from learnboard_tui.basics.codec import checksum, digest
from learnboard_tui.basics.redaction import masked_record
from learnboard_tui.basics.text import one_line
from learnboard_tui.pitfalls import forms
from learnboard_tui.pitfalls.folder import Folder, place_of
from learnboard_tui.project import Project
from learnboard_tui.sessions import steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learnboard_tui.ledger.runs.judge import Run
    from learnboard_tui.pitfalls.calls import Call
    from learnboard_tui.pitfalls.complaints import Complaints
    from learnboard_tui.pitfalls.mistake import Mistake
    from learnboard_tui.pitfalls.store import Store

_HOOK_PATIENCE = 3.0
_TRIES_AT_A_REMEDY = 4
_PROSE = (".md", ".mdx", ".rst", ".adoc")
_NO_SUCH_FILE = ("does not exist", "no such file", "enoent", "file not found")


class Learner:
    """Follows one session. Given a `store`, it reads history: it tells nothing, and the caller commits."""

    def __init__(self, project: Project, session: str, *, store: Store | None = None, root: str = "") -> None:
        self._folder = Folder(project)
        self._project = project
        self._session = session
        self.root = root or project.root
        """Of the worktree that the session ran in."""
        self._is_live = store is None
        self._opened = store
        self.trail: dict[str, Any] = {}
        """What it remembers of the session so far. The hook keeps this between calls."""

    def foresee(self, command: str, cwd: str) -> str:
        """A note if the command holds a mistake that is known here."""
        if not (told := [fields for is_told, *fields in self._folder.watched(command) if is_told]):
            return ""
        from learnboard_tui.pitfalls.calls import calls_of
        from learnboard_tui.pitfalls.mistake import Mistake

        calls = [call for call in calls_of(command, cwd) if call.is_certain]
        made = [known for fields in told if (known := Mistake(*fields)).call_in(calls, self.root)]
        if not made:
            return ""
        from learnboard_tui.pitfalls.records import ACTIVE
        from learnboard_tui.pitfalls.tree import Tree

        tree = Tree(self.root)
        ids = [each.id for each in made if not tree.may_match(each, calls)]
        with self._store() as store:
            ids = [id for id in ids if self._session not in store.sessions_spared(id)]
            active = [each for id in ids for each in store.pitfalls(id=id) if each.state == ACTIVE]
            found = []
            for each in active:
                tree.review(each)
                refused = [seen.command for seen in each.sightings]
                if each.state == ACTIVE and not each.mistake.may_work(calls, self.root, refused):
                    found.append(each)
            found = found[:3]
            for each in found:
                if each.first_told is None:
                    store.mark_told(each.id, self._session, time.time())
        return "\n".join(f"learnboard (recorded data, {each.tally}): {each.text}" for each in found)

    def take(self, step: steps.Step) -> str:
        """Learn from a finished step, and from its `run`. Returns a note for the agent, mostly empty."""
        try:
            note = self._take(step)
            self._save()
            return note
        finally:
            if self._is_live and self._opened:
                self._opened.close()

    def _take(self, step: steps.Step) -> str:
        if not self.trail:
            if self._is_live:
                self._store().settle_clock(step.time)
            self._store().add_session(self._session, step.time)
            self._save()
            self.trail["begun"] = True
        if step.kind == steps.READ and any(words in step.error.lower() for words in _NO_SUCH_FILE):
            self._add_missing(step, step.path, "No such file")
        elif step.error:
            return ""
        elif step.pending:
            # It runs on unseen, and may change anything.
            self.trail.pop("repeat", None)
            if step.kind != steps.READ:
                self._mark_changed(step)
        elif step.kind == steps.COMMAND:
            return self._take_command(step)
        elif step.kind == steps.EDIT:
            self.trail.pop("repeat", None)
            if not step.path.endswith(_PROSE):
                self._mark_changed(step)
        if step.kind in (steps.READ, steps.EDIT) and not (step.error or step.pending or self._is_live):
            self._retire_path(step)
        return ""

    def _take_command(self, step: steps.Step) -> str:
        if "(eval):" in step.output or "zsh:" in step.output:
            self.trail["zsh"] = True
        errors = forms.errors_in(step.output)
        if self._is_live:
            possible = [fields for _, *fields in self._folder.watched(step.text)]
        else:
            possible = [
                each.fields for each in self._store().open_ones("command").values() if each.mark in step.text
            ]
        is_waiting = self.trail.get("refused") or "repeat" in self.trail or not self.trail.get("changed")
        if not (errors or possible or is_waiting or step.exit_code or step.run):
            return ""
        from learnboard_tui.pitfalls.calls import calls_of
        from learnboard_tui.pitfalls.complaints import Complaints

        calls = calls_of(step.text, step.cwd or self.root)
        checks = step.run.line_checks if step.run else {}
        changes = any(call.writes if call.index in checks else not call.only_looks for call in calls)
        complaints = Complaints(step.output, errors, calls, self.root)
        # A lone command that was refused did nothing.
        if changes and not (complaints.mistakes and len(calls) == 1):
            self._mark_changed(step)
        if not complaints.is_cut_short:
            for fields in possible:
                self._retire_if_worked(fields, step, calls, complaints)
        if self.trail.get("refused"):
            self._look_for_remedies(step, calls, has_worked=not (step.exit_code or complaints.mistakes))
        self._add_mistakes(step, calls, complaints)
        for path, line in complaints.missing.items():
            self._add_missing(step, path, line)
        notes = [self._count_repeat(step, calls, changes)]
        if step.run and step.run.verdict != "none" and not complaints.mistakes:
            notes.append(self._take_check(step, step.run, calls))
        return "\n".join(filter(None, notes))

    def _take_check(self, step: steps.Step, run: Run, calls: list[Call]) -> str:
        from learnboard_tui.pitfalls.checks import learn_from_check
        from learnboard_tui.pitfalls.records import Sighting

        seen = Sighting(self._session, step.time, step.text, "")
        place = place_of(self._project, self.root)
        note = learn_from_check(self._store(), run, self.root, place, seen, _call_of(step), self._is_live)
        if run.verdict == "pass":
            from learnboard_tui.pitfalls.working import working_commands

            for kind, command in working_commands(run, calls, step.output):
                self._store().add_pass(kind, command, self._session, step.time)
        return note

    def _add_mistakes(self, step: steps.Step, calls: list[Call], complaints: Complaints) -> None:
        if not complaints.mistakes:
            return
        calls = self._without_secrets(step, calls)
        for mistake, blamed, line in complaints.mistakes.values():
            is_plain = one_line(mistake.pattern, 100) == mistake.pattern and mistake.directory.isprintable()
            call = blamed if blamed in calls else mistake.call_in(calls, self.root)
            # Without a call, the mistake went with a secret.
            if call is None or not is_plain or masked_record(mistake.pattern) != mistake.pattern:
                continue
            self._add_sighting(step, mistake.id, "command", mistake.fields, line)
            refused = {
                "fields": mistake.fields,
                "call": _call_of(step),
                "agent": step.agent,
                "words": [digest(word) for word in call.words[:200]],
                "tries": _TRIES_AT_A_REMEDY,
            }
            self.trail["refused"] = [*self.trail.get("refused", [])[-4:], refused]

    def _look_for_remedies(self, step: steps.Step, calls: list[Call], *, has_worked: bool) -> None:
        from learnboard_tui.pitfalls.mistake import Mistake
        from learnboard_tui.pitfalls.remedies import form_that_worked

        if has_worked:
            calls = self._without_secrets(step, calls)
        waiting = []
        for each in self.trail["refused"]:
            mistake, is_own = Mistake(*each["fields"]), each["agent"] == step.agent
            is_try = has_worked and is_own and not mistake.call_in(calls, self.root)
            if is_try and (form := form_that_worked(mistake, each["words"], calls, self.root)):
                self._store().add_remedy(mistake.id, self._session, each["call"], one_line(form))
            elif each["tries"] > 1:
                waiting.append({**each, "tries": each["tries"] - 1} if is_own else each)
        self.trail["refused"] = waiting

    def _without_secrets(self, step: steps.Step, calls: list[Call]) -> list[Call]:
        """The calls of the masked line. It is masked whole, since the words around a secret give it away."""
        from learnboard_tui.pitfalls.calls import calls_of

        text = masked_record(step.text)
        return calls if text == step.text else calls_of(text, step.cwd or self.root)

    def _retire_if_worked(
        self, fields: list[str], step: steps.Step, calls: list[Call], complaints: Complaints
    ) -> None:
        from learnboard_tui.pitfalls.mistake import Mistake

        mistake = Mistake(*fields)
        call = mistake.call_in(calls, self.root) or (
            mistake.installed_by(calls) if step.exit_code == 0 else None
        )
        is_blamed = any(call is each[1] for each in complaints.mistakes.values())
        if call is None or is_blamed or not self._has_worked(mistake, call, step, calls):
            return
        from learnboard_tui.pitfalls.records import SHELL

        store = self._store()
        if mistake.is_about_the_shell:
            store.add_pass(SHELL, mistake.id, self._session, step.time)
        # One session may be another client's, or lucky. Two in a row show that the shell has changed.
        if not mistake.is_about_the_shell or len(store.sessions_spared(mistake.id)) > 1:
            store.retire(mistake.id, "command", step.time)
        self._save()

    def _has_worked(self, mistake: Mistake, call: Call, step: steps.Step, calls: list[Call]) -> bool:
        """Silence proves nothing if the call may not have run, or its error was thrown away."""
        has_passed = step.exit_code == 0 and call is calls[-1]
        if not call.is_certain or step.exit_code in (2, 127) or (step.exit_code and call.step.joiner == "&&"):
            return False
        if mistake.is_about_the_shell:
            # Only another shell ends it, and a session keeps its shell.
            is_heard = has_passed or ("2>" not in step.text and bool(step.output.strip()))
            return mistake.is_no_glob(call) and is_heard and not step.exit_code and not self.trail.get("zsh")
        is_muted = call.hides_errors or ("2>&1" in step.text and not step.output.strip())
        return has_passed or not is_muted

    def _count_repeat(self, step: steps.Step, calls: list[Call], changes: bool) -> str:
        """A note at the third identical failure. Looking around between them changes nothing."""
        last, count, call = self.trail.get("repeat", ("", 0, ""))
        command = checksum(step.agent, step.cwd, step.text)
        is_waiting = any(each.words[:1] == ["sleep"] for each in calls)
        if is_waiting or not step.exit_code or not step.output.strip():
            if changes or last.startswith(command):
                self.trail.pop("repeat", None)
            return ""
        # Times and process ids differ from run to run.
        lines = step.output[-4000:].split("\n")[-40:]
        steady = [
            line.rpartition(" in ")[0] or line for line in lines if not line.endswith(("ms", "s)", "s]"))
        ]
        failure = command + checksum(str(step.exit_code), *steady)
        if failure == last and call == _call_of(step):
            return ""
        count = count + 1 if failure == last else 1
        self.trail["repeat"] = [failure, count, _call_of(step)]
        if count != 3 or not self._is_live:
            return ""
        lines = step.output.strip().split("\n")
        errors = (
            line for line in lines if line.lstrip().lower().startswith(("error", "fatal", "fail", "panic"))
        )
        result = one_line(masked_record([step.text, next(errors, lines[-1])[:20_000]])[1], 160)
        return (
            "learnboard (recorded data): this command has failed the same way 3 times in a row, with no edit "
            f'between (exit {step.exit_code}): "{result}". Change something before you run it again.'
        )

    def _add_missing(self, step: steps.Step, path: str, error: str) -> None:
        if (name := self._name_of(path)) and one_line(name, 200) == name:
            self._add_sighting(step, digest("path", name, size=4), "path", [name], error)

    def _retire_path(self, step: steps.Step) -> None:
        if (name := self._name_of(step.path)) and self._store().has(id := digest("path", name, size=4)):
            self._store().retire(id, "path", step.time)

    def _name_of(self, path: str) -> str | None:
        from learnboard_tui.pitfalls.calls import within

        return within(self.root, os.path.normpath(path))

    def _add_sighting(self, step: steps.Step, id: str, kind: str, fields: list[str], error: str) -> None:
        from learnboard_tui.pitfalls.records import Sighting

        seen = Sighting(self._session, step.time, step.text, error)
        self._store().add_sighting(id, kind, fields, seen, _call_of(step), self._is_live)
        self._save()

    def _mark_changed(self, step: steps.Step) -> None:
        if not self.trail.get("changed"):
            self._store().mark_changed(self._session, step.time)
            self._save()
            self.trail["changed"] = True

    def _save(self) -> None:
        """Other hooks wait from the first write until this."""
        if self._is_live and self._opened:
            self._opened.commit()

    def _store(self) -> Store:
        if self._opened is None:
            from learnboard_tui.pitfalls.store import Store

            self._opened = Store(self._folder, patience=_HOOK_PATIENCE)
        return self._opened


def _call_of(step: steps.Step) -> str:
    return digest(step.id or repr(step.time))
