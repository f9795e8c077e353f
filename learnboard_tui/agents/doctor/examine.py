"""Everything that `learnboard doctor` looks at."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator

from learnboard_tui.agents.doctor.clients import examine_clients
from learnboard_tui.agents.install.report import Finding
from learnboard_tui.basics.text import ago, counted
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.storage import hook_faults
from learnboard_tui.memory.embedding import download, runtime
from learnboard_tui.memory.facts import Facts
from learnboard_tui.merging.install import examine_driver
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import PROJECT
from learnboard_tui.rules.validation import doubt_about

_RECENT = 7 * 86400
_FAULTS_SHOWN = 3


def examine(project: Project, *, user_only: bool = False) -> list[Finding]:
    """Check each part; a broken one never hides the others. `user_only` leaves out a project's."""
    parts: dict[str, Callable[[Project], Iterator[Finding]]] = {
        "Settings": _settings,
        "Agents": lambda project: examine_clients(project, user_only=user_only),
        "Hook log": _hook_log,
        "Notebook": _notebook,
        "Merges": _merges,
        "Rules": _rules,
        "Ledger": _ledger,
        "Facts": _facts,
        "Model": _model,
    }
    if user_only:
        parts = {subject: parts[subject] for subject in ("Agents", "Facts", "Model")}
    findings = []
    for subject, part in parts.items():
        try:
            for finding in part(project):
                findings.append(finding)
        except LearnboardError as error:
            findings.append(_from_message(subject, str(error)))
        except OSError as error:
            findings.append(Finding(subject, "problem", explain(error), "Check that file and the disk."))
    return findings


def _from_message(subject: str, message: str) -> Finding:
    """A finding from one of our errors, which read "cause; remedy"."""
    cause, has_remedy, remedy = message.rpartition("; ")
    if not has_remedy:
        return Finding(subject, "problem", message, "Fix that, then run `learnboard doctor` again.")
    return Finding(subject, "problem", f"{cause}.", remedy[:1].upper() + remedy[1:])


def _settings(project: Project) -> Iterator[Finding]:
    settings = project.settings
    for problem in settings.problems:
        yield _from_message("Settings", problem)
    if project.opted_out:
        yield _from_message("Settings", project.opted_out)._replace(status="warning")
    elif settings.mode == "warn":
        remedy = "`learnboard config set mode block` starts denying them."
        yield Finding("Settings", "warning", "Warn mode: repeated fixes are recorded, not denied.", remedy)
    elif not settings.problems:
        yield Finding("Settings", "ok", "Block mode: a fix that already failed is denied.")


def _hook_log(project: Project) -> Iterator[Finding]:
    now, fired = time.time(), hook_faults.last_fired(project)
    if fired is None:
        remedy = "Start your agent in this project, and give it the approvals that it asks for."
        yield Finding("Hook log", "warning", "No agent has called a hook here yet.", remedy)
    else:
        yield Finding("Hook log", "ok", f"An agent last called a hook {ago(now - fired)}.")
    times: dict[tuple[str, str], list[float]] = {}
    for at, client, message in hook_faults.read_faults(project):
        if now - at < _RECENT:
            times.setdefault((client, message), []).append(at)
    remedy = f"The agent went on unchecked. If it recurs, see {hook_faults.fault_files(project)[0]}."
    for (client, message), moments in list(times.items())[:_FAULTS_SHOWN]:
        when = f"{counted(len(moments), 'time')}, last {ago(now - moments[0])}"
        detail = f"{client or 'The hook'}, {when}: {message}"
        yield Finding("Hook log", "warning", detail, remedy)


def _notebook(project: Project) -> Iterator[Finding]:
    snapshot = Notebook(project).read()
    if snapshot.problem:
        yield _from_message("Notebook", snapshot.problem)
    elif not snapshot.exists:
        yield Finding("Notebook", "warning", f"There is no {snapshot.path}.", "`learnboard init` creates it.")
    else:
        yield Finding("Notebook", "ok", f"{counted(len(snapshot.lessons), 'lesson')} in {snapshot.path}.")
    for warning in snapshot.warnings:
        yield Finding("Notebook", "warning", warning, f"Edit {snapshot.path}.")


def _merges(project: Project) -> Iterator[Finding]:
    if state := examine_driver(project):
        yield Finding("Merges", *state)


def _rules(project: Project) -> Iterator[Finding]:
    rules, problems = Rules(project).read()
    for problem in problems:
        yield _from_message("Rules", problem)
    if rules:
        yield Finding("Rules", "ok", f"{counted(len(rules), 'rule')} in use.")
    for rule in rules:
        if rule.scope == PROJECT and (doubt := doubt_about(rule.trigger, project.root)):
            remedy = f"Correct it with `learnboard rule edit {rule.id} --path GLOB`, or remove it."
            yield Finding("Rules", "warning", f"Rule {rule.id} matches nothing: {doubt}.", remedy)


def _ledger(project: Project) -> Iterator[Finding]:
    if notice := hook_faults.foreign_notice(project):
        yield Finding("Ledger", "warning", notice, "See docs/trust.md.")
    with Ledger(project) as ledger:
        skipped = ledger.skipped_lines()
        yield Finding("Ledger", "ok", f"{counted(ledger.counts().attempts, 'attempt')} in {ledger.log.path}.")
    if skipped:
        lines = "; ".join(f"line {each.line}: {each.reason}" for each in skipped[:_FAULTS_SHOWN])
        remedy = "The other lines are in use. Delete these, or leave them."
        yield Finding("Ledger", "warning", f"Skipped {counted(len(skipped), 'line')} ({lines}).", remedy)


def _facts(project: Project) -> Iterator[Finding]:
    with Facts(project, use_model=False) as facts:
        yield Finding(
            "Facts", "ok", f"{counted(facts.counts()['active'], 'active fact')} in {facts.location}."
        )
        if runtime.is_installed() and (waiting := facts.unembedded()):
            detail = f"{counted(waiting, 'fact')} can be found only by keyword."
            yield Finding("Facts", "warning", detail, "Run `learnboard fact embed`.")


def _model(project: Project) -> Iterator[Finding]:
    name = project.settings.model
    if not runtime.is_installed():
        remedy = "Search is by keyword. For search by meaning, see docs/install.md."
        yield Finding("Model", "warning", runtime.MISSING, remedy)
    elif download.on_disk(name):
        # The hub's cache can hold a file that was cut short.
        with Facts(project) as facts:
            facts.load_model()
        yield Finding("Model", "ok", f"{name} is on this machine, and loads.")
    elif download.is_folder(name):
        remedy = "Put them there, or run `learnboard config unset --user model`."
        yield Finding("Model", "problem", f"{name} lacks tokenizer.json or ONNX weights.", remedy)
    else:
        remedy = "It is fetched when the first fact is remembered with a network at hand."
        yield Finding("Model", "warning", f"{name} is not on this machine, so search is by keyword.", remedy)
