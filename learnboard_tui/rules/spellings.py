"""The usual spellings of one act, for git, rm and the package managers, and the calls that only look."""

from __future__ import annotations

_NODE_FLAGS = "-g --global, -D --save-dev --dev"
# By program, or by program and subcommand. Commas part the groups of flags that mean the same.
_SAME_FLAGS = {
    "git push": "-f --force, -d --delete, -u --set-upstream, -n --dry-run",
    "git commit": "-n --no-verify, -a --all, -m --message, -s --signoff",
    "git add": "-A --all, -f --force, -u --update, -p --patch, -n --dry-run",
    "git branch": "-d --delete, -f --force, -m --move",
    "git tag": "-d --delete, -f --force, -l --list",
    "git rebase": "-i --interactive",
    "git pull": "-r --rebase",
    "git stash": "-u --include-untracked, -a --all",
    **dict.fromkeys(("git clean", "git rm", "git mv"), "-f --force, -n --dry-run"),
    **dict.fromkeys(("git checkout", "git switch", "git worktree"), "-f --force"),
    "rm": "-r -R --recursive, -f --force",
    "pip": "-U --upgrade, -r --requirement, -e --editable",
    "npm": f"{_NODE_FLAGS}, -f --force",
    **dict.fromkeys(("pnpm", "yarn", "bun"), _NODE_FLAGS),
    **dict.fromkeys(("make", "rsync"), "-n --dry-run"),
}
_SAME_SUBCOMMANDS = {
    "npm": "install i add, uninstall remove rm un, update up upgrade, test t, run run-script",
    "pnpm": "install i, remove rm uninstall un, update up upgrade, test t",
    "bun": "install i, add a, remove rm",
    "cargo": "build b, check c, test t, run r, remove rm",
}
# `pnpm dev` is `pnpm run dev`, but these are the manager's own commands, whatever the scripts are called.
_NO_SCRIPTS = "install i add remove update upgrade publish pack link audit run"
_OWN_COMMANDS = {"pnpm": ("deploy", "setup"), "yarn": ("check",), "bun": ("test", "build")}
_NPM_SCRIPTS = ("test", "start", "stop", "restart")
NODE_MANAGERS = ("npm", *_OWN_COMMANDS)
# Elsewhere `-h` may name a host, `-v` may ask for more output, and `help` may be a file or a task.
_SHORT_HELP = (*NODE_MANAGERS, "git", "gh", "pip", "uv", "poetry", "cargo", "go", "terraform", "kubectl")
_SHORT_VERSION = (*NODE_MANAGERS, "git", "node", "npx", "docker", "terraform")
# These only read, or back out of what a rule may forbid.
_HARMLESS = (
    *("git stash list", "git stash show", "git worktree list", "git tag --list", "git branch --list"),
    *("git config --list", "git config -l", "git config --get", "git config --get-all", "git config get"),
    *("git config --get-regexp", "git config list", "git rebase --abort", "git merge --abort"),
    "goreleaser release --snapshot",
)
# With at most so many operands, and no flags but those below, these only print.
_LISTINGS = {"git tag": 0, "git branch": 0, "git remote": 0, "git config": 1}
_LISTING_FLAGS = "-C -a -r -v --all --sort --format --show-current --global --local --no-pager"
_NO_DRY_RUN = ("--dry-run=false", "--dry-run=none", "--dry-run=0")
# What follows the host or the image is another program's.
_RUN_ELSEWHERE = ("ssh", "docker run", "podman run")


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


def varying(program: str) -> list[str]:
    """The words that a command may mean without holding them. "" stands for any program."""
    words = ["run", "install"] if program in ("", *NODE_MANAGERS) else []
    for act, text in (*_SAME_FLAGS.items(), *_SAME_SUBCOMMANDS.items()):
        if program in ("", act.partition(" ")[0]):
            words += text.replace(",", "").split()
    return words


def flags_meant(program: str, flags: set[str], operands: list[str]) -> set[str]:
    """The flags in all their spellings, with those that other words imply. `operands[0]` is the act."""
    act, flags = " ".join([program, *operands[:1]]), set(flags)
    if act == "git push":
        signs = {refspec[:1] for refspec in operands[2:]}
        flags.update(flag for sign, flag in (("+", "-f"), (":", "-d")) if sign in signs)
    if act == "git branch" and "-D" in flags:
        flags.update(("-d", "-f"))
    for group in _groups(_SAME_FLAGS.get(act) or _SAME_FLAGS.get(program, "")):
        if not flags.isdisjoint(group):
            flags.update(group)
    if act == "git branch" and flags >= {"-d", "-f"}:
        flags.add("-D")
    return flags


def subcommands_meant(program: str, operands: list[str]) -> list[tuple[list[str], int]]:
    """Other words for the first operands, each with how many of them it stands for."""
    if not operands:
        return [(["install"], 0)] if program == "yarn" else []
    groups = _groups(_SAME_SUBCOMMANDS.get(program, ""))
    names = next((group for group in groups if operands[0] in group), operands[:1])
    found = [([name], 1) for name in names if name != operands[0]]
    if names[0] == "run" and operands[1:] and _needs_no_run(program, operands[1]):
        found.append(([], 1))
    elif _needs_no_run(program, names[0]):
        found.append((["run", names[0]], 1))
    return found


def _needs_no_run(program: str, script: str) -> bool:
    if program in _OWN_COMMANDS:
        return script not in (*_NO_SCRIPTS.split(), *_OWN_COMMANDS[program])
    return program == "npm" and script in _NPM_SCRIPTS


def branch_pushed_to(refspec: str) -> str:
    return refspec.removeprefix("+").rpartition(":")[2].removeprefix("refs/heads/")


def is_listing(program: str, flags: set[str], operands: list[str]) -> bool:
    """Whether it lacks the words that would make it change something, as a bare `git tag` does."""
    most = _LISTINGS.get(" ".join([program, *operands[:1]]))
    return most is not None and len(operands[1:]) <= most and flags <= set(_LISTING_FLAGS.split())


def only_looks(program: str, words: list[str], flags: set[str], operands: list[str]) -> bool:
    """Whether the call asks for help or a version, or is a dry run. `words` are all its arguments."""
    act = " ".join([program, *operands[:1]])
    if words in (["--version"], ["-V"]) or (words == ["-v"] and program in _SHORT_VERSION):
        return True
    if program in _RUN_ELSEWHERE or act in _RUN_ELSEWHERE:
        return len(words) <= 2 and "--help" in flags
    if program in _SHORT_HELP and (operands[:1] == ["help"] or ("-h" in flags and "-h" in words[-1:])):
        return True
    if "--help" in flags or "-help" in words[-1:]:
        return True
    if any(f"{act} {word}" in _HARMLESS for word in (*operands[1:2], *flags)):
        return True
    if act == "npm run":  # npm keeps the flags before `--`, and runs the script in earnest.
        words = words[words.index("--") :] if "--" in words else []
        flags = flags.intersection(words)
    is_turned_off = any(word.lower() in _NO_DRY_RUN for word in words)
    return not flags.isdisjoint(("--dry-run", "--dryrun")) and not is_turned_off
