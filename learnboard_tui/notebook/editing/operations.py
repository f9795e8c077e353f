"""Adding, changing and removing entries, and undoing that. `Notebook` documents each."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping

from learnboard_tui.basics.text import encodable
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.borrowing import require_of_this_branch
from learnboard_tui.notebook.editing.forms import entry_fields
from learnboard_tui.notebook.editing.new_entry import Insertion, insertions
from learnboard_tui.notebook.editing.removal import note_additions, readings, recent_additions, take_out
from learnboard_tui.notebook.editing.retired_ids import retire_id, unused_id
from learnboard_tui.notebook.editing.safe_write import rewrite
from learnboard_tui.notebook.editing.set_fields import revised
from learnboard_tui.notebook.editing.transaction import Transaction, count_alike, transact
from learnboard_tui.notebook.file import NotebookFile, read_bytes
from learnboard_tui.notebook.ids import own_id
from learnboard_tui.notebook.markdown.hints import hint_in
from learnboard_tui.notebook.markdown.literal import as_literal
from learnboard_tui.notebook.model import (
    MAX_ENTRY_BYTES,
    Backup,
    Change,
    ConflictError,
    Entry,
    Splice,
)
from learnboard_tui.notebook.parsing.values import (
    SCALE_APPROVED,
    SCALE_NEUTRAL,
    is_placeholder,
    parse_confidence,
    parse_count,
    parse_date,
    parse_status,
    with_count,
)
from learnboard_tui.notebook.similar import repeats_of
from learnboard_tui.notebook.stats import vote_label
from learnboard_tui.secrets import refuse_secrets


def create(notebook: NotebookFile) -> Change:
    name, snapshot = os.path.basename(notebook.path), notebook.read()
    if snapshot.text.strip() or snapshot.problem:
        return Change(f"Kept {name} as it is")
    return transact(notebook, lambda _: Change(f"Created {name}"), starts_file=True)


def add(notebook: NotebookFile, kind: str, values: Mapping[str, str]) -> Change:
    given = new_values(kind, values)

    def work(transaction: Transaction) -> Change:
        others = transaction.document.snapshot.entries(kind)
        start = transaction.draft.copy()
        entry, insertion = insert(transaction, kind, given)
        if "id" not in given and (unused := unused_id(notebook, transaction.document, entry)):
            transaction.draft = start
            written = entry.value("id").replace(own_id(entry), unused, 1)
            entry, insertion = insert(transaction, kind, given | {"id": written})
        close = repeats_of(entry.text, [other.text for other in others])
        note = f"; its table has no column for {' or '.join(insertion.dropped)}" if insertion.dropped else ""
        note += _unreadable(given)
        return Change(f"Added {_name(entry)}{note}", entry, similar=tuple(others[index] for index in close))

    change = transact(notebook, work, starts_file=True)
    if change.entry and (change.entry.shape != "row" or len(change.splices) > 1):
        note_additions(notebook, change.splices)
    return change


def insert(transaction: Transaction, kind: str, values: Mapping[str, str]) -> tuple[Entry, Insertion]:
    """Add an entry in the first way that reads back as one more entry, with all the others as they were."""
    document, start = transaction.reread(), transaction.draft
    if any(entry.shape == "file" for entry in document.snapshot.lessons):
        raise LearnboardError(
            "This file is a single lesson with front matter; name another with --file to add to."
        )
    before = readings(document.snapshot)
    for insertion in insertions(document, kind, values):
        transaction.draft = start.copy()
        at = insertion.at
        # A hint stays on the line above its heading.
        if 0 < at < len(document.lines) and document.lines[at] and hint_in(document.lines[at - 1]):
            at -= 1
        transaction.draft.splice(at, at, insertion.scaffold, scaffold=True)
        at += len(insertion.scaffold)
        transaction.draft.splice(at, at, insertion.lines)
        entry = transaction.entry_within(kind, at, at + len(insertion.lines))
        # An entry that took in a line of the user's would take it along when it is removed.
        if entry is None or entry.last_line > at + len(insertion.lines):
            continue
        if _is_as_typed(entry, values) and readings(transaction.reread().snapshot, entry) == before:
            return entry, insertion
    raise LearnboardError(
        f"Not saved: that would not read back as one {kind}; reword it, or edit the file itself."
    )


def edit(notebook: NotebookFile, seen: Entry, values: Mapping[str, str]) -> Change:
    present = {field.key: field.value for field in entry_fields(seen)}
    given = checked({key: value for key, value in values.items() if value != present.get(key)}, seen.source)
    given = {key: value for key, value in given.items() if value != present.get(key)}
    if "text" in given:
        _require_text(seen.kind, given["text"])
    note = _unreadable(given)
    # The details that the user edited hold the count that the file had.
    counts = "body" not in given or "sessions" in given
    return _update(
        notebook,
        seen,
        lambda entry, _: (given, f"Edited {_name(entry)}{note}"),
        same_text_will_do=False,
        counts=counts,
    )


def _unreadable(values: Mapping[str, str]) -> str:
    """A remark on values that are kept as typed, but will not be sorted or counted."""
    readers: dict[str, Callable[[str], object]] = {
        "date": parse_date,
        "confidence": parse_confidence,
        "sessions": parse_count,
    }
    odd = [role for role, read in readers.items() if values.get(role) and read(values[role]) is None]
    return f"; its {' and '.join(odd)} cannot be understood" if odd else ""


def replace_source(notebook: NotebookFile, seen: Entry, source: str) -> Change:
    source = checked({"body": source.removeprefix("\ufeff")}, seen.source)["body"]
    if not source:
        raise LearnboardError(f"Not saved: the text is empty. To remove the {seen.kind}, delete it instead.")

    def work(transaction: Transaction) -> Change:
        before = transaction.find(seen)
        entry = transaction.replace(before, before.source if source == before.source.rstrip() else source)
        if before.shape == "row" and entry:
            _require_whole_rows(transaction, before, entry, source)
        note = "" if entry else f"; it no longer reads as a {seen.kind}"
        return Change(f"Edited {_name(before)}{note}", entry, before)

    # The user's text has the count that the file had.
    return transact(notebook, work, citations="never")


def _require_whole_rows(transaction: Transaction, before: Entry, entry: Entry, source: str) -> None:
    """Text outside the cells would break the table, and be no part of any entry."""
    entries = transaction.reread().snapshot.entries(before.kind)
    read = {line.strip() for each in entries for line in each.source.split("\n")}
    if len(entry.names) > len(before.names) or not read.issuperset(map(str.strip, source.split("\n"))):
        raise LearnboardError(
            "Not saved: some text is outside the row's cells. Write <br> for a new line, and \\| for a pipe."
        )


def remove(notebook: NotebookFile, seen: Entry) -> Change:
    def work(transaction: Transaction) -> Change:
        entry = transaction.find(seen)
        is_clean = take_out(transaction, entry, recent_additions(notebook))
        retire_id(notebook, entry)
        note = "" if is_clean else "; some of the others now read differently"
        return Change(f"Removed {_name(entry)}{note}", None, entry)

    return transact(notebook, work)


def vote(notebook: NotebookFile, seen: Entry, step: int) -> Change:
    def decide_values(entry: Entry, accept_at: int) -> tuple[dict[str, str], str]:
        if entry.vote_form == "own":
            raise LearnboardError(f"Suggestion {entry.id} is the user's own idea, which takes no votes.")
        if entry.status == "rejected":
            raise LearnboardError(f"Suggestion {entry.id} was rejected; accept it, or edit it to reopen it.")
        on_scale = entry.vote_form == "scale"
        unvoted = SCALE_NEUTRAL if on_scale else 0
        votes = (unvoted if entry.votes is None else entry.votes) + step
        votes = min(5, max(1, votes)) if on_scale else votes
        values = {
            "votes": with_count(entry.value("votes"), str(votes) if on_scale else vote_label(votes, "tally"))
        }
        summary = f"Suggestion {entry.id} is at {vote_label(votes, entry.vote_form)}"
        if votes >= (SCALE_APPROVED if on_scale else accept_at) and entry.status != "accepted":
            summary += ": accepted, and now a guideline"
            values |= {"status": "accepted"} if _has_status(entry) else {}
        return values, summary

    return _update(notebook, seen, decide_values)


def decide(notebook: NotebookFile, seen: Entry, status: str) -> Change:
    def decide_values(entry: Entry, accept_at: int) -> tuple[dict[str, str], str]:
        summary = f"{status.capitalize()} {_name(entry)}"
        has_status, has_votes = _has_status(entry), "votes" in entry.roles
        if entry.status == status and (not has_status or parse_status(entry.value("status")[:60]) == status):
            return {}, summary
        values = {"status": status} if has_status or not has_votes else {}
        needs_vote = entry.vote_form != "tally" or not has_status or entry.votes is None
        if has_votes and status == "rejected" and (entry.vote_form != "tally" or not has_status):
            values["votes"] = "✗"
        elif has_votes and status == "accepted" and needs_vote:
            least = (
                str(SCALE_APPROVED) if entry.vote_form != "tally" else "0" if has_status else f"+{accept_at}"
            )
            values["votes"] = with_count(entry.value("votes"), least) if entry.votes else least
        return values, summary

    return _update(notebook, seen, decide_values)


def bump_sessions(notebook: NotebookFile, seen: Entry) -> Change:
    if "sessions" not in seen.roles:
        return Change(f"Lesson {seen.id} has no Sessions field to count in", seen)

    def decide_values(entry: Entry, _: int) -> tuple[dict[str, str], str]:
        count = (entry.sessions or 0) + 1
        values = {"sessions": with_count(entry.value("sessions"), str(count))}
        return values, f"Lesson {entry.id}: session {count}"

    return _update(notebook, seen, decide_values)


def undo(notebook: NotebookFile, change: Change) -> Change:
    def work(transaction: Transaction) -> Change:
        gone = None if change.entry else change.before
        if gone and count_alike(transaction.document, gone) > change.twins:
            return Change(f"Nothing to undo: {_name(gone)} is back already")
        current = transaction.find(change.entry) if change.entry else None
        for splice in reversed(change.splices):
            if not transaction.draft.revert(splice):
                raise ConflictError("Cannot undo: those lines have changed since.", change.entry, current)
        entries = transaction.reread().snapshot.entries(change.before.kind) if change.before else ()
        entry = next(
            (each for each in entries if change.before and each.source == change.before.source), None
        )
        return Change(undo_summary(change), entry, current)

    return transact(notebook, work, citations="never") if change.splices else Change("Nothing to undo")


def undo_summary(change: Change) -> str:
    """Undoing an undo is told as the first edit was."""
    if change.summary.startswith("Undid: "):
        return change.summary.removeprefix("Undid: ")
    return f"Undid: {change.summary}"


def restore(notebook: NotebookFile, backup: Backup) -> Change:
    """Put a backup in place. It works on bytes, so it also mends a file that cannot be read."""
    data = read_bytes(backup.path)
    before = notebook.read()
    require_of_this_branch(notebook.project, before.path)
    rewrite(notebook.keeper, before.path, lambda _: data)
    old, new = (tuple(each.text.removesuffix("\n").split("\n")) for each in (before, notebook.read()))
    splices = () if old == new or before.problem else (Splice(0, old, new),)
    return Change(f"Restored backup {backup.id}", splices=splices)


def checked(values: Mapping[str, str], known: str = "") -> dict[str, str]:
    """The values, tidied. Lines that are `known`, being in the file already, are not refused."""
    tidy = {}
    for key, value in values.items():
        value = encodable(value).replace("\r\n", "\n").replace("\r", "\n")
        tidy[key] = value.strip("\n").rstrip() if key == "body" else value.strip()
    old = {line.strip() for line in known.split("\n")}
    new = "\n".join(
        line for value in tidy.values() for line in value.split("\n") if line.strip() not in old or not line
    )
    if len(new.encode()) > MAX_ENTRY_BYTES:
        raise LearnboardError("Not saved: an entry may take 16 KB at most; shorten it, or link to a file.")
    if "\0" in new:
        raise LearnboardError("Not saved: the text holds a NUL character, which would make the file binary.")
    refuse_secrets(
        new, *(f"{key}: {value}" for key, value in tidy.items() if key not in known and value in new)
    )
    return tidy


def _update(
    notebook: NotebookFile,
    seen: Entry,
    decide_values: Callable[[Entry, int], tuple[dict[str, str], str]],
    *,
    same_text_will_do: bool = True,
    counts: bool = True,
) -> Change:
    def work(transaction: Transaction) -> Change:
        before = transaction.find(seen, same_text_will_do=same_text_will_do)
        values, summary = decide_values(before, transaction.settings.accept_at)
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

    return transact(notebook, work, citations="with a change" if counts else "never")


def new_values(kind: str, values: Mapping[str, str]) -> dict[str, str]:
    """Those that a new entry is given, checked and without the empty ones."""
    given = {key: value for key, value in checked(values).items() if value}
    _require_text(kind, given.get("text", ""))
    return given


def _require_text(kind: str, text: str) -> None:
    if is_placeholder(text):
        raise LearnboardError(f"Not saved: a {kind} needs some text, and {text!r} reads as a blank.")


def _has_status(entry: Entry) -> bool:
    """Whether it has a Status field or, being no row, can be given one."""
    return "status" in entry.roles or entry.shape != "row"


def _is_as_typed(entry: Entry, values: Mapping[str, str]) -> bool:
    """What follows a blank line may stand below the text. A row's text takes fields that have no column."""
    typed = values["text"]
    if entry.shape == "row":
        return entry.text.startswith(typed)
    first, _, rest = typed.partition("\n\n")
    return entry.text == typed or (entry.text == first and rest in entry.body)


def _name(entry: Entry) -> str:
    return f"{entry.kind} {entry.text[:40] if entry.kind == 'tool' else entry.id}"
