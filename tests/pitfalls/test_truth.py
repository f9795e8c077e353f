"""A pitfall is told only while it is true, and briefed only while it is likely to be met."""

import os
import sqlite3
import subprocess
import time

import pytest

from learnboard_tui.pitfalls.learner import Learner
from learnboard_tui.sessions.steps import COMMAND, READ, Step
from tests.ledger.agent import PASSED, failed

OLD = "not this session's doing"
ROUTE = "cat app/[slug]/page.tsx"
NO_MATCH = "(eval):1: no matches found: app/[slug]/page.tsx"
BROKEN = "FAILED tests/test_tax.py::test_rate - assert 7 == 8\n1 failed in 0.2s"


def git(*words):
    subprocess.run(["git", *map(str, words)], check=True, capture_output=True)


@pytest.fixture
def twice(session):
    def run(command, error, then=""):
        for name in ("one", "two"):
            session(name).ran(command, error, 1)
            if then:
                session(name).ran(then, "fine")

    return run


@pytest.mark.parametrize(
    ("refused", "error", "then", "form"),
    [
        ("make ship-test", "make: *** No rule to make target 'ship-test'.  Stop.", "make ship-live", ""),
        ("make ship-test", "make: *** No rule to make target 'ship-test'.  Stop.", "make ship", ""),
        ("npm run lint", 'npm error Missing script: "lint"', "npm run lint:fix", ""),
        ("npm run lint", 'npm error Missing script: "lint"', "npm uninstall lint", ""),
        ("npm run lint:js", 'npm error Missing script: "lint:js"', "cd web && npm run lint", ""),
        ("npm run tsc", 'npm error Missing script: "tsc"', "npx tsc --noEmit", "npx tsc"),
        (
            "npm run typecheck",
            'npm error Missing script: "typecheck"',
            "npm run type-check",
            "npm run type-check",
        ),
        ("npm run cp:a-b", 'npm error Missing script: "cp:a-b"', "npm run cp:b-a", ""),
        ("python a.py", "bash: 줄 1: python: 명령어를 찾을 수 없음", "python3 a.py", "python3"),
        (
            "docker-compose up",
            "bash: docker-compose: command not found",
            "docker compose up",
            "docker compose",
        ),
        ("isort a.py", "bash: isort: command not found", "node a.py", ""),
        ("isort a.py", "bash: isort: command not found", "python3 -m isort a.py", "python3 -m isort"),
        ("isort a.py", "bash: isort: command not found", ". env/bin/activate; python -m isort a.py", ""),
        ("pip install a", "error: externally-managed-environment", "uv pip install a", "uv pip install"),
        ("git swap topic", "git: 'swap' is not a git command.", "git rm topic", ""),
        ("git push --gently", "error: unknown option `gently'", "git push --force", ""),
        ("git push --gently", "error: unknown option `gently'", "git push", ""),
        ("git branch --tidy old", "error: unknown option `tidy'", "git branch -D old", ""),
        ("yarn test:e2e", 'error Command "test:e2e" not found.', "yarn test", ""),
        (
            "gh pr view --show files",
            "unknown flag: --show",
            "gh pr view --json files",
            "gh pr view --json files",
        ),
        (
            "gh pr view 4 --paths",
            "unknown flag: --paths",
            "gh pr view 4 --json files",
            "gh pr view --json files",
        ),
        ("gh pr view 4 --paths", "unknown flag: --paths", "gh pr view 5 --json title", ""),
        ("rg a --type tsx", "rg: unrecognized file type: tsx", "rg a --type ts", "rg --type ts"),
        ("shop up --dryrun", "unknown flag: --dryrun", "shop up --dry-run", "shop up --dry-run"),
    ],
)
def test_a_remedy_is_the_same_act_and_whole(twice, pitfalls, refused, error, then, form):
    twice(refused, error, then)
    assert [each.worked for each in pitfalls.all()] == [form]


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("docker run --rm shop sh -c 'jq . a'; jq . b", "sh: 1: jq: not found"),
        ("sudo docker exec api bash -c 'cd /app && jq . a'", "bash: line 1: jq: command not found"),
        ("timeout 9 docker compose exec api jq . a", "sh: 1: jq: not found"),
        ("docker exec api grep -P a b", "grep: invalid option -- P"),
        ("kubectl exec api -- grep -P a b", "grep: invalid option -- P"),
        ("multipass exec box -- grep -P a b", "grep: invalid option -- P"),
        ("ssh box 'jq . a' | jq .", "bash: jq: command not found"),
        ("docker exec api sh -c 'cat app.cfg'", "cat: app.cfg: No such file or directory"),
        ("docker exec api sh -c 'npm run seed'", 'npm error Missing script: "seed"'),
        ("wget -q localhost:80; docker compose up --build", "/bin/sh: 1: wget: not found"),
    ],
)
def test_another_machines_error_teaches_nothing(twice, pitfalls, command, error):
    twice(command, error)
    assert pitfalls.all(everything=True) == []


def test_the_hosts_pitfall_is_neither_told_nor_retired_in_a_container(twice, session):
    twice("jq . a", "bash: jq: command not found")
    twice("podman run shop", "bash: podman: command not found")
    agent, inside = session("three"), "docker exec api sh -c 'jq . a'"
    assert not agent.before(inside)
    agent.ran(inside, "{}")
    assert agent.before("jq . a") and agent.before("podman ps")


@pytest.mark.parametrize(
    ("command", "file", "without", "defined"),
    [
        ("yarn seed", "package.json", '{"scripts": {"a": "db seed"}}', '\ufeff{"scripts": {"seed": "db"}}'),
        ("cd web && pnpm seed", "web/package.json", "{", '{"scripts": {"seed": "db"}}'),
        ("npm -w ui run seed", "a/package.json", "[]", '{"name": "@shop/ui", "scripts": {"seed": "db"}}'),
        ("pnpm -r seed", "a/package.json", '{"seed": {}}', '{"scripts": {"a": "${B}", "seed": "db"}}'),
        ("cd a/b && npm run seed", "a/package.json", "{}", '{"scripts": {"seed": "db"}}'),
        ("uv run seed", "pyproject.toml", 'dev = ["seeder"]', 'dev = ["seed>=2"]'),
        ("make -f ci.mk seed", "ci.mk", "%.o: %.c\n", "se%:\n\tdb\n"),
        ("make seed", "Makefile", "all: seed.sql\n\tdb seed\n", "all seed: a.sql\r\n\tdb\r\n"),
        ("just seed", "justfile", "all:\n  db seed\n", "seed rows:\n  db\n"),
        ("mise run seed", "mise.toml", '[tasks.a]\nrun = "db seed"\n', '[tasks.seed]\nrun = "db"\n'),
    ],
)
def test_a_script_that_was_added_is_no_longer_missing(
    twice, session, pitfalls, command, file, without, defined
):
    twice(command, 'error Missing script: "seed"')
    agent = session("three")
    agent.outside(file, without)
    assert agent.before(command) and pitfalls.briefing_lines()
    agent.outside(file, defined)
    assert not agent.before(command) and not pitfalls.briefing_lines()


def test_a_script_that_the_root_lacks_says_nothing_of_a_workspace(twice, session):
    twice("npm run seed --workspace=api", 'npm error Missing script: "seed"')
    assert not session("three").before("npm run seed")
    twice("npm run seed", 'npm error Missing script: "seed"')
    session("three").outside("api/package.json", '{"scripts": {"seed": "db"}}')
    assert session("three").before("npm run seed") and not session("three").before("npm run seed -w api")


@pytest.mark.parametrize("change", ["file deleted", "commit"])
def test_a_failure_is_listed_only_for_the_code_that_had_it(twice, session, pitfalls, root, change):
    session("one").outside("tests/test_tax.py", "")
    twice("pytest", BROKEN)
    assert [each.subject for each in pitfalls.all()] == ["test_rate"]
    if change == "commit":
        git("commit", "--allow-empty", "-m", "Mend the rate")
    else:
        (root / "tests/test_tax.py").unlink()
    assert pitfalls.all() == []


@pytest.mark.parametrize(
    ("move", "is_old"),
    [("status", True), ("checkout -b other", False), ("commit --allow-empty -m mended", False)],
)
def test_a_break_is_old_only_if_this_code_had_it(session, move, is_old):
    git("commit", "--allow-empty", "-m", "first")
    session("one").ran("pytest", failed(), 1)
    time.sleep(0.02)  # A file's time is coarser than the clock.
    git(*move.split())
    agent = session("two")
    agent.edit("app.py", "1", "2")
    assert (OLD in agent.ran("pytest", failed(), 1)) == is_old


def test_a_failure_in_another_worktree_is_not_this_ones(session, root):
    git("commit", "--allow-empty", "-m", "first")
    git("worktree", "add", root.parent / "topic")
    given = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": f"Exit code 1\n{BROKEN}"}
    elsewhere = {**given, "cwd": str(root.parent / "topic")}
    session("one").fire("PostToolUseFailure", **elsewhere)
    assert OLD in session("two").fire("PostToolUseFailure", **elsewhere).told
    agent = session("three")
    agent.edit("app.py", "1", "2")
    assert OLD not in agent.ran("pytest", BROKEN, 1)


def test_what_was_dated_in_the_future_retires_and_comes_back(project, session):
    def ahead(number, output, code):
        step = Step(COMMAND, time.time() + 86400 + number, text="fd a", output=output, exit_code=code)
        Learner(project, "ahead").take(step)

    agent, missing = session("now"), "bash: fd: command not found"
    agent.ran("ls")
    ahead(1, missing, 127)
    ahead(2, missing, 127)
    assert agent.before("fd a")
    agent.ran("fd a", "a.py")
    assert not agent.before("fd a")
    agent.ran("fd a", missing, 127)
    ahead(3, "a.py", 0)
    for _ in range(2):
        session("later").ran("fd a", missing, 127)
    assert agent.before("fd a")


@pytest.mark.parametrize(
    "command",
    [
        "cat 'app/[slug]/page.tsx'",
        r"cat app/\[slug\]/page.tsx",
        f"bash -c '{ROUTE}'",
        f"docker exec web zsh -c '{ROUTE}'",
        f"noglob {ROUTE}",
        f"unsetopt nomatch; {ROUTE}",
        f"set -o noglob; {ROUTE}",
        "cat logs/[0-9].txt",
        "echo a > 'app/[slug]/page.tsx'",
        "echo $(cat 'app/[slug]/page.tsx') ${name/[ab]/c}",
        "if (( rows[1] > 2 )); then echo many; fi",
        "wc -l [ab]pp.py",
        "A=1 B=app/[slug] env",
        'git commit -m "$(cat <<\'EOF\'\nMove "app/[slug]/page.tsx"\nEOF\n)"',
    ],
)
def test_brackets_that_zsh_lets_through_get_no_note_and_prove_nothing(twice, session, command):
    twice(ROUTE, NO_MATCH)
    agent = session("three")
    assert not agent.before(command)
    agent.ran(command, "fine")
    assert "Quote it" in agent.before("git add app/[id]/a.ts")


def test_a_fact_about_the_shell_holds_until_the_shell_changes(twice, session):
    twice(ROUTE, NO_MATCH)
    session("two").ran(ROUTE, "export {}")
    session("three").ran(f"{{ {ROUTE}; }} 2>/dev/null; echo end", "end")
    assert session("four").before(ROUTE)
    session("in bash").ran(ROUTE, "export {}")
    assert not session("in bash").before(ROUTE) and session("four").before(ROUTE)
    session("also in bash").ran(ROUTE, "export {}")
    assert not session("four").before(ROUTE)
    session("in zsh").ran(ROUTE, NO_MATCH, 1)
    assert session("in zsh").before(ROUTE)


def test_parentheses_in_a_path_are_told_from_a_subshell(twice, session):
    twice("git add app/(shop)/[id]/a.ts", "(eval):1: no matches found: app/(shop)/[id]/a.ts")
    agent = session("three")
    assert "parentheses" in agent.before("cat src/(admin)/page.tsx | head")
    assert not agent.before("ls src/ && (cat 'src/(admin)/page.tsx')")


@pytest.mark.parametrize("command", ["npx eslint .", "npm run lint"])
def test_an_eslint_rule_is_a_habit(session, pitfalls, root, command):
    for name in ("cart", "tax", "stock"):
        report = f"\n{root}/{name}.ts\n  2:5  error  Use const  prefer-const\n"
        session(name).ran(command, f"{report}\n✖ 1 problem (1 error, 0 warnings)\n", 1)
        session(name).ran(command)
    assert pitfalls.briefing_lines()[0] == 'Lint rule `prefer-const` is often broken here, as in "Use const".'


LINTS = {
    "eslint": (
        "npx eslint .",
        "\nweb/{}.ts\n  2:5  error  Use const  prefer-const\n\n✖ 1 problem (1 error)\n",
    ),
    "ruff": ("ruff check .", "{}.py:3:1: B904 Raise with `from`\nFound 1 error.\n"),
    "go": ("golangci-lint run", "{}.go:3:1: G304: Potential file inclusion (gosec)\n1 issues:\n"),
}


@pytest.mark.parametrize(
    ("linter", "file", "on", "off"),
    [
        ("eslint", ".eslintrc.json", '{"x/prefer-const": 0}', '{"rules": {"prefer-const": ["off"]}}'),
        ("eslint", "web/eslint.config.mjs", "// 'prefer-const': 'off'", "{ 'prefer-const': 'off' }"),
        ("eslint", ".eslintrc.yml", "prefer-const: error\nb:\n  prefer-const: off", "prefer-const: 0"),
        ("ruff", "ruff.toml", 'ignore = ["BLE", "B905"]', 'ignore = [\r\n  "E5",  # [x]\r\n  "B904",\r\n]'),
        ("ruff", "pyproject.toml", 'select = ["E"]\nextend-select = ["B9"]', 'lint.select = ["E", "BLE"]'),
        ("ruff", ".flake8", "per-file-ignores =\n  a.py: B904", "extend-ignore =\n  E1,\n  B904"),
        ("go", ".golangci.yml", "linters:\n  enable:\n  - gosec", "linters:\n  enable:\n  - dupl\ngosec: {}"),
        ("go", ".golangci.yml", "linters:\n  default: all", "linters:\n  default: all\n  disable: [gosec]"),
        ("go", ".golangci.yml", "enable: [gosec]", "enable: [gosec]\ngosec:\n  excludes:\n    - G304"),
    ],
)
def test_a_habit_ends_when_its_rule_is_switched_off(session, pitfalls, linter, file, on, off):
    command, output = LINTS[linter]
    for name in ("cart", "tax", "stock"):
        session(name).ran(command, output.format(name), 1)
    session("four").outside(file, on)
    assert len(pitfalls.briefing_lines()) == 1
    session("four").outside(file, off)
    assert pitfalls.briefing_lines() == []


def test_a_habit_is_one_rule_in_its_usual_words_and_is_frequent(project, session, pitfalls):
    for name, other in (("cart", "G101"), ("tax", "G204"), ("stock", "G306")):
        output = f"{name}.go:1:1: unused-parameter: parameter '{name}' is not used (revive)\n"
        session(name).ran("golangci-lint run", f"{output}{name}.go:2:1: {other}: Unsafe (gosec)\n", 1)
        assert bool(pitfalls.briefing_lines()) == (name == "stock")
    habit = 'Lint rule `revive unused-parameter` is often broken here, as in "parameter … is not used".'
    assert pitfalls.briefing_lines() == [habit]
    for number in range(80):
        Learner(project, f"new-{number}").take(Step(READ, time.time()))
    session("last").ran("golangci-lint run", output.replace("stock", "last"), 1)
    assert pitfalls.briefing_lines() == []


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("npx tsc --noEmit", "typecheck"),
        ("pnpm check-types", "typecheck"),
        ("yarn lint", "lint"),
        ("yarn lint:fix", ""),
        ("ruff check --fix .", ""),
        ("npm run build", "build"),
        ("npm run build:css", ""),
        ("go vet ./...", ""),
        ("go build ./...", ""),
    ],
)
def test_a_briefed_check_is_whole_rightly_named_and_not_obvious(session, pitfalls, command, told):
    for name in ("one", "two"):
        session(name).ran(command)
    assert pitfalls.briefing_lines() == ([f"Commands that work here: {told} `{command}`."] if told else [])


@pytest.mark.parametrize(
    ("command", "output", "is_advice"),
    [
        ("npm run check", "> shop@1 check\n> tsc --noEmit\n", False),
        ("npm test", "> shop@1 test\n> eslint .\n", False),
        ("make check", "ruff check .\nAll checks passed!\n", False),
        ("make check", PASSED, True),
        ("mise run test", "ok  \tshop/cart\t0.2s\n", True),
        ("pytest tests", PASSED, True),
        ("cargo test --no-run", "    Finished `test` profile target(s) in 1.2s\n", False),
        ("cargo test", "test result: ok. 2 passed; 0 failed; 0 ignored\n", True),
        ("cargo test cart", "test result: ok. 2 passed; 0 failed; 0 ignored\n", False),
        ("cargo test -p cart", "test result: ok. 2 passed; 0 failed; 0 ignored\n", False),
        ("export STAGE=ci && pytest", PASSED, False),
        ("pytest --cov shop tests", PASSED, True),
        ("pytest tests/test_tax.py", PASSED, False),
        ("go test ./cart", "ok  \tshop/cart\t0.2s\n", False),
        ("docker exec api sh -c pytest", PASSED, False),
    ],
)
def test_the_test_command_was_seen_to_run_all_the_tests(session, pitfalls, command, output, is_advice):
    for name in ("one", "two"):
        session(name).ran(command, output)
    told = [each.command for each in pitfalls.working_commands() if each.kind == "test"]
    assert told == ([command] if is_advice else [])


def test_a_command_that_the_client_loads_by_itself_is_not_briefed(session):
    for name in ("one", "two"):
        session(name).ran("uv run pytest", PASSED)
        session(name).ran("uv run ruff check")
    session("two").outside("CLAUDE.md", "Test with `uv run pytest`.\n")
    told = session("three").fire("SessionStart", source="startup").told
    assert "Commands that work here: lint `uv run ruff check`." in told


def test_an_error_outside_any_test_goes_by_its_file_and_learn_names_only_the_latest(session, pitfalls):
    output = (
        "a.test.ts:\n\n# Unhandled error between tests\n---\nerror: Cannot find package 'b'\n---\n\n 1 fail\n"
    )
    session("one").outside("a.test.ts", "")
    for name in ("one", "two"):
        session(name).ran("bun test", output, 1)
    assert [(each.subject, each.is_current) for each in pitfalls.all()] == [("a.test.ts", True)]
    session("three").edit("app.py", "1", "2")
    assert [each.is_current for each in pitfalls.all()] == [False]


def test_a_command_whose_script_is_gone_no_longer_works(session, pitfalls):
    agent = session("one")
    agent.outside("package.json", '{"scripts": {"test:unit": "vitest"}}')
    agent.ran("npm run test:unit", "      Tests  4 passed (4)\n")
    assert pitfalls.working_commands()
    agent.outside("package.json", '{"scripts": {"test": "vitest"}}')
    assert not pitfalls.working_commands()


def test_a_command_whose_folder_is_gone_no_longer_works(session, pitfalls, root):
    (root / "tests/unit").mkdir(parents=True)
    session("one").ran("pytest tests/unit/", PASSED)
    assert pitfalls.working_commands()
    (root / "tests/unit").rmdir()
    assert not pitfalls.working_commands()


def test_a_guess_is_briefed_only_while_new_sessions_make_it(project, session, pitfalls):
    for name in ("one", "one", "two"):
        assert pitfalls.briefing_lines() == []
        session(name).missed("docs/plan.md")
        session(name).ran("git log --brief", "fatal: unrecognized argument: --brief", 128)
    assert len(pitfalls.briefing_lines()) == 2
    for number in range(20):
        Learner(project, f"new-{number}").take(Step(READ, time.time()))
    assert pitfalls.briefing_lines() == [] and session("last").before("git log --brief")


@pytest.mark.parametrize(
    ("command", "error", "file"),
    [
        ("make seed", "make: *** No rule to make target 'seed'.  Stop.", "tasks/db.mk"),
        ("python3 tasks/db.py --fast", "db.py: error: unrecognized arguments: --fast", "tasks/db.py"),
        ("cargo seed", "error: no such command: `seed`", ".cargo/config.toml"),
        ("python3 -m seeder", "/usr/bin/python3: No module named seeder", "seeder/__main__.py"),
    ],
)
def test_an_included_target_and_a_new_module_are_no_longer_missing(twice, session, command, error, file):
    agent = session("three")
    agent.outside("Makefile", "include tasks/*.mk\n")
    twice(command, error)
    assert agent.before(command)
    time.sleep(0.02)  # A file's time is coarser than the clock.
    agent.outside(file, "seed:\n\tdb\n")
    assert not agent.before(command)


@pytest.mark.parametrize(
    "command",
    [
        "cat > app/[id]/a.ts <<'EOF'\nexport {}\nEOF",
        'echo "$(wc -l app/[id]/a.ts)"',
        "cat $PWD/app/[id]/a.ts",
    ],
)
def test_brackets_are_seen_in_a_redirect_and_a_substitution(twice, session, command):
    twice(ROUTE, NO_MATCH)
    assert "Quote it" in session("three").before(command)


@pytest.mark.parametrize(
    ("command", "error", "file", "text", "is_told"),
    [
        (
            "pytest --cov",
            "pytest: error: unrecognized arguments: --cov",
            "requirements.txt",
            "pytest_cov",
            False,
        ),
        (
            "pytest -n 2",
            "pytest: error: unrecognized arguments: -n",
            "api/requirements-ci.txt",
            "pytest",
            False,
        ),
        ("pytest --cov", "pytest: error: unrecognized arguments: --cov", "requirements.txt", "flask", True),
        (
            "python -m nox",
            "python: No module named nox",
            "pyproject.toml",
            "project.dependencies=['nox']",
            False,
        ),
        (
            "npx vite --x1",
            "error: unknown option --x1",
            "package.json",
            '{"dependencies": {"vite": "7"}}',
            False,
        ),
        ("vite", "bash: vite: command not found", "package.json", '{"dependencies": {"vite": "7"}}', True),
        (
            "diff --x1 a b",
            "diff: unrecognized option --x1",
            "package.json",
            '{"dependencies": {"diff": "7"}}',
            True,
        ),
        ("gh pr --x1", "unknown flag: --x1", "package.json", '{"dependencies": {"gh-pages": "6"}}', True),
        ("gh pr --x1", "unknown flag: --x1", "package.json", "{not JSON", True),
        ("npm run c8", "Missing script: c8", "package.json", '{"dependencies": {"c8": "9"}}', True),
        ("npm run gen -- --x1", "unknown option --x1", "package.json", '{"scripts": {"gen": "a"}}', False),
        ("pytest --x1", "unrecognized arguments: --x1", "tests/conftest.py", "add('--x1')", False),
        ("pytest --x1", "unrecognized arguments: --x1", "tests/conftest.py", "import os", True),
        ("python -m shop.up", "python: No module named shop.up", "src/shop/up.py", "", False),
        ("python manage.py up", "Unknown command: 'up'", "shop/commands/up.py", "", False),
        ("moon seed", 'Task "seed" not found', "moon.yml", "tasks:\n  seed: {}\n", False),
        ("moon seed", 'Task "seed" not found', "tasks/seed.ex", "", False),
        ("moon seed", 'Task "seed" not found', "moon.yml", "tasks:\n  lint: {}\n", True),
        (
            "just up",
            "error: Justfile does not contain recipe `up`",
            "justfile",
            "up env='dev':\n  true\n",
            False,
        ),
    ],
)
def test_a_changed_manifest_ends_only_what_it_could_mend(
    twice, session, root, command, error, file, text, is_told
):
    twice(command, error)
    agent = session("three")
    assert agent.before(command)
    agent.outside(file, text)
    os.utime(root / file, (time.time() + 1,) * 2)
    assert bool(agent.before(command)) == is_told


def test_a_plugin_that_no_manifest_names_ends_a_refusal(twice, session, root):
    agent, packages = session("three"), ".venv/lib/python3.12/site-packages"
    agent.outside(".venv/bin/pytest", "")
    agent.outside(f"{packages}/pytest/__init__.py", "")
    os.utime(root / packages, (0, 0))
    twice("pytest --cov", "pytest: error: unrecognized arguments: --cov")
    assert agent.before("pytest --cov")
    agent.outside(f"{packages}/pytest_cov/__init__.py", "")
    os.utime(root / packages, (time.time() + 1,) * 2)
    assert not agent.before("pytest --cov")


def test_a_program_that_was_installed_is_no_longer_missing(twice, session, pitfalls, tmp_path, monkeypatch):
    twice("zork a", "bash: zork: command not found", "npx zork a")
    twice("quux a", "bash: quux: command not found")
    for command in ("npm install zork", "docker exec web apt install zork", "brew install quux"):
        session("three").ran(command, "done")
    assert [each.subject for each in pitfalls.all()] == ["zork"]
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    (tmp_path / ("zork.exe" if os.name == "nt" else "zork")).touch(0o755)
    assert not pitfalls.all()


def test_a_remedy_whose_script_is_gone_is_not_offered(twice, session, pitfalls):
    twice("npm run typecheck", 'npm error Missing script: "typecheck"', "npm run type-check")
    session("three").outside("package.json", '{"scripts": {}}')
    assert [each.worked for each in pitfalls.all()] == [""]


def test_checks_that_the_first_format_misnamed_are_named_again(session, pitfalls):
    session("one").ran("true")
    old = [("test", "make check"), ("build", "npx tsc --noEmit"), ("lint", "yarn lint:fix")]
    old.append(("test", "npm test"))
    connection = sqlite3.connect(pitfalls.watched_files[0], isolation_level=None)
    for name in ("one", "two"):
        connection.executemany(
            "INSERT INTO passes VALUES (?, ?, ?, ?)", [(*row, name, time.time()) for row in old]
        )
    connection.execute("PRAGMA user_version = 1")
    connection.close()
    assert pitfalls.briefing_lines() == ["Commands that work here: typecheck `npx tsc --noEmit`."]
    session("three").ran("make check", PASSED)
    assert pitfalls.working_commands()[0][:3] == ("test", "make check", 3)


def test_a_failure_of_changes_that_were_thrown_away_is_not_old(session):
    first = session("one")
    git("add", "app.py")
    first.outside("app.py", "rate = 7\n")
    first.ran("pytest", BROKEN, 1)
    second = session("two")
    time.sleep(0.02)
    git("restore", "app.py")
    second.ran("touch app.py")
    assert OLD not in second.ran("pytest", BROKEN, 1)


@pytest.fixture
def committed(session, root):
    def commit(file, text):
        session("one").outside(file, text)
        git("add", "-A")
        git("commit", "-m", "Add it")

        def change(text):
            if text is None:
                (root / file).unlink()
            else:
                session("one").outside(file, text)
            os.utime(root / file if text else (root / file).parent, (time.time() + 1,) * 2)

        return change

    return commit


@pytest.mark.parametrize(
    ("command", "file", "then", "now", "is_told"),
    [
        ("make test", "Makefile", "test:\n\tpytest\n", None, False),
        ("make test", "Makefile", "test:\n\tpytest\n", "test:\n\truff check\n", False),
        ("make test", "Makefile", "test:\n\tpytest -q\n", "test: deps\n\tpytest -x\n", True),
        ("poetry run pytest", "poetry.lock", "", None, False),
        ("pytest -c unit.ini", "unit.ini", "", None, False),
        ("pytest", "notes.txt", "", None, True),
        ("cd web && npm test", "web/package.json", '{"scripts": {"test": "jest"}}', None, False),
        ("npm test", "package.json", '{"scripts": {"test": "jest"}}', '{"scripts": {"test": "tsc"}}', False),
        ("npm t", "package.json", '{"scripts": {"a": "npm run b"}}', "{}", True),
        ("uv run pytest", "pyproject.toml", 'dev = ["pytest"]', 'dev = ["ward"]', False),
        ("uv run pytest", "pyproject.toml", 'dev = ["pytest", "ward"]', 'dev = ["pytest>=9"]', True),
        ("uv run --extra=gpu pytest", "pyproject.toml", "gpu = []", "cuda = []", False),
        ("pixi run -e full pytest", "pixi.toml", "full = []", "extras = []", False),
        ("docker compose exec web pytest", "compose.yml", "  web: {}\n", "  api: {}\n", False),
    ],
)
def test_a_command_is_vouched_for_while_what_it_stood_on_is_there(
    committed, session, pitfalls, command, file, then, now, is_told
):
    change = committed(file, then)
    session("one").ran(command, PASSED)
    assert pitfalls.working_commands()
    change(now)
    assert bool(pitfalls.working_commands()) == is_told


@pytest.mark.parametrize(("file", "form"), [("poetry.lock", "poetry run zork"), ("zorkw", "./zorkw")])
def test_a_remedy_goes_with_its_files(committed, twice, pitfalls, file, form):
    change = committed(file, "")
    twice("zork a", "bash: zork: command not found", f"{form} a")
    assert [each.worked for each in pitfalls.all()] == [form]
    change(None)
    assert [each.worked for each in pitfalls.all()] == [""]


def test_a_habit_goes_with_its_linters_settings(committed, session, pitfalls):
    change = committed("web/eslint.config.js", "")
    command, output = LINTS["eslint"]
    for name in ("cart", "tax", "stock"):
        session(name).ran(command, output.format(name), 1)
    assert pitfalls.briefing_lines()
    change(None)
    assert not pitfalls.briefing_lines()


def test_a_missing_script_goes_with_its_folder(committed, twice, pitfalls, root):
    change = committed("web/package.json", "{}")
    twice("cd web && pnpm -r seed", 'ERR_PNPM_NO_SCRIPT  None of the selected packages has a "seed" script')
    assert pitfalls.all()
    change(None)
    (root / "web").rmdir()
    assert not pitfalls.all()


def test_an_alias_supplies_a_missing_recipe(committed, twice, pitfalls):
    change = committed("justfile", "format:\n  ruff format\n")
    twice("just fmt", "error: Justfile does not contain recipe `fmt`")
    assert pitfalls.all()
    change("alias fmt := format\nformat:\n  ruff format\n")
    assert not pitfalls.all()


def test_a_plugin_on_the_path_supplies_a_missing_command(twice, pitfalls, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    twice("cargo zork-all", "error: no such command: `zork-all`")
    assert pitfalls.all()
    time.sleep(0.02)  # A file's clock is coarser than the hook's.
    (tmp_path / "cargo-zork-all").touch(0o755)
    assert not pitfalls.all()


def test_any_change_to_a_gradle_build_may_bring_a_task(committed, twice, pitfalls):
    change = committed("build.gradle", "")
    twice("./gradlew tidy", "Task 'tidy' not found in root project 'shop'.")
    assert pitfalls.all()
    change("plugins { id 'neat' }")
    assert not pitfalls.all()


@pytest.mark.parametrize(
    ("refused", "error", "cared_for"),
    [
        ("zork a", "bash: zork: command not found", "command -v zork && zork a"),
        ("zork a", "bash: zork: command not found", "brew install zork\nzork a"),
        ("zork a", "bash: zork: command not found", "corepack enable && zork a"),
        ("cargo zork", "error: no such command: `zork`", "cargo install cargo-zork && cargo zork"),
        ("uv run zork", "error: Failed to spawn: `zork`", "uv add --dev zork && uv run zork"),
        ("pytest --cov", "unrecognized arguments: --cov", "uv run --with pytest-cov pytest --cov"),
        ("npx vite --x1", "error: unknown option --x1", "npx vite@4 --x1"),
        ("python a/gen.py --x1", "gen.py: error: unrecognized arguments: --x1", "python b/gen.py --x1"),
        ("cd a && npm test -- --x1", "error: unknown option --x1", "cd b && npm test -- --x1"),
    ],
)
def test_no_note_for_a_line_that_installs_asks_or_runs_another_copy(
    twice, session, refused, error, cared_for
):
    twice(refused, error)
    assert session("three").before(f"git add zork && {refused}")
    assert not session("three").before(cared_for)
