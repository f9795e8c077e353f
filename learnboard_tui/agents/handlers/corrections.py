"""Noticing a correction in a prompt that could become a lesson or a rule. Most prompts hold no cue."""

from __future__ import annotations

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.basics.codec import checksum
from learnboard_tui.project import Project
from learnboard_tui.sessions.hook_state import HookState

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
        return Reply(context=_notice_correction(project, event))
    _note_programs(project, event)
    return Reply()


def _notice_correction(project: Project, event: Event) -> str:
    """Ask the agent to record a lasting correction."""
    text = event.text[:20_000].lower().replace("’", "'")
    # Some clients pass on what we said at the end of a turn as a prompt.
    if event.agent or text.startswith("learnboard:") or not any(cue in text for cue in (*_CUES, *_SWAP_CUES)):
        return ""
    from learnboard_tui.rules.corrections import is_lasting, own_sentences

    sentences = own_sentences(event.text)
    swaps = [_note_swap(project, event.session, each) for each in sentences if _may_swap(each.lower())]
    return _ASK if any(swaps) or any(map(is_lasting, sentences)) else ""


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
    marks = {checksum(*words[:size])[:8] for words in programs for size in (1, 2)}
    with HookState(project, event.session) as state:
        state.ran = [*state.ran, marks][-_COMMANDS_KEPT:]
        state.save()


def _ran_lately(project: Project, session: str, pattern: str) -> bool:
    """Whether the session just ran the pattern's program, with the word after it."""
    from learnboard_tui.shell.programs import programs_run

    with HookState(project, session) as state:
        ran = set[str]().union(*state.ran)
    return any(checksum(*words[:2])[:8] in ran for words in programs_run(pattern)[:1])
