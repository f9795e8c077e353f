"""Carrying out `session forget`, `history = false` and `project off` on all that came from transcripts."""

from __future__ import annotations

import functools
import os
from collections.abc import Container

from learnboard_tui.basics import registry
from learnboard_tui.basics.skipping import skipped_path
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.learn.reflect.store import Instructions, Quote
from learnboard_tui.pitfalls import erasing
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.pitfalls.store import Store
from learnboard_tui.project import Project
from learnboard_tui.sessions.hook_state import forget_state
from learnboard_tui.sessions.records import Session
from learnboard_tui.sessions.scope import Consent
from learnboard_tui.sessions.store import Sessions


def purge(project: Project, *, quick: bool = False, chosen: bool = False) -> None:
    """Erase what the settings no longer allow, in every project. A `quick` one opens no transcript.

    `chosen` says that the user has just turned this project off, so what cannot be read again goes too.
    """
    consent, sessions = Consent(project, chosen=chosen), Sessions(project)
    roots = {project.root, *sessions.roots(), *(each.root for each in registry.known_projects())}
    roots.update(map(skipped_path, project.settings.skip))
    refused = {Folder(Project(root)).name for root in roots if consent.refuses("", "", root, root)}
    if consent.met_new_opt_out and not quick:
        registry.inherit(project)
        sessions.place_all()
    sessions.purge(consent)
    for folder in Folder.of_all_projects(project):
        if consent.refuses_all or folder.name in refused:
            with Store(folder) as store:
                erasing.forget_history(store)
    _forget_quotes(consent, refused)


def follow_settings(project: Project) -> str:
    """Carry out an opt-out that was written by hand. Gives what went wrong, if anything."""
    try:
        purge(project, quick=True)
    except (LearnboardError, OSError) as error:
        return f"What was stored of opted-out sessions is not erased yet. {explain(error)}"
    return ""


def forget_session(sessions: Sessions, session: Session) -> None:
    """Forget a session, and what pitfalls learned from it in any project, since its folder may be gone."""
    project, ids = sessions.project, sessions.forget(session)
    for folder in Folder.of_all_projects(project):
        with Store(folder) as store:
            for each in ids:
                erasing.forget_session(store, each)
    for each in ids:
        forget_state(project, each)
    _forget_quotes(Consent(project))


def _forget_quotes(consent: Consent, refused: Container[str] = ()) -> None:
    """Erase the quotes from sessions that may not be kept. `refused` has the keys of projects set off."""
    kept_ids = functools.cache(Sessions(consent.project).kept_ids)

    def is_erased(quote: Quote, is_off: bool) -> bool:
        if not quote.session:
            return False
        is_refused = is_off or consent.refuses(quote.session, "", quote.cwd, quote.root)
        return is_refused and quote.session not in kept_ids()

    for store in Instructions.of_all_projects(consent.project):
        is_off = consent.refuses_all or os.path.basename(store.folder) in refused
        if store.forget(functools.partial(is_erased, is_off=is_off)) and is_off:
            store.forget_progress()
