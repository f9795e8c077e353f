"""The rules' handler: enforce them, and notice a correction that could become one.

Most calls concern no rule, and then nothing more is imported.
"""

from __future__ import annotations

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.basics.codec import digest
from learnboard_tui.loop.tracking.hook_state import HookState
from learnboard_tui.project import Project
from learnboard_tui.rules import compiled

_SWAP_CUES = (" not ", "(not ", "never", "instead of", "rather than", "말고", "대신", "아니라")
_CUES = (
    *("never", "always", "don't", "do not", "doesn't use", "only use", "stop ", "quit ", "from now"),
    *("forward", "how many times", "next time", "future", "remember", "told you", "asked you"),
    *("앞으로", "부터", "절대", "다시", "항상", "언제나", "무조건", "매번", "몇 번", "라고", "기억", "명심"),
    *("여기", "프로젝트", "저장소", "레포"),
)
_ASK = (
    "learnboard: if the user's correction is meant to last beyond this task, record it with `add_lesson` "
    "(or `learnboard lesson add`), with the command or path that it is about."
)
_COMMANDS_KEPT = 20


def handle(project: Project, event: Event) -> Reply:
    if event.kind == base.PROMPT:
        return _notice_correction(project, event)
    if event.kind == base.AFTER_RUN:
        _note_programs(project, event)
    rows = compiled.cached_rows(project, _compile)
    line = compiled.unquoted(event.command)
    is_before = event.kind in (base.BEFORE_RUN, base.BEFORE_EDIT)
    named = " ".join([line, *(edit.path + edit.moved_to for edit in event.edits)])
    may_touch_rules = is_before and ("learnboard" in named or compiled.FILE_NAME in named)
    rows = _concerned(project, event, rows, line, is_before) if rows else rows
    if not rows and not may_touch_rules:
        return Reply()
    from learnboard_tui.agents.handlers import rules_in_force

    return (rules_in_force.before if is_before else rules_in_force.after)(project, event, rows)


def _concerned(
    project: Project, event: Event, rows: list[compiled.Row], line: str, is_before: bool
) -> list[compiled.Row]:
    kinds = {compiled.COMMAND, compiled.PATH} if is_before else {compiled.CHECK, compiled.TESTS}
    rows = [row for row in rows if row[0] in kinds]
    present = {row[0] for row in rows}
    edits = bool(event.edits)
    if not edits and present - {compiled.COMMAND}:
        from learnboard_tui.shell.writes import Writes

        writes = Writes(event.command, event.cwd)
        edits = bool(writes.targets or not writes.is_whole) if is_before else bool(writes.named)
    # The kinds that no text in the line can rule out.
    certain = {compiled.PATH, compiled.CHECK, compiled.TESTS} if edits else set()
    if event.run:
        certain.add(compiled.TESTS)
    by_text = (compiled.COMMAND, compiled.CHECK) if line else ()
    return [
        row for row in rows if row[0] in certain or (row[1] in line and row[2] in line and row[0] in by_text)
    ]


def _compile(project: Project) -> list[compiled.Row]:
    from learnboard_tui.rules.rows import compile_rows

    return compile_rows(project)


def _notice_correction(project: Project, event: Event) -> Reply:
    """Ask the agent to record a lasting correction. Most prompts hold no cue."""
    text = event.text[:20_000].lower().replace("’", "'")
    if event.agent or not any(cue in text for cue in (*_CUES, *_SWAP_CUES)):
        return Reply()
    from learnboard_tui.rules.corrections import is_lasting, own_sentences

    sentences = own_sentences(event.text)
    swaps = [_note_swap(project, event.session, each) for each in sentences if _may_swap(each.lower())]
    return Reply(context=_ASK if any(swaps) or any(map(is_lasting, sentences)) else "")


def _may_swap(sentence: str) -> bool:
    """Whether it could say "use X, not Y". Compiling the patterns that tell takes longer than the hook."""
    has_verb = not sentence.isascii() or any(verb in sentence for verb in ("use ", "run ", "prefer "))
    return has_verb and len(sentence) < 200 and any(cue in sentence for cue in _SWAP_CUES)


def _note_swap(project: Project, session: str, sentence: str) -> bool:
    """Whether it says "use X, not Y" of two commands. If the agent just ran Y, that goes to review."""
    from learnboard_tui.rules.wording import swaps_in

    triggers = swaps_in(sentence)
    for trigger in [each for each in triggers if _ran_lately(project, session, each.command)]:
        from learnboard_tui.rules.book import Rules
        from learnboard_tui.secrets import redact

        Rules(project).propose(redact(sentence), trigger, "your correction in a prompt")
    return bool(triggers)


def _note_programs(project: Project, event: Event) -> None:
    from learnboard_tui.shell.programs import programs_run

    programs = programs_run(event.command)[:20]
    marks = {digest(*words[:size], size=4) for words in programs for size in (1, 2)}
    with HookState(project, event.session) as state:
        state.ran = [*state.ran, marks][-_COMMANDS_KEPT:]
        state.save()


def _ran_lately(project: Project, session: str, pattern: str) -> bool:
    """Whether the session just ran the pattern's program, with the word after it."""
    from learnboard_tui.shell.programs import programs_run

    with HookState(project, session) as state:
        ran = set[str]().union(*state.ran)
    return any(digest(*words[:2], size=4) in ran for words in programs_run(pattern)[:1])
