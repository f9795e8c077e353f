"""Writing the ledger: tell a `Recorder` what an agent does, and it says what to tell the agent.

Until a check has run, or a file has a failed trial, nothing is parsed and little is imported.
"""

from __future__ import annotations

import os
import time

from learnboard_tui.basics import hook_faults
from learnboard_tui.basics.codec import checksum
from learnboard_tui.basics.redaction import without_secrets_of
from learnboard_tui.ledger.edits import DoesNotApplyError, NotSourceError, plain, read_source, require_source
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.ledger.storage.events import new_event
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.ledger.storage.log_watch import from_log
from learnboard_tui.ledger.storage.session_files import SessionFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeVar

    from learnboard_tui.ledger.edits import FileEdit, Texts
    from learnboard_tui.ledger.runs.judge import Run
    from learnboard_tui.ledger.storage.event_types import AttemptEvent, PlaceChange
    from learnboard_tui.ledger.storage.events import NewEvent
    from learnboard_tui.ledger.storage.history import LedgerHistory, Occasion
    from learnboard_tui.ledger.verdicts.context import VerdictContext
    from learnboard_tui.ledger.verdicts.retirement import Examined
    from learnboard_tui.project import Project

    T = TypeVar("T")

_TIMEOUT_SECONDS = 1.5


class Decision:
    """`deny` is the reason to refuse the edit; `note` lets it through with a remark. Often neither."""

    def __init__(self, deny: str = "", note: str = "") -> None:
        self.deny = deny
        self.note = note


class Recorder:
    """One agent session in one project. Its state is on disk, so one may be made for each call.

        recorder = Recorder(project, "session-1", "claude")
        edits = [FileEdit.replace("auth.py", old, new)]
        if not recorder.before_edit(edits).deny:
            ...  # change the file
            recorder.after_edit(edits)
        recorder.before_run("pytest")
        told = recorder.after_run("pytest", 1, output)

    `agent` names a subagent. `clock` dates the events. A ledger that cannot be used raises
    `LearnboardError` or `OSError`.
    """

    def __init__(
        self,
        project: Project,
        session: str,
        client: str,
        *,
        agent: str = "",
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.project = project
        self.session = session[:200]
        self.client = client
        self.clock = clock
        self.log = Log(project.shared_dir, _TIMEOUT_SECONDS)
        self.scratch = SessionFiles(project, self.session, agent)
        self.broke_through = False
        """Whether the last run that it judged passed after a wall."""

    def start_session(self, source: str = "startup") -> None:
        """Count the session, retire the work that was kept, and sweep what ended sessions left.

        Creates no folder.
        """
        if os.path.isdir(self.log.folder):
            failed_files = self._failed_files()
            self.log.append([self.event("session", source=source[:20])])
            if failed_files:
                self._retire_kept_work()
            self.scratch.sweep()

    def before_edit(self, edits: Sequence[FileEdit], *, hold_note: bool = False) -> Decision:
        """Judge the code that these edits, one tool call, would leave.

        With `hold_note`, a note is returned by `after_edit` instead.
        """
        texts, foreseen = self._foresee(edits)
        if not texts:
            return Decision()
        decision = self._decide(texts) if foreseen else Decision()
        if not decision.deny:
            note = decision.note if hold_note else ""
            self.scratch.stage({file: before for file, (before, _) in texts.items()}, note)
        return Decision(decision.deny) if hold_note else decision

    def after_edit(self, edits: Sequence[FileEdit]) -> str:
        """Record edits that are now on disk. Returns the note that was held, if any."""
        earlier: dict[str, str | None] = {}
        for edit in edits:
            for path, text in ((edit.path, edit.earlier), (edit.moved_to, None)):
                if path and (file := tracked_files.relative(self.project, path)):
                    earlier.setdefault(file, text)
        if not earlier:
            return ""
        self._failed_files()  # Raises if the log has a newer format.
        followed = [file for file in earlier if tracked_files.is_followed(self.project, file)]
        notes = [self._remember(file, earlier[file]) for file in followed]
        self.log.append([self.event("edit", files=list(earlier)[:50])])
        return next(filter(None, notes), "")

    def before_run(self, command: str, call_id: str = "", *, cwd: str = "") -> None:
        """Note the code that a command starts with, so that it judges that code or none."""
        if os.path.isdir(self.log.folder):
            self.scratch.start_run(call_id or command, command, cwd and os.path.realpath(cwd))

    def running(self, call_id: str) -> str:
        """The command that was started under this id and has not ended; else empty."""
        return self.scratch.running(call_id)[0]

    def judge_edits(self, edits: Sequence[FileEdit], *, notes: bool = True) -> Decision:
        """As `before_edit`, for edits whose result `observe` will be given."""
        texts, foreseen = self._foresee(edits)
        return self._decide(texts, notes=notes) if texts and foreseen else Decision()

    def observe(self, texts: Texts, *, run: str = "") -> str:
        """Record files that a command changed, each with its text before and after.

        Returns a note if they repeat a failed fix. The check that is under way as `run` will judge them.
        """
        note = self._decide(texts, is_done=True).note if texts else ""
        with self.scratch.lock():
            running = self.scratch.run_saw_no_edit(run)
            for file, (before, after) in texts.items():
                self.scratch.add_edit(file, before, after)
            if running:
                self.scratch.start_run(run, *running)
        if texts:
            self.log.append([self.event("edit", files=list(texts)[:50])])
        return note

    def note_setup(self, command: str) -> None:
        """A command may have changed what is installed or running, so earlier failures prove nothing."""
        if os.path.isfile(self.log.path):
            from learnboard_tui.basics.text import one_line
            from learnboard_tui.secrets import redact

            self.log.append([self.event("session", setup=one_line(redact(command[:2000]), 120))])

    def after_run(
        self,
        command: str,
        exit_code: int | None,
        output: str,
        call_id: str = "",
        *,
        edits_known: bool = False,
        run: Run | None = None,
    ) -> str:
        """Judge a finished command. Returns what to tell the agent, such as a wall; usually nothing.

        With `edits_known`, whatever the same line edited before its check has been given to `observe`.
        Give the `run` if the command is judged already.
        """
        from learnboard_tui.ledger.runs.gate import may_be_check

        undisturbed, cwd = self.scratch.end_run(call_id or command)
        root, extra_checks = self.project.root, self.project.settings.checks
        cwd, script = cwd or root, ""
        if run is None and may_be_check(command, extra_checks):
            from learnboard_tui.ledger.runs.judge import judge_for_record

            run = judge_for_record(
                command, exit_code, output, extra_checks, cwd=cwd, root=root, edits_known=edits_known
            )
        elif run is None:
            script, run = self._judge_script(command, exit_code, output, cwd)
        if run is None or run.verdict == "none":
            return ""
        from learnboard_tui.ledger.verdicts.after_check import FinishedCheck

        output = without_secrets_of(command, output)

        def judge(past: LedgerHistory) -> tuple[FinishedCheck, bool]:
            check = FinishedCheck(
                self._context(past), command, run, output, undisturbed=undisturbed, script=script
            )
            return check, past.needs_compaction()

        with self.scratch.lock():
            result, needs_compaction = self._ask(judge, 2 * _TIMEOUT_SECONDS)
            self.log.append(result.events)
            for judged in result.trial.fresh:
                self.scratch.seal(judged)
        self.broke_through = any(event["type"] == "breakthrough" for event in result.events)
        self._mark_examined("at_pass", result.examined)
        if needs_compaction:
            from learnboard_tui.ledger.storage.compaction import compact

            compact(self.log, self.clock())
        return "\n".join(result.told)

    def event(self, kind: str, /, **fields: object) -> NewEvent:
        """An event of this session, dated now."""
        common = {"session": self.session, "client": self.client, "branch": self.project.branch}
        return new_event(kind, self.clock(), **common, **fields)

    def hit(self, kind: str, attempt: AttemptEvent, changes: list[PlaceChange], why: str) -> NewEvent:
        """The event for a denial, a would-be denial or a note about these places of an attempt."""
        return self._ask(lambda past: self._context(past).hit_event(kind, attempt, changes, why))

    def _judge_script(
        self, command: str, exit_code: int | None, output: str, cwd: str
    ) -> tuple[str, Run | None]:
        """The script that the line runs, and its run if that counts as a check."""
        from learnboard_tui.ledger.runs.scripts import script_key, script_path

        root = self.project.root
        key, script = script_key(command, cwd, root), script_path(command, cwd)
        if not key or not self._counts_as_check(key, script):
            return script, None
        from learnboard_tui.ledger.runs.judge import with_masked_key
        from learnboard_tui.ledger.runs.script_verdict import judge_script

        output = without_secrets_of(command, output)
        run = with_masked_key(command, lambda line: judge_script(line, exit_code, output, cwd=cwd, root=root))
        # A script that works may be any tool. It says something only once it has been seen to fail.
        if run.verdict == "pass" and not self._ask(lambda past: past.has_run(key)):
            return script, None
        return script, run

    def _counts_as_check(self, key: str, script: str) -> bool:
        """A script does from its second run on. One that the session has just written is no fix."""
        if not os.path.isdir(self.log.folder):
            return False
        if self.scratch.has_run_script(key):
            return True
        file = tracked_files.relative(self.project, script)
        if any(each.file == file and each.texts[:1] == [None] for each in self.scratch.edited()):
            self.scratch.forget(file)
        return self._ask(lambda past: past.has_run(key))

    def _retire_kept_work(self) -> None:
        from learnboard_tui.ledger.verdicts.retirement import kept_work

        kept, examined = self._ask(lambda past: kept_work(self._context(past)))
        if ids := [attempt["id"] for attempt in kept]:
            self.log.append([self.event("retire", attempts=ids, reason="unblocked", kept=True)])
        self._mark_examined("at_start", examined)

    def _mark_examined(self, when: Occasion, examined: Examined) -> None:
        """Spare later calls a look at these files. It is no loss if the index is busy."""
        from learnboard_tui.ledger.storage.index import IndexBusyError

        try:
            if examined:
                self._ask(lambda past: past.mark_examined(when, examined))
        except IndexBusyError:
            return

    def _context(self, past: LedgerHistory) -> VerdictContext:
        from learnboard_tui.ledger.verdicts.context import VerdictContext

        return VerdictContext(self.project, past, self.scratch, self.session, self.client, self.clock())

    def _ask(self, query: Callable[[LedgerHistory], T], budget: float = _TIMEOUT_SECONDS) -> T:
        from learnboard_tui.ledger.storage.history import LedgerHistory
        from learnboard_tui.ledger.storage.index import Index

        index = Index(self.log, budget)
        try:
            return index.read(lambda db: query(LedgerHistory(db)))
        finally:
            index.close()
            if index.damage:
                hook_faults.log_fault(self.project, self.client, OSError(index.damage))

    def _foresee(self, edits: Sequence[FileEdit]) -> tuple[Texts, bool]:
        """Each followed file's text before and after the call, and whether all of it could be foreseen."""
        texts: Texts = {}
        foreseen = True

        def current(path: str) -> tuple[str, str | None]:
            file = tracked_files.relative(self.project, path)
            if not file or not tracked_files.is_followed(self.project, file):
                return "", None
            if file not in texts:
                text = read_source(os.path.join(self.project.root, file))
                texts[file] = (text, text)
            return file, texts[file][1]

        for edit in edits:
            try:
                file, text = current(edit.path)
                target = current(edit.moved_to)[0] if edit.moved_to else file
                if file:
                    result = require_source(file, edit.apply(text))
                    texts[file] = (texts[file][0], None)
                    if target:
                        texts[target] = (texts[target][0], result)
            except DoesNotApplyError:
                foreseen = False
            except NotSourceError as error:
                foreseen = False
                hook_faults.log_fault(self.project, self.client, error)
        return texts, foreseen

    def _failed_files(self) -> set[str]:
        """The checksums of the paths that hold a live attempt."""

        def look() -> set[str]:
            return set(map(checksum, self._ask(lambda past: past.failed_files())))

        return from_log(self.project, ("fail", "retire"), look) or set()

    def _decide(self, texts: Texts, *, is_done: bool = False, notes: bool = True) -> Decision:
        if self._failed_files().isdisjoint(map(checksum, texts)):
            return Decision()
        from learnboard_tui.ledger.verdicts.before_edit import judge_edit

        found = self._ask(lambda past: judge_edit(self._context(past), texts, is_done=is_done))
        if found is None or (not notes and found[0]["type"] != "deny"):
            return Decision()
        hit, text = found
        # If this fails, the edit goes through: a denial that the user cannot see would be worse.
        self.log.append([hit])
        return Decision(deny=text) if hit["type"] == "deny" else Decision(note=text)

    def _remember(self, file: str, earlier: str | None) -> str:
        """Put a file's edit aside for the next check. Returns the note that was staged with it."""
        with self.scratch.lock():
            known, before, note = self.scratch.unstage(file)
            try:
                if earlier is not None:
                    known, before = True, require_source(file, plain(earlier))
                after = read_source(os.path.join(self.project.root, file))
            except NotSourceError:
                known, after = False, None
            if known:
                self.scratch.add_edit(file, before, after)
            else:
                self.scratch.forget(file)
        return note
