"""Everything that `learnboard doctor` looks at."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterator

from learnboard_tui.agents.doctor.trials import TrialError, try_hook, try_server
from learnboard_tui.agents.install import client_files, commands, git
from learnboard_tui.agents.install.clients import Client, ClientFiles, all_clients
from learnboard_tui.agents.install.report import Finding
from learnboard_tui.agents.install.settings_file import SettingsFile
from learnboard_tui.basics import hook_faults
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.instruction_files import limit_of, loaded_by, read_start, settings_text
from learnboard_tui.basics.text import ago, counted
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.loop.block import past_the_limit
from learnboard_tui.loop.tracking.cleaning import lost_hooks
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
_REINSTALL = "Install learnboard again, then run `learnboard init`."
_PROGRAM = re.compile(r"""([^'";]+)['"]?,? "?-I\b""")

_Levels = list[tuple[Client, ClientFiles]]
_Trials = dict[tuple[str, ...], Finding]
_SHARED = "AGENTS.md"
_FOR_ONE_CLIENT = ("CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
# With this setting, Claude Code loads AGENTS.md without naming it.
_CHOOSES_FILES = "instructionFiles"


def examine(project: Project, *, user_only: bool = False) -> list[Finding]:
    """Check each part; a broken one never hides the others. `user_only` leaves out a project's."""
    parts: dict[str, Callable[[Project], Iterator[Finding]]] = {
        "Settings": _settings,
        "Agents": lambda project: _clients(project, user_only=user_only),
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
        active = counted(facts.counts()["active"], "active fact")
        yield Finding("Facts", "ok", f"{active} in {facts.location}.")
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


def _clients(project: Project, *, user_only: bool) -> Iterator[Finding]:
    tried: _Trials = {}
    absent, by_project = [], False
    if not user_only and (lost := lost_hooks(project)):
        yield _from_message("Agents", lost)
    for client in all_clients().values():
        users = client.for_user()
        # In the home folder, a project's files can be the user's.
        is_same = os.path.normpath(os.path.join(project.root, client.hooks_file)) == users.hooks_file
        levels = [users] if user_only or is_same else [client, users]
        found, faults = _installed(project, levels)
        yield from faults
        if found:
            yield from _examine_client(project, found, tried)
            if not user_only:
                yield from unloaded_instructions(project.root, client.name)
            by_project |= not found[-1][0].is_user
        elif not faults:
            absent.append(levels[0])
    if is_older := not user_only and git.has_first_hook(project):
        detail = "The post-checkout hook of an earlier learnboard is in the way of Git LFS."
        yield Finding("Worktrees", "warning", detail, "Run `learnboard init`.")
    if len(absent) == len(all_clients()):
        where, flag = ("your own settings", " --user") if user_only else ("this project", "")
        yield Finding("Agents", "problem", f"No agent is set up in {where}.", f"Run `learnboard init{flag}`.")
        return
    for client in absent:
        if client.is_present(project):
            yield Finding(client.title, "warning", "It is on this machine, but not set up.", client.run_init)
    if by_project and git.can_hook(project) and not (is_older or git.is_hooked(project)):
        yield Finding("Worktrees", "warning", "A new worktree would not be set up.", "Run `learnboard init`.")


def _installed(project: Project, levels: list[Client]) -> tuple[_Levels, list[Finding]]:
    """The levels that have our hooks, each with its files, and those that cannot be read."""
    found, faults = [], []
    for client in levels:
        try:
            for root in client.hook_roots(project):
                if client.hooks_format(root, client.hooks_file).hooks():
                    found.append((client, ClientFiles(client.server_root(project), client, hooks_root=root)))
                    break
        except (LearnboardError, OSError) as error:
            faults.append(Finding(client.title, "problem", explain(error), client.run_init))
    return found, faults


def _examine_client(project: Project, found: _Levels, tried: _Trials) -> Iterator[Finding]:
    """Check a client's hooks at each level, and its server, which at either level serves both."""
    for client, files in found:
        yield _hooks(client, files.hooks.hooks())
    for client, files in [each for each in found if each[1].servers.server()] or found[:1]:
        yield _server(client, files.servers, tried)
    yield from dict.fromkeys(
        finding for client, files in found for finding in _switches(project, client, files)
    )


def _hooks(client: Client, hooks: list[tuple[str, str, str]]) -> Finding:
    subject = _subject(client, "hooks")
    ours = client.own_commands()
    if foreign := [command for _, _, command in hooks if command not in ours]:
        program = _PROGRAM.search(foreign[0][:2000])
        return _foreign(subject, client, program[1].strip() if program else "")
    installed = [(event, tools) for event, tools, _ in hooks]
    wrong = [event for event, tools in client.events.items() if installed.count((event, tools)) != 1]
    if wrong:
        detail = f"Missing, changed or doubled in {client.hooks_file}: {', '.join(wrong)}."
        return Finding(subject, "problem", detail, client.run_init)
    try:
        seconds = min(try_hook(client.name, command) for command in {command for _, _, command in hooks})
    except (TrialError, OSError) as error:
        return Finding(subject, "problem", explain(error), _REINSTALL)
    return Finding(
        subject, "ok", f"A first edit passed and its repeat was denied; {seconds * 1000:.0f} ms a call."
    )


def _server(client: Client, file: SettingsFile, tried: _Trials) -> Finding:
    subject = _subject(client, "MCP")
    command = file.server()
    if command is None:
        remedy = client_files.would_hide(file) or client.run_init
        return Finding(subject, "problem", f"The server is not in {client.servers_file}.", remedy)
    if command not in (commands.server_command(), commands.server_command(portable=True)):
        return _foreign(subject, client, command[0])
    if (key := tuple(command)) not in tried:
        try:
            tried[key] = Finding("", "ok", f"A fact was remembered and found; {try_server(command)} tools.")
        except (TrialError, OSError) as error:
            tried[key] = Finding("", "problem", explain(error), _REINSTALL)
    return tried[key]._replace(subject=subject)


def _foreign(subject: str, client: Client, program: str) -> Finding:
    if os.path.isabs(program) and not os.path.exists(program):
        return Finding(subject, "problem", f"The command calls {program}, which is gone.", client.run_init)
    detail = "The command was edited or comes from another installation, so it was not tried."
    return Finding(subject, "problem", detail, client.run_init)


def _switches(project: Project, client: Client, files: ClientFiles) -> Iterator[Finding]:
    if files.hooks.has_comments and not client.reads_comments:
        detail = f"{client.hooks_file} has comments, so the client skips the whole file."
        yield Finding(client.title, "problem", detail, "Remove the comments.")
    yield from client.switches(project, files)


def _subject(client: Client, part: str) -> str:
    return f"{client.title} {part}{' (user)' if client.is_user else ''}"


def unloaded_instructions(root: str, client: str) -> Iterator[Finding]:
    """The instruction files that a client will not load, or not to their end.

    One client's own file is missed by another only where that has nothing else to read.
    """
    profile, loaded = PROFILES[client], loaded_by(client, root)
    subject, settings = f"{profile.title} instructions", settings_text(client, root)
    known = {"", *"\n".join(loaded.values()).split("\n")}
    for name in (_SHARED,) if loaded else (_SHARED, *_FOR_ONE_CLIENT):
        path = os.path.realpath(os.path.join(root, name))
        is_copy = known.issuperset(read_start(path).split("\n"))
        if path in loaded or is_copy or name in settings or _CHOOSES_FILES in settings:
            continue
        own = os.path.relpath(next(iter(loaded)), root) if loaded else profile.instructions[0].split("|")[-1]
        if profile.follows_imports:
            remedy = f"Add the line `@{os.path.relpath(name, os.path.dirname(own) or '.')}` to {own}."
        else:
            remedy = f"Put what it should know in {own}."
        yield Finding(subject, "warning", f"It does not load {name}.", remedy)
        break
    for path in loaded:
        if 0 < limit_of(client, root) < os.path.getsize(path):
            yield Finding(subject, "warning", *past_the_limit(root, client, path))
