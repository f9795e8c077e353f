"""Notice a lasting correction in a prompt. Most prompts hold no cue, and then nothing more is imported."""

from __future__ import annotations

from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.project import Project

_SWAP_CUES = (" not ", "(not ", "never", "instead of", "rather than", "말고", "대신", "아니라")
_CUES = (
    *(
        "never",
        "always",
        "don't",
        "do not",
        "doesn't use",
        "only use",
        "stop ",
        "quit ",
        "from now",
        "forward",
    ),
    *("how many times", "next time", "future", "remember", "told you", "asked you", "앞으로", "부터", "절대"),
    *(
        "다시",
        "항상",
        "언제나",
        "무조건",
        "매번",
        "몇 번",
        "라고",
        "기억",
        "명심",
        "여기",
        "프로젝트",
        "저장소",
        "레포",
    ),
)
_ASK = (
    "learnboard: if the user's correction is meant to last beyond this task, record it with `add_lesson` "
    "(or `learnboard lesson add`), with the command or path that it is about."
)


def handle(project: Project, event: Event) -> Reply:
    text = event.text[:20_000].lower().replace("’", "'")
    if event.agent or not any(cue in text for cue in (*_CUES, *_SWAP_CUES)):
        return Reply()
    from learnboard_tui.rules.corrections import is_lasting, own_sentences

    sentences = own_sentences(event.text)
    swaps = [_note_swap(project, event.session, each) for each in sentences if _may_swap(each.lower())]
    return Reply(context=_ASK if any(swaps) or any(map(is_lasting, sentences)) else "")


def _may_swap(sentence: str) -> bool:
    """Spares compiling the patterns, which takes longer than the rest of the hook."""
    has_verb = not sentence.isascii() or any(verb in sentence for verb in ("use ", "run ", "prefer "))
    return has_verb and len(sentence) < 200 and any(cue in sentence for cue in _SWAP_CUES)


def _note_swap(project: Project, session: str, sentence: str) -> bool:
    """Whether it says "use X, not Y" of two commands. If the agent just ran Y, that goes to review."""
    from learnboard_tui.rules.recent import ran_lately
    from learnboard_tui.rules.wording import swaps_in

    triggers = swaps_in(sentence)
    for trigger in [each for each in triggers if ran_lately(project, session, each.command)]:
        from learnboard_tui.rules.book import Rules
        from learnboard_tui.secrets import redact

        Rules(project).propose(redact(sentence), trigger, "your correction in a prompt")
    return bool(triggers)
