"""Seeing through the programs that only start another: `timeout 60 uv run python -m pytest`."""

from __future__ import annotations

from functools import lru_cache

_CONTAINER_FLAGS = "-e --env -w --workdir -u --user -v --volume --name --env-file --network -f --file"
_UV_FLAGS = "--with --from -p --python --extra --group --package --project --directory --env-file"
# A wrapper's words: its flags that take a value, and how many arguments of its own follow them.
_WRAPPERS = {
    name: (valued, own)
    for names, valued, own in (
        ("time, exec, nohup, unbuffer, stdbuf, cross-env, xvfb-run, caffeinate, winpty, c8, nyc", "", 0),
        ("bunx, bun x, yarn exec, yarn dlx, corepack, poetry run, pipenv run, pipx run, rye run", "", 0),
        ("bundle exec, composer exec, asdf exec, devbox run, go tool, xcrun", "", 0),
        ("rtk, rtk test, rtk err, rtk proxy, rtk summary", "", 0),
        ("direnv exec, rustup run", "", 1),
        ("npx, npm exec, pnpx, pnpm exec, pnpm dlx", "-p --package", 0),
        ("conda run, mamba run, micromamba run", "-n --name -p --prefix", 0),
        ("timeout, gtimeout", "-s --signal -k --kill-after", 1),
        ("docker exec, podman exec, docker-compose exec, docker-compose run", _CONTAINER_FLAGS, 1),
        ("uv run, uvx, uv tool run", _UV_FLAGS, 0),
        ("env", "-u --unset -C --chdir", 0),
        ("wsl", "-d --distribution -u --user --cd", 0),
        ("nice", "-n", 0),
        ("sudo", "-u", 0),
        ("dotenv", "-e", 0),
        ("coverage run", "--source --rcfile --include --omit", 0),
    )
    for name in names.split(", ")
}
# These take words of their own, up to a mark.
_UP_TO_MARK = {
    **dict.fromkeys(("mise exec", "mise x", "doppler run", "op run", "infisical run", "dotenvx run"), "--"),
    **dict.fromkeys(("nix develop", "nix shell"), "-c --command"),
}
# These take flags of their own before the word that makes them a wrapper.
_PACKAGE_FLAGS = ("--filter", "-F", "--workspace", "-w", "-r", "--recursive")
_EARLY_FLAGS = {
    "pnpm": "--filter -F -C --dir",
    "npm": "-w --workspace",
    "yarn": "--cwd",
    "docker-compose": "-f --file -p --project-name --profile --env-file",
}
_CHDIR_FLAGS = ("--directory", "-C", "--chdir", "--dir", "--cwd", "--cd")
_TAKE_A_FOLDER = ("make", "go", "cargo", "npm", "pnpm", "yarn", "bun", "ninja", "poetry")
_GIT_VALUED = ("-C", "-c", "--git-dir", "--work-tree")
_INTERPRETERS = {
    **dict.fromkeys(("python", "pypy", "py"), "-W -X"),
    **dict.fromkeys(("ruby", "perl"), "-I -r"),
    **dict.fromkeys(("node", "tsx", "ts-node"), "-r --require --import --loader"),
    **dict.fromkeys(("sh", "bash", "zsh"), "-o"),
    "php": "-d",
}
_VERSIONED = (*_INTERPRETERS, "gcc", "g++", "clang", "clang++", "pytest")
_INLINE_FLAGS = ("-c", "-e", "-E", "--eval", "-", "-lc", "-ec", "-pi", "-pe", "-i", "-p")
# These run a task of that name, or else a program of that name.
_LAUNCHERS = ("pnpm", "yarn", "bun", "pdm", "hatch", "pixi")


@lru_cache(1024)
def program_name(word: str) -> str:
    """`python` for `.venv/bin/python3.12`, `gradlew` for `.\\gradlew.bat`."""
    name = word.replace("\\", "/").rpartition("/")[2]
    name = name.partition("@")[0] or name
    name = name[:-4].lower() if name[-4:].lower() in (".exe", ".cmd", ".bat") else name.removesuffix(".phar")
    unversioned = name.rstrip("0123456789.").rstrip("-")
    return unversioned if unversioned in _VERSIONED else name


def unwrap(words: list[str]) -> tuple[list[str], str]:
    """The command that is really run, and the directory that a wrapper moves it to."""
    directory = ""
    while words:
        name, is_assignment, _ = words[0].partition("=")
        if is_assignment and name.isidentifier():
            words = words[1:]
            continue
        head = [program_name(words[0]), *words[1:3]]
        marks = _UP_TO_MARK.get(" ".join(head[:2]), "").split()
        if mark := next((at for at, word in enumerate(words) if word in marks), 0):
            words = words[mark + 1 :]
            continue
        if head[:2] == ["docker", "compose"] and not {"exec", "run"}.isdisjoint(words):
            words = ["docker-compose", *words[2:]]
            head = words[:3]
        if head[0] in _EARLY_FLAGS:
            early, rest = _leading_flags(words[1:], _EARLY_FLAGS[head[0]])
            if early and rest and f"{head[0]} {rest[0]}" in _WRAPPERS:
                directory = next((early[flag] for flag in _CHDIR_FLAGS if flag in early), directory)
                words = [head[0], *rest]
                head = words[:3]
        size = next((size for size in (3, 2, 1) if " ".join(head[:size]) in _WRAPPERS), 0)
        if not size:
            break
        valued, own = _WRAPPERS[" ".join(head[:size])]
        flags, words = _leading_flags(words[size:], valued)
        directory = next((flags[flag] for flag in _CHDIR_FLAGS if flag in flags), directory)
        words = words[own:]
    return words, directory


def launched(words: list[str]) -> list[str]:
    """What `python -m`, `ruby -Ilib` or `yarn` is asked to start: a module, file or program."""
    program = program_name(words[0])
    if program in _LAUNCHERS:
        rest = words[3:] if words[1:2] == ["workspace"] else _leading_flags(words[1:], "--filter -F")[1]
        return rest[1:] if rest[:1] in (["run"], ["exec"]) else rest
    if program not in _INTERPRETERS or runs_inline_code(words):
        return []
    return unwrap(_leading_flags(words[1:], _INTERPRETERS[program])[1])[0]


def split_git(words: list[str]) -> tuple[list[str], list[str]]:
    """The folders after git's `-C`, each from the one before, and the words from its subcommand on."""
    folders, rest = [], words[1:]
    while rest and rest[0].startswith("-"):
        if rest[0] == "-C":
            folders += rest[1:2]
        rest = rest[2:] if rest[0] in _GIT_VALUED else rest[1:]
    return folders, rest


def folders_named(words: list[str]) -> list[str]:
    """Those that a program's own flag sends it to, as in `make -C api`, each from the one before."""
    program = program_name(words[0]) if words else ""
    if program == "git":
        return split_git(words)[0]
    if program in _TAKE_A_FOLDER:
        for position, word in enumerate(words):
            flag, is_joined, value = word.partition("=")
            if flag in (*_CHDIR_FLAGS, "--prefix"):
                return [value] if is_joined else words[position + 1 : position + 2]
    return []


def packages_chosen(words: list[str]) -> list[str]:
    """The workspace packages that `pnpm --filter NAME` or the like picks for the command after it."""
    start = next((at for at, word in enumerate(words) if word in ("pnpm", "npm", "yarn", "bun")), len(words))
    rest = words[start + 1 :]
    if rest[:1] == ["workspace"]:
        return rest[1:2]
    flags = _leading_flags(rest, _EARLY_FLAGS.get(words[start], "--filter -F"))[0] if rest else {}
    return [
        value or "*" for flag, value in flags.items() if flag in _PACKAGE_FLAGS and (value or flag != "-w")
    ]


def runs_inline_code(words: list[str]) -> bool:
    """Whether an interpreter gets its program from the command line or from standard input."""
    valued = _INTERPRETERS.get(program_name(words[0]))
    if valued is None:
        return False
    flags, rest = _leading_flags(words[1:], valued)
    if flags.keys() & {"--version", "-V", "-v", "--test"} and not rest:
        return False
    return not rest or any(flag.partition(".")[0] in _INLINE_FLAGS for flag in flags)


def inner_command_line(words: list[str]) -> str:
    """The text of `bash -c TEXT`, `cmd /c TEXT` or `pwsh -Command TEXT`; "" for any other command."""
    program = program_name(words[0]).lower()
    if program in ("cmd", "pwsh", "powershell"):
        from learnboard_tui.shell.windows_shells import cmd_line, powershell_line

        return cmd_line(words[1:]) if program == "cmd" else powershell_line(program, words[1:])
    if program not in ("sh", "bash", "zsh"):
        return ""
    flags, rest = _leading_flags(words[1:], "-o")
    return rest[0] if rest and any(flag.endswith("c") and flag[1] != "-" for flag in flags) else ""


def _leading_flags(words: list[str], valued: str) -> tuple[dict[str, str], list[str]]:
    flags = {}
    position = 0
    while position < len(words) and words[position].startswith("-"):
        flag, has_value, value = words[position].partition("=")
        position += 1
        if not has_value and flag in valued.split() and position < len(words):
            value = words[position]
            position += 1
        flags[flag] = value
    return flags, words[position:]
