"""Editing a project's notebook. What only reads it uses `NotebookFile`, which is quicker to import."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping

from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.editing import forms, tools_and_stats
from learnboard_tui.notebook.editing.new_entry import insert
from learnboard_tui.notebook.editing.removal import (
    note_additions,
    recent_additions,
    retire_id,
    take_out,
    unused_id,
)
from learnboard_tui.notebook.editing.safe_write import rewrite
from learnboard_tui.notebook.editing.set_fields import revised
from learnboard_tui.notebook.editing.transaction import Transaction, count_alike, transact
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.ids import own_id
from learnboard_tui.notebook.location import require_of_this_branch
from learnboard_tui.notebook.markdown.encoding import read_bytes
from learnboard_tui.notebook.markdown.hints import as_literal
from learnboard_tui.notebook.model import (
    Backup,
    Change,
    ConflictError,
    Entry,
    Field,
    FoundTool,
    Splice,
)
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.notebook.parsing.values import (
    SCALE_APPROVED,
    SCALE_NEUTRAL,
    parse_confidence,
    parse_count,
    parse_date,
    parse_status,
    with_count,
)
from learnboard_tui.notebook.similar import repeats_of
from learnboard_tui.notebook.stats import vote_label

Update = tuple[dict[str, str], str]
"""The fields to set in an entry, and what to say of that."""


class Notebook(NotebookFile):
    """A project's notebook, with a method for each edit. It holds no state, so it is safe on any thread.

    An edit takes the entry as the caller last saw it, and raises ConflictError if that very entry has
    changed since. Other refusals (a secret, a limit, a file that cannot be written) are LearnboardError.
    """

    def form(self, kind: str, entry: Entry | None = None) -> list[Field]:
        """The inputs for editing `entry`, or for adding one of `kind` in this file's shape. Text is first."""
        snapshot = self.read()
        if entry:
            fields = forms.entry_fields(entry)
        else:
            fields = forms.blank_fields(ParsedNotebook(snapshot.text, self.project.settings, self.path), kind)
        return forms.with_choices(fields, kind, snapshot.entries(kind))

    def create(self) -> Change:
        """Write the template, unless there is a notebook with something in it."""
        name, snapshot = os.path.basename(self.path), self.read()
        if snapshot.text.strip() or snapshot.problem:
            return Change(f"Kept {name} as it is")
        return transact(self, lambda _: Change(f"Created {name}"), starts_file=True)

    def add(self, kind: str, values: Mapping[str, str]) -> Change:
        """Add an entry in the file's own shape, making the file or section if needed.

        `values` has `text`, and any of the keys that `form` gives. Id, date and the like have defaults.
        """
        given = forms.new_values(kind, values)

        def work(transaction: Transaction) -> Change:
            others = transaction.document.snapshot.entries(kind)
            start = transaction.draft.copy()
            entry, dropped = insert(transaction, kind, given)
            if "id" not in given and (unused := unused_id(self, transaction.document, entry)):
                transaction.draft = start
                written = entry.value("id").replace(own_id(entry), unused, 1)
                entry, dropped = insert(transaction, kind, given | {"id": written})
            close = tuple(others[at] for at in repeats_of(entry.text, [other.text for other in others]))
            note = f"; its table has no column for {' or '.join(dropped)}" if dropped else ""
            return Change(f"Added {_name(entry)}{note}{_unreadable(given)}", entry, similar=close)

        change = transact(self, work, starts_file=True)
        if change.entry and (change.entry.shape != "row" or len(change.splices) > 1):
            note_additions(self, change.splices)
        return change

    def edit(self, entry: Entry, values: Mapping[str, str]) -> Change:
        """Set the fields that `values` names by the keys of `form`. Unchanged ones are left alone."""
        present = {field.key: field.value for field in forms.entry_fields(entry)}
        typed = {key: value for key, value in values.items() if value != present.get(key)}
        tidy = forms.checked(typed, entry.source)
        given = {key: value for key, value in tidy.items() if value != present.get(key)}
        if "text" in given:
            forms.require_text(entry.kind, given["text"])
        note = _unreadable(given)
        # The details that the user edited hold the count that the file had.
        counts = "body" not in given or "sessions" in given
        return self._update(
            entry, lambda now: (given, f"Edited {_name(now)}{note}"), exact=True, counts=counts
        )

    def replace_source(self, entry: Entry, source: str) -> Change:
        """Replace the entry's lines with Markdown from the user's editor."""
        source = forms.checked({"body": source.removeprefix("\ufeff")}, entry.source)["body"]
        if not source:
            raise LearnboardError(
                f"Not saved: the text is empty. To remove the {entry.kind}, delete it instead."
            )

        def work(transaction: Transaction) -> Change:
            before = transaction.find(entry)
            after = transaction.replace(before, before.source if source == before.source.rstrip() else source)
            if before.shape == "row" and after:
                _require_whole_rows(transaction, before, after, source)
            note = "" if after else f"; it no longer reads as a {entry.kind}"
            return Change(f"Edited {_name(before)}{note}", after, before)

        # The user's text has the count that the file had.
        return transact(self, work, citations="never")

    def remove(self, entry: Entry) -> Change:
        def work(transaction: Transaction) -> Change:
            before = transaction.find(entry)
            is_clean = take_out(transaction, before, recent_additions(self))
            retire_id(self, before)
            note = "" if is_clean else "; some of the others now read differently"
            return Change(f"Removed {_name(before)}{note}", None, before)

        return transact(self, work)

    def vote(self, entry: Entry, step: int) -> Change:
        """Add +1 or -1 to a suggestion's present votes; reaching the threshold accepts it."""
        return self._update(entry, lambda now: _voted(now, step, self.keeper.settings.accept_at))

    def accept(self, entry: Entry) -> Change:
        return self._update(entry, lambda now: _decided(now, "accepted", self.keeper.settings.accept_at))

    def reject(self, entry: Entry) -> Change:
        return self._update(entry, lambda now: _decided(now, "rejected", self.keeper.settings.accept_at))

    def bump_sessions(self, entry: Entry) -> Change:
        """Add one to a lesson's present Sessions. Where it has no such field, nothing is written."""
        if "sessions" not in entry.roles:
            return Change(f"Lesson {entry.id} has no Sessions field to count in", entry)
        return self._update(entry, _cited)

    def add_tools(self, tools: Iterable[FoundTool]) -> Change:
        """Add the tools that are new and update the versions of the others; all else stays as it is."""
        return tools_and_stats.add_tools(self, list(tools))

    def write_stats(self, extra: Mapping[str, str] | None = None) -> Change:
        """Refresh the notebook's own counts, and any `extra` figures, in the Stats section."""
        return tools_and_stats.write_stats(self, extra or {})

    def restore(self, backup: Backup) -> Change:
        """Put a backup in the file's place, even if that cannot be read. It is backed up first."""
        data, before = read_bytes(backup.path), self.read()
        require_of_this_branch(self.project, before.path)
        rewrite(self.keeper, before.path, lambda _: data)
        old, new = (tuple(each.text.removesuffix("\n").split("\n")) for each in (before, self.read()))
        splices = () if old == new or before.problem else (Splice(0, old, new),)
        return Change(f"Restored backup {backup.id}", splices=splices)

    def undo(self, change: Change) -> Change:
        """Apply the inverse of a change, keeping whatever else was written since. Undoing that redoes."""
        before = change.before

        def work(transaction: Transaction) -> Change:
            if before and not change.entry and count_alike(transaction.document, before) > change.twins:
                return Change(f"Nothing to undo: {_name(before)} is back already")
            current = transaction.find(change.entry) if change.entry else None
            for splice in reversed(change.splices):
                if not transaction.draft.revert(splice):
                    raise ConflictError("Cannot undo: those lines have changed since.", change.entry, current)
            entries = transaction.reread().snapshot.entries(before.kind) if before else ()
            back = next((each for each in entries if before and each.source == before.source), None)
            return Change(undo_summary(change), back, current)

        return transact(self, work, citations="never") if change.splices else Change("Nothing to undo")

    def _update(
        self, seen: Entry, revise: Callable[[Entry], Update], *, exact: bool = False, counts: bool = True
    ) -> Change:
        """Set fields of the entry as it now is. Unless `exact`, any version with its text will do."""

        def work(transaction: Transaction) -> Change:
            before = transaction.find(seen, same_text_will_do=not exact)
            values, summary = revise(before)
            text, start = values.get("text"), transaction.draft
            literal = [{**values, "text": as_literal(text)}] if text and before.shape != "row" else []
            for spelling in (values, *literal):
                transaction.draft = start.copy()
                source = revised(transaction.document, before, spelling)
                entry = transaction.replace(before, source)
                if entry and entry.source == source and (not literal or entry.text == text):
                    return Change(summary, entry, before)
            raise LearnboardError(
                f"Not saved: that would no longer read as one {seen.kind}; reword it, or use your editor."
            )

        return transact(self, work, citations="with a change" if counts else "never")


def _voted(entry: Entry, step: int, accept_at: int) -> Update:
    if entry.vote_form == "own":
        raise LearnboardError(f"Suggestion {entry.id} is the user's own idea, which takes no votes.")
    if entry.status == "rejected":
        raise LearnboardError(f"Suggestion {entry.id} was rejected; accept it, or edit it to reopen it.")
    if entry.vote_form == "scale":
        votes = min(5, max(1, (SCALE_NEUTRAL if entry.votes is None else entry.votes) + step))
        spelt, accept_at = str(votes), SCALE_APPROVED
    else:
        votes = (entry.votes or 0) + step
        spelt = vote_label(votes, "tally")
    values = {"votes": with_count(entry.value("votes"), spelt)}
    summary = f"Suggestion {entry.id} is at {vote_label(votes, entry.vote_form)}"
    if votes >= accept_at and entry.status != "accepted":
        summary += ": accepted, and now a guideline"
        if _has_status(entry):
            values["status"] = "accepted"
    return values, summary


def _decided(entry: Entry, status: str, accept_at: int) -> Update:
    summary, has_status = f"{status.capitalize()} {_name(entry)}", _has_status(entry)
    if entry.status == status and (not has_status or parse_status(entry.value("status")[:60]) == status):
        return {}, summary
    if "votes" not in entry.roles:
        return {"status": status}, summary
    values = {"status": status} if has_status else {}
    is_tally = entry.vote_form == "tally"
    if not (is_tally and has_status):
        # The vote is what states the decision.
        least = f"+{accept_at}" if is_tally else str(SCALE_APPROVED)
        accepting = with_count(entry.value("votes"), least) if entry.votes else least
        values["votes"] = accepting if status == "accepted" else "✗"
    elif status == "accepted" and entry.votes is None:
        values["votes"] = "0"
    return values, summary


def _cited(entry: Entry) -> Update:
    count = str((entry.sessions or 0) + 1)
    return {"sessions": with_count(entry.value("sessions"), count)}, f"Lesson {entry.id}: session {count}"


def _has_status(entry: Entry) -> bool:
    """Whether it has a Status field or, being no row, can be given one."""
    return "status" in entry.roles or entry.shape != "row"


def _unreadable(values: Mapping[str, str]) -> str:
    """A remark on values that are kept as typed, but will not be sorted or counted."""
    readers: dict[str, Callable[[str], object]] = {
        "date": parse_date,
        "confidence": parse_confidence,
        "sessions": parse_count,
    }
    odd = [role for role, read in readers.items() if values.get(role) and read(values[role]) is None]
    return f"; its {' and '.join(odd)} cannot be understood" if odd else ""


def _require_whole_rows(transaction: Transaction, before: Entry, entry: Entry, source: str) -> None:
    """Refuse text outside the cells, which would break the table and be no part of any entry."""
    entries = transaction.reread().snapshot.entries(before.kind)
    read = {line.strip() for each in entries for line in each.source.split("\n")}
    if len(entry.names) > len(before.names) or not read.issuperset(map(str.strip, source.split("\n"))):
        raise LearnboardError(
            "Not saved: some text is outside the row's cells. Write <br> for a new line, and \\| for a pipe."
        )


def undo_summary(change: Change) -> str:
    """What to say of undoing a change. Undoing an undo is told as the first edit was."""
    if change.summary.startswith("Undid: "):
        return change.summary.removeprefix("Undid: ")
    return f"Undid: {change.summary}"


def _name(entry: Entry) -> str:
    return f"{entry.kind} {entry.text[:40] if entry.kind == 'tool' else entry.id}"
