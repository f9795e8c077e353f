"""What can happen to a fact once it is stored."""

from __future__ import annotations

from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.model import Change, Edge, EdgeKind, Evidence, Record
from learnboard_tui.memory.operations import evidence
from learnboard_tui.memory.operations.transaction import Edit
from learnboard_tui.memory.operations.validation import MAX_ITEMS, clean_text
from learnboard_tui.memory.scopes import Scopes, paths_upward
from learnboard_tui.memory.stores import sqlite_common

FIRST_CONFIDENCE = 0.6
_DOUBT_REMOVED = 0.4
_UNDONE = "Undid: "


def confirm(edit: Edit, fact_id: str) -> Change:
    record = edit.active(fact_id, "confirm")
    reinforce(edit, record)
    return edit.done(f"Confirmed {record.id}", record.id)


def reinforce(edit: Edit, record: Record, detail: str = "") -> None:
    today = sqlite_common.decayed(record.confidence, edit.now - record.confirmed, edit.half_life_days)
    # However far it had decayed, a fact that was just checked is no worse than a new one.
    confidence = max(FIRST_CONFIDENCE, min(0.99, today + (1 - today) * _DOUBT_REMOVED), today)
    record = evidence.with_named_files(record, edit.scopes)
    files = evidence.renewed(record.evidence, edit.scopes)
    edit.put(record._replace(confidence=confidence, confirmed=edit.now, evidence=files))
    edit.note(record.id, "confirmed", detail)


def enriched(record: Record, tags: tuple[str, ...], items: tuple[Evidence, ...]) -> Record:
    all_tags = tuple(dict.fromkeys((*record.tags, *tags)))[:MAX_ITEMS]
    return record._replace(tags=all_tags, evidence=evidence.combined(record.evidence, items)[:MAX_ITEMS])


def invalidate(edit: Edit, fact_id: str, reason: str) -> Change:
    reason = clean_text(reason, "reason", 2000)
    record = edit.active(fact_id, "invalidate")
    edit.put(record._replace(status="invalidated", reason=reason))
    edit.note(record.id, "invalidated", reason)
    return edit.done(f"Invalidated {record.id}", record.id)


def restore(edit: Edit, fact_id: str) -> Change:
    record = edit.find(fact_id)
    if record.status == "active":
        raise FactError(f"{record.id} is active, so there is nothing to restore.")
    for twin in edit.twins(record):
        if twin.status == "active":
            raise FactError(f"{twin.id} already says the same and is active; confirm that one instead.")
    edit.put(record._replace(status="active", reason=""))
    for edge in edit.session.edges_of(record.id):
        if edge.kind == "supersedes" and edge.target == record.id:
            edit.put_edge(edge._replace(kind="conflicts", undecided=True))
    edit.note(record.id, "restored")
    return edit.done(f"Restored {record.id}", record.id)


def supersede(edit: Edit, old_id: str, new_id: str) -> Change:
    old, new = _succession(edit, old_id, new_id)
    _retire(edit, old, new)
    edit.note(old.id, "superseded", f"by {new.id}")
    edit.note(new.id, "supersedes", old.id)
    return edit.done(f"Superseded {old.id} by {new.id}", new.id)


def merge(edit: Edit, keep_id: str, drop_id: str) -> Change:
    dropped, kept = _succession(edit, drop_id, keep_id)
    for edge in edit.session.edges_of(dropped.id):
        other = edge.other(dropped.id)
        if edge.kind != "supersedes" and other != kept.id and not edit.session.edge(kept.id, other):
            edit.put_edge(edge._replace(source=kept.id, target=other))
    _retire(edit, dropped, kept)
    # The merged fact must still be found wherever either was.
    wider = dropped if _reaches(edit.scopes, kept, dropped) and dropped.realm != "user" else kept
    merged = enriched(kept, dropped.tags, dropped.evidence)._replace(
        realm=wider.realm,
        path=wider.path,
        confidence=max(kept.confidence, dropped.confidence),
        confirmed=max(kept.confirmed, dropped.confirmed),
    )
    edit.put(merged)
    edit.note(dropped.id, "merged", f"into {kept.id}")
    edit.note(kept.id, "merged", f"with {dropped.id}")
    return edit.done(f"Merged {dropped.id} into {kept.id}", kept.id)


def keep_both(edit: Edit, first_id: str, second_id: str) -> Change:
    first, second, edge = _ends(edit, first_id, second_id)
    edit.put_edge(Edge(first, second, "related", edge.similarity if edge else 0.0))
    _note_both(edit, first, second, "kept", "beside")
    return edit.done(f"Kept both {first} and {second}", first)


def link(edit: Edit, first_id: str, second_id: str, kind: EdgeKind) -> Change:
    if kind == "supersedes":
        return supersede(edit, second_id, first_id)
    if kind not in ("related", "conflicts"):
        raise FactError(f"There is no edge type {kind[:40]!r}; use related, conflicts or supersedes.")
    first, second, edge = _ends(edit, first_id, second_id)
    edit.put_edge(Edge(first, second, kind, edge.similarity if edge else 0.0, kind == "conflicts"))
    _note_both(edit, first, second, "linked", "conflicts with" if kind == "conflicts" else "related to")
    return edit.done(f"Linked {first} and {second}", first)


def unlink(edit: Edit, first_id: str, second_id: str) -> Change:
    first, second, edge = _ends(edit, first_id, second_id)
    if edge is None:
        raise FactError(f"{first} and {second} are not linked, so there is nothing to remove.")
    edit.set_edge(first, second, None)
    _note_both(edit, first, second, "unlinked", "from")
    return edit.done(f"Unlinked {first} and {second}", first)


def forget(edit: Edit, fact_id: str) -> Change:
    record = edit.find(fact_id)
    edit.erase(record.id)
    return edit.done(f"Forgot {record.id}", record.id)


def undo(edit: Edit, change: Change) -> Change:
    delta = change.delta
    for ends, (before, after) in delta.edges.items():
        if edit.session.edge(*ends) not in (after, None):
            raise _moved_on(change.fact_id)
        # The other end may have been forgotten since.
        if all(end in delta.facts or edit.session.record(end) for end in ends):
            edit.set_edge(*ends, before)
    for note in delta.erased:
        edit.session.add_note(note)
    for fact_id, (was, became) in delta.facts.items():
        _revert(edit, fact_id, was, became)
    for fact_id in delta.facts or [change.fact_id]:
        if edit.session.record(fact_id):
            edit.note(fact_id, "undone", change.summary)
    redone = change.summary.removeprefix(_UNDONE)
    return edit.done(_UNDONE + redone if redone == change.summary else redone, change.fact_id)


def _revert(edit: Edit, fact_id: str, was: Record | None, became: Record | None) -> None:
    """Undo a change to one fact. Only the fields that it set go back, so that later work stays."""
    current = edit.session.record(fact_id)
    if current is None or became is None:
        if current != became or was is None:
            raise _moved_on(fact_id)
        reverted = was
    elif was is None:
        if current._replace(updated=became.updated) != became:
            raise _moved_on(fact_id)
        edit.erase(fact_id)
        return
    else:
        fields = [name for name in Record._fields if getattr(was, name) != getattr(became, name)]
        if any(getattr(current, name) != getattr(became, name) for name in fields if name != "updated"):
            raise _moved_on(fact_id)
        reverted = current._replace(**{name: getattr(was, name) for name in fields})
    edit.put(reverted)


def _moved_on(fact_id: str) -> FactError:
    return FactError(f"Cannot undo: {fact_id} has been changed again since. Look at its history.")


def _succession(edit: Edit, old_id: str, new_id: str) -> tuple[Record, Record]:
    """The two facts of a succession. Both must be active, so that no cycle can form."""
    old, new = edit.active(old_id, "supersede"), edit.find(new_id)
    if old.id == new.id:
        raise FactError(f"{old.id} cannot supersede itself; give different text, or confirm it.")
    if new.status == "superseded":
        raise FactError(f"{new.id} is itself {new.reason}, so this could make a cycle. Restore it first.")
    return old, edit.active(new.id, "use")


def _retire(edit: Edit, old: Record, new: Record) -> None:
    edge = edit.session.edge(old.id, new.id)
    edit.put(old._replace(status="superseded", reason=f"superseded by {new.id}"))
    edit.put_edge(Edge(new.id, old.id, "supersedes", edge.similarity if edge else 0.0))


def _reaches(scopes: Scopes, lower: Record, upper: Record) -> bool:
    """Whether a search from the first fact's scope finds the second."""
    if upper.realm in scopes.same(lower.realm):
        return upper.path in paths_upward(lower.path)
    return upper.realm == "global" and lower.realm != "user"


def _ends(edit: Edit, first_id: str, second_id: str) -> tuple[str, str, Edge | None]:
    first, second = edit.find(first_id).id, edit.find(second_id).id
    if first == second:
        raise FactError(f"{first} cannot be linked to itself; name two facts.")
    edge = edit.session.edge(first, second)
    if edge and edge.kind == "supersedes":
        raise FactError(f"{edge.source} supersedes {edge.target}; restore {edge.target} to change that.")
    return first, second, edge


def _note_both(edit: Edit, first: str, second: str, action: str, relation: str) -> None:
    edit.note(first, action, f"{relation} {second}")
    edit.note(second, action, f"{relation} {first}")
