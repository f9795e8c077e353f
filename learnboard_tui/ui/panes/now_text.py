"""How the rows of Now read. What needs the sessions' code is imported once there are sessions."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Sequence

from rich.text import Text

from learnboard_tui.basics import registry
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.text import ago, counted
from learnboard_tui.ui.frame.strip import past_lines
from learnboard_tui.ui.state.now_rows import AgentRow, PeriodRow, ProjectRow, Usage
from learnboard_tui.ui.text.charts import short
from learnboard_tui.ui.text.prose import Paragraph, inline, joined, plain, section, stacked
from learnboard_tui.ui.text.times import age_lead, short_day
from learnboard_tui.ui.widgets.drawing import fitted

_PROJECT_TONES = {"moved": "warn", "gone": "bad", "off": "muted", "project": "muted"}
_LEVELS = "·▁▂▃▄▅▆▇"
_DAYS_SHOWN = 7


def from_home(path: str) -> str:
    home = os.path.expanduser("~")
    return f"~{path.removeprefix(home)}" if f"{path}{os.sep}".startswith(f"{home}{os.sep}") else path


def used(usage: Usage) -> Text:
    tokens = f"{short(usage.tokens)} tokens" if usage.tokens else ""
    return joined([counted(usage.sessions, "session"), tokens])


def state(row: AgentRow | ProjectRow | PeriodRow) -> Text:
    if isinstance(row, PeriodRow):
        return Text("day", "muted")
    if isinstance(row, ProjectRow):
        word = row.known.state
        if word == registry.HERE:
            word = "off" if row.off else "project"
        return Text(word, _PROJECT_TONES[word])
    from learnboard_tui.ui.text import session_text

    if row.session and row.state not in session_text.LIVE:
        return session_text.state(row.session)
    return Text(*session_text.LIVE[row.state])


def latest(row: AgentRow | ProjectRow | PeriodRow) -> Text:
    if isinstance(row, PeriodRow):
        return stacked(joined([used(row.usage), project_names(row)]))
    return _agent_cell(row) if isinstance(row, AgentRow) else _project_cell(row)


def project_names(row: PeriodRow) -> str:
    return ", ".join(registry.name_of(root) for root, _ in row.projects)


def _agent_cell(row: AgentRow) -> Text:
    """Its question or its title, above its last words."""
    from learnboard_tui.ui.text.session_text import last_words

    title = row.session.title if row.session else ""
    if row.state == "asking":
        lines = [plain(row.question or "It waits for your answer.", "warn"), inline(title, "muted")]
    else:
        lines = [inline(title or "(no prompt)"), last_words(row.summary) if row.summary else Text()]
    return stacked(*lines)


def _project_cell(row: ProjectRow) -> Text:
    """Its last week, above what waits in it."""
    days = row.last_days()
    week, most = Usage.total(days), max(day.tokens for day in days) or 1
    if week.sessions:
        heights = (max(math.ceil(day.tokens / most * 7), min(day.sessions, 1)) for day in days)
        chart = Text.assemble(*((_LEVELS[height], "primary" if height else "faint") for height in heights))
        first = Text.assemble(chart, " ", used(week), (" in 7 days", "muted"))
    elif row.days:
        first = Text.assemble(used(Usage.total(usage for _, usage in row.days)), (" in all", "muted"))
    else:
        first = plain(from_home(row.root), "muted")
    return stacked(first, waiting) if (waiting := _waiting(row)) else stacked(first)


def agent_details(row: AgentRow, *, low: bool) -> list[Paragraph]:
    from learnboard_tui.sessions.unfinished import why_unfinished
    from learnboard_tui.ui.text.session_text import ending, question_lines

    session = row.session
    why = why_unfinished(session) if session else ""
    about = joined(
        [
            Text(f"Unfinished: it {why}", "warn") if why and row.state != "asking" else None,
            plain(PROFILES[row.client].title if row.client in PROFILES else row.client, "primary"),
            plain(session.branch, "code") if session else None,
            ago(time.time() - row.time),
        ]
    )
    title = [Paragraph(inline(session.title, "bold")), Paragraph()] if session and not low else []
    text = [*title, Paragraph(about, wraps=not low)]
    if row.state == "asking":
        text += question_lines(row.question, low=low)
    return [*text, *(ending(row.summary, low=low) if row.summary else [])]


def project_details(row: ProjectRow, *, low: bool) -> list[Paragraph]:
    text = [Paragraph(plain(from_home(row.root), "code"))]
    if moved_to := row.known.moved_to:
        moved = Text.assemble(("It has moved to ", "warn"), plain(from_home(moved_to), "code"))
        return [*text, Paragraph(moved)]
    if row.known.state == registry.GONE:
        why = "This folder is gone, or its disk is not mounted. If you moved it, start learnboard in it."
        return [*text, Paragraph(why, tone="warn")]
    if row.off:
        return [*text, Paragraph("It has opted out, so learnboard leaves it alone.")]
    if row.problem:
        text.append(Paragraph(plain(row.problem), "! ", "warn"))
    events = past_lines(row.glance.events, row.glance.firings, 6) if row.glance else []
    days = [(short_day(day), usage) for day, usage in (row.days or ())[:_DAYS_SHOWN]]
    sessions = [
        Paragraph(inline(each.title or "(no prompt)"), age_lead(each.ended), wraps=False)
        for each in row.sessions
    ]
    return [
        *text,
        *section("Last days", _usage_lines(days), tight=low),
        *section("Latest sessions", sessions, tight=low),
        *section("Ledger and rules", (Paragraph(line, wraps=False) for line in reversed(events)), tight=low),
    ]


def period_details(row: PeriodRow, *, low: bool) -> list[Paragraph]:
    usage = row.usage
    fresh = usage.tokens - usage.cached - usage.written
    kinds = f"{short(usage.cached)} read from the cache, {short(fresh)} read anew"
    return [
        *_usage_lines([(registry.name_of(root), each) for root, each in row.projects]),
        *([] if low else [Paragraph()]),
        Paragraph(f"Tokens: {kinds}, {short(usage.written)} written.", tone="muted"),
        Paragraph("A session counts on the day that it started.", tone="muted"),
    ]


def _waiting(row: ProjectRow) -> Text:
    unseen = len(row.glance.unseen) if row.glance else 0
    return joined(
        [
            Text("! cannot be read", "warn") if row.problem else None,
            Text(f"■ {counted(unseen, 'new denial')}", "warn") if unseen else None,
            Text(f"{row.review:,} to review", "primary") if row.review else None,
            f"{counted(row.unreflected, 'prompt')} to reflect on" if row.unreflected else None,
        ]
    )


def _usage_lines(named: Sequence[tuple[str, Usage]]) -> list[Paragraph]:
    width = min(max((plain(name).cell_len for name, _ in named), default=0), 18)
    return [
        Paragraph(
            f"{short(usage.tokens):>5} tokens in {counted(usage.sessions, 'session')}",
            Text.assemble(fitted(plain(name, "muted"), width), " "),
            wraps=False,
        )
        for name, usage in named
    ]
