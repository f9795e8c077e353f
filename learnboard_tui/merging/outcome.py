"""One file's merge, for the driver and for `resolve`, and what is said of it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.merging.copies import with_shared_changes
from learnboard_tui.merging.disputes import Witness, record_disputes
from learnboard_tui.merging.files import is_rules_file
from learnboard_tui.merging.history import FileHistory, merged_by_line
from learnboard_tui.merging.notebook.markers import Style
from learnboard_tui.merging.notebook.merge import Merged, Versions, merge_notebook
from learnboard_tui.merging.notebook.one_lesson import merge_document
from learnboard_tui.merging.notebook.sides import read_lines
from learnboard_tui.merging.notebook.version import Version
from learnboard_tui.merging.rules_file import merge_rules
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.parsing.aliases import Aliases
from learnboard_tui.project import Project


class Resolution(NamedTuple):
    """What a merge by entry did to one file."""

    path: str
    changed: bool = False
    conflicts: int = 0
    """Those that are left for a person."""
    renumbered: tuple[tuple[str, str, str], ...] = ()
    """The kind, the old id and the new one."""
    disputes: int = 0
    """Matters that now wait in review."""
    notes: tuple[str, ...] = ()
    """All that there is to say of the above, in sentences."""
    is_unmerged: bool = False
    """Whether git still waits for the file to be added."""

    def to_json(self) -> dict[str, object]:
        renumbered = [dict(zip(("kind", "from", "to"), each, strict=True)) for each in self.renumbered]
        return self._asdict() | {"renumbered": renumbered}


def merge_file(
    project: Project,
    path: str,
    texts: Versions,
    style: Style,
    *,
    is_replay: bool,
    tips: Sequence[str] = (),
    mends: bool = False,
) -> Merged:
    """Merge a notebook, a document or the rules. In a replay, such as a rebase, our ids always stand."""
    if is_rules_file(path):
        return merge_rules(texts, style)
    history = FileHistory(project, path)
    texts = with_shared_changes(texts, history, tips, is_replay)
    if history.is_document:
        return merge_document(texts, Aliases(project.settings.sections, project.settings.columns), style)
    seniority = (lambda _: 0) if is_replay else history.seniority()
    merge = partial(
        merge_notebook, settings=project.settings, path=path, style=style, seniority=seniority, mends=mends
    )
    merged = merge(texts)
    if texts.base is None or texts.committed or texts.ours == texts.theirs:
        return merged
    # Where git finds no conflict, the other text is as git would have it, unless that harms an entry.
    clean = merged_by_line((texts.base, texts.ours, texts.theirs), style)
    if clean is None or (lines := read_lines(clean).lines) == merged.lines:
        return merged
    mended = merge(Versions(texts.base, lines, lines, (texts.ours, texts.theirs)))
    if merged.conflicts:
        return mended
    is_alike = _readings(project, path, mended) == _readings(project, path, merged)
    return merged._replace(lines=mended.lines) if is_alike else merged


def conclude(project: Project, path: str, merged: Merged, witness: Witness | None = None) -> Resolution:
    """After the result is written: put what is open before review."""
    notes = [
        f"{entry.kind.capitalize()} {former} “{one_line(entry.text, 50)}” is now {entry.id}."
        for former, entry in merged.renumbered
    ]
    for entries in merged.disputes:
        kind, ids = entries[0].kind, " and ".join(entry.id for entry in entries)
        if len(entries) == 1:
            notes.append(f"Kept {kind} {ids}, which one side removed and the other changed.")
        else:
            notes.append(f"Kept {kind}s {ids}, which are the two sides' wordings.")
    if merged.disputes:
        try:
            record_disputes(project, _notebook_name(project, path), merged.disputes, witness)
            notes.append("`learnboard review` asks what to keep.")
        except (LearnboardError, OSError):
            notes.append("That could not be noted for review; look at them in the file.")
    if merged.conflicts:
        left = counted(merged.conflicts, "conflict")
        notes.append(f"All else is merged; settle {left} by hand.")
    renumbered = tuple((entry.kind, former, entry.id) for former, entry in merged.renumbered)
    return Resolution(path, True, merged.conflicts, renumbered, len(merged.disputes), (*notes, *merged.notes))


def _readings(project: Project, path: str, merged: Merged) -> object:
    version = Version(merged.lines, project.settings, path)
    return [entry._replace(line=0) for entry in version.readings], version.document.snapshot.stats


def _notebook_name(project: Project, path: str) -> str:
    try:
        return Library(project).name_for(path)
    except LearnboardError:
        return ""
