"""Lines for PowerShell, cmd and Git Bash, as the ledger, the rules and the pitfalls read them."""

import base64
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.agents import hook
from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event
from learnboard_tui.agents.handlers import rules as rule_handler
from learnboard_tui.ledger.runs.judge import judge_run
from learnboard_tui.ledger.runs.scripts import script_key
from learnboard_tui.pitfalls.calls import calls_of
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.project import make_private_dir
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from learnboard_tui.shell import posix
from learnboard_tui.shell.calls import Calls
from learnboard_tui.shell.dialects import CmdLine, PowerShellLine, split_line
from learnboard_tui.shell.writes import Writes

FAILED = "FAILED tests/test_a.py::test_x - assert 1 == 2\n=== 1 failed in 0.01s ===\n"
PASSED = "=== 3 passed in 0.01s ===\n"


def shape(steps):
    return [(step.joiner, step.words, step.redirects, step.here) for step in steps]


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        (r"& 'C:\Program Files\Git\GIT.EXE' add src\a.py", "'C:/Program Files/Git/git.exe' add src/a.py"),
        ("pytest `\r\n  -q # all\r\nruff check <# x #> .", "pytest -q; ruff check ."),
        ('git commit -m \'it\'\'s\' -m "a `"b`" ""c"""', 'git commit -m "it\'s" -m \'a "b" "c"\''),
        ('$env:Ci="1"; $ErrorActionPreference = "Stop"; npm test', "export CI=1; npm test"),
        ("npm run build; if ($?) { npm test }", "npm run build && npm test"),
        ("make; if ($LASTEXITCODE -ne 0) { exit 1 }; ctest; exit $LASTEXITCODE", "make && ctest"),
        ("pytest 2>&1 | select -Last 20", "pytest | tail -n 20"),
        ("pytest 2>$null |\n Select-String 'a\\d' -NotMatch", "pytest 2>/dev/null | grep -Eiv -e 'a\\d'"),
        (r"pytest *> out\a.log; gc out\a.log -Tail 5", "pytest &> out/a.log; tail -n 5 out/a.log"),
        (r"ri -Rec -fo -EA Ignore build,dist\x -Confirm:$false", "rm -r -f build dist/x"),
        (
            r"Copy-Item -Destination b.py old\a.py; ren src\a.py c.py",
            "cp old/a.py b.py; mv src/a.py src/c.py",
        ),
        ("New-Item -ItemType Directory a; Remove-Item Env:X", "mkdir -p a; true"),
        ("@'\nx = '$a\\n'\n'@ | Set-Content -Encoding utf8 a.py", "cat > a.py <<'E'\nx = '$a\\n'\nE"),
        ("$p = 'a.py'\n$t = @\"\n# $p\n\"@\nAdd-Content $p $t", "cat >> a.py <<'E'\n# a.py\nE"),
        ('[IO.File]::WriteAllText("$PWD\\a.py", "x`n")', "cat > ./a.py <<< x"),
        ("try { Push-Location api; pytest } finally { Pop-Location }", "pushd api; pytest; popd"),
        ("if (Test-Path a) { rm a } else { mkdir a }", "test a; then rm a; then mkdir a"),
        (r". .venv\Scripts\Activate.ps1; go test .\...", "source .venv/Scripts/Activate.ps1; go test ./..."),
        ("python -c \"print('a\\n')\" --x=a,b", "python -c \"print('a\\n')\" --x=a,b"),
        ("$r = git push; iex 'npm i'", "git push; invoke-expression 'npm i' && npm i"),
        ("$h = @{ git = 'push' }", "echo '$_'"),
    ],
)
def test_powershell_reads_as_its_posix_twin(line, meaning):
    assert shape(split_line(PowerShellLine(line))) == shape(posix.split(meaning))


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        (
            r'cd /d "C:\my app" && call gradlew.bat test >NUL 2>&1',
            "cd 'C:/my app' && gradlew.bat test >/dev/null",
        ),
        (r"set CI=1& DEL /q a\b.py & rd /s /q dist", "export CI=1; rm -f a/b.py; rm -r -f dist"),
        ("if exist a (del a) else (echo a^&b 'c)", "then rm a; then echo 'a&b' \"'c\""),
        (r"copy /y a.py %TEMP%\a.py || rem no", "cp a.py $TMP/a.py"),
        ("pytest 2>>e.log | findstr /i fail", "pytest 2>>e.log | findstr /i fail"),
    ],
)
def test_cmd_reads_as_its_posix_twin(line, meaning):
    assert shape(split_line(CmdLine(line))) == shape(posix.split(meaning))


@pytest.mark.parametrize(
    "line",
    [
        r"find . -name \*.py -exec rm {} \;",
        r"grep -r a\.b src; \rm x; cat my\ file.txt",
        "echo 'Get-Content a\\b.py'; update-alternatives --list",
        "cat > a.ps1 <<'E'\nGet-Item .\\a\nE",
        "git commit -m 'Set-Content: use $env:X'",
    ],
)
def test_a_posix_line_stays_one(line):
    assert shape(split_line(line)) == shape(posix.split(line))


ENCODED = base64.b64encode("pytest tests/test_a.py".encode("utf-16-le")).decode()


@pytest.mark.parametrize(
    "line",
    [
        r".venv\Scripts\python.exe -m pytest tests\test_a.py",
        r".\.venv\Scripts\PYTEST.EXE -q .\tests\test_a.py",
        r"py -3.12 -m pytest C:\proj\tests\test_a.py",
        r'cmd /c "pytest tests\test_a.py"',
        "cmd.exe //c pytest tests/test_a.py",
        r'powershell -NoProfile -ExecutionPolicy Bypass -Command "cd C:\proj; pytest tests\test_a.py"',
        f"pwsh -enc {ENCODED}",
        "cd /c/proj && pytest /c/proj/tests/test_a.py",
        "cd c:/PROJ && pytest tests/test_a.py",
        "cd 'C:\\proj' && pytest 'tests\\test_a.py'",
        "wsl bash -c 'cd /mnt/c/proj && pytest tests/test_a.py'",
        "$env:PYTHONUTF8=1; pytest tests/test_a.py 2>&1 | Select-Object -Last 30",
        PowerShellLine("& pytest tests/test_a.py; echo $LASTEXITCODE"),
    ],
)
def test_one_check_however_it_is_spelled(line):
    run = judge_run(line, 1, FAILED, cwd="C:\\proj", root="C:\\proj")
    assert (run.verdict, run.check) == ("fail", "pytest tests/test_a.py")


@pytest.mark.parametrize(
    "line",
    [
        "cd D:/other && pytest",
        "cd /d/proj && pytest",
        r"Set-Location C:\project2; pytest",
        r"pytest D:\other\test_a.py",
        'Set-Content app.py "x=1"; pytest',
        "Copy-Item old.py calc.py; pytest",
        'cmd /c "copy old.py calc.py & pytest"',
    ],
)
def test_a_check_of_other_code_gets_no_verdict(line):
    assert judge_run(line, 1, FAILED, cwd="C:\\proj", root="C:\\proj").verdict == "none"


def test_hidden_output_is_no_pass():
    for hidden in ("Out-Null", "Out-File log.txt", "Select-Object -First 0"):
        assert judge_run(PowerShellLine(f"npx tsc | {hidden}"), 0, "").verdict == "none"
    assert judge_run(r".\gradlew.bat test", 0, "BUILD SUCCESSFUL in 2s").verdict == "pass"
    assert judge_run(r"pwsh -File .\run-tests.ps1", 1, FAILED).verdict == "fail"


def test_a_script_has_one_key():
    lines = (r"python tools\repro.py", "cd /c/proj/tools && python repro.py", r"py c:\proj\tools\repro.py")
    assert {script_key(line, "C:\\proj", "C:\\proj") for line in lines} == {"script tools/repro.py"}


def test_edits_are_foreseen_only_when_their_text_is_plain(tmp_path):
    def written(line):
        writes = Writes(PowerShellLine(line), str(tmp_path))
        found = {
            os.path.relpath(each.path, tmp_path): each.rewrite and each.rewrite("a\n")
            for each in writes.named
        }
        return found, writes.is_open_ended

    assert written(r"cd src; 'b' | Out-File -Append .\a.py") == (
        {os.path.join("src", "a.py"): "a\nb\n"},
        False,
    )
    assert written("(gc a.py) -replace 'a','b' | Set-Content a.py") == ({"a.py": None}, False)
    assert written('Set-Content a.py "$x"') == ({"a.py": None}, False)
    assert written("if ($x) { Set-Content a.py b }") == ({"a.py": None}, False)
    assert written("$p = 'a.py'; if ($x) { $p = 'b.py' }; Set-Content $p b") == ({}, True)
    assert written("gci *.py | % { Set-Content $_.FullName b }") == ({}, True)
    assert written("Remove-Item a.py -WhatIf; pytest > $env:TEMP\\a.py") == ({}, False)


@pytest.mark.parametrize(
    ("pattern", "line", "fires"),
    [
        ("git push --force", "if ($ok) { Git.exe push `\n --force }", True),
        ("git push", 'Write-Host "done: $(git push)"', True),
        ("git push", "Start-Process git -ArgumentList 'push','origin'", True),
        ("git push", "cmd /c 'git status & git push'", True),
        ("git push", "Write-Host 'git push' # git push", False),
        ("git push", "@'\ngit push\n'@ | Set-Content a.ps1", False),
        ("pip install", r"& C:\Python\python.exe -m pip install x", True),
        ("rm -rf", "Remove-Item -Force build -Recurse", True),
        ("rm -rf", "cmd /c rd /s /q build", True),
        ("rm -rf", "Remove-Item a.txt", False),
        ("Remove-Item -Recurse", "del build -r", True),
        ("Remove-Item -Recurse", "Remove-Item -Force a.txt", False),
        ("Set-Content", "'a' | set-content b.txt", True),
        ("Invoke-WebRequest", "iwr example.com", True),
        ("grep", "Select-String a b.txt", False),
        ("cat", "Set-Content a.txt b", False),
    ],
)
def test_a_command_rule(project, pattern, line, fires):
    Rules(project).add("Not here", Trigger(command=pattern), deny=True)
    event = Event(base.BEFORE_RUN, "one", project.root, command=PowerShellLine(line))
    assert bool(rule_handler.handle(project, event).deny) == fires


def test_path_rules_required_checks_and_the_guard(project):
    Rules(project).add("Generated", Trigger(path="src/gen/**"), deny=True)
    Rules(project).add("Test first", Trigger(command="git push", requires="pytest"), deny=True)

    def denies(line):
        event = Event(base.BEFORE_RUN, "one", project.root, command=PowerShellLine(line))
        return bool(rule_handler.handle(project, event).deny)

    assert denies(r"Set-Content src\gen\a.py x") and not denies(r"Get-Content src\gen\a.py")
    assert denies("pytest; git push") and not denies("pytest; if ($?) { git push }")
    assert denies(r"Remove-Item .learnboard\rules.toml") and denies("learnboard.exe rule rm 1")


def test_pitfalls_go_by_what_was_typed(project):
    make_private_dir(project.state_dir)

    def tell(kind, session, line, **result):
        event = Event(
            kind, session, project.root, command=PowerShellLine(line), call_id=session + line, **result
        )
        return hook.handle(project, event, ("pitfalls",)).context

    missing = os.path.join(project.root, "src", "gone.py")
    for session in ("one", "two"):
        refusal = "grep : The term 'grep' is not recognized as the name of a cmdlet, function, script file"
        tell(base.AFTER_RUN, session, "grep rate app.py", exit_code=1, output=refusal)
        tell(base.AFTER_RUN, session, "Select-String rate app.py", exit_code=0, output="app.py:1:rate")
        error = f"gc : Cannot find path '{missing}' because it does not exist."
        tell(base.AFTER_RUN, session, r"gc src\gone.py", exit_code=1, output=error)
    assert "`Select-String` worked" in tell(base.BEFORE_RUN, "three", "git log | grep fix")
    assert tell(base.BEFORE_RUN, "three", "git log | Select-String grep") == ""
    assert any("src/gone.py" in each.text for each in Pitfalls(project).all())


PIECES = (
    *"'\"`$(){}@|&;<>,=#%^\\\n -.",
    *(
        "@'\n",
        "\n'@",
        '@"\n',
        "$x",
        "if",
        "foreach",
        "Set-Content",
        "ren",
        "iex",
        "cmd /c",
        "pwsh -c",
        "pytest",
    ),
    *("[IO.File]::WriteAllText", "2>&1", "-Path", "Start-Process", "$env:A", "echo", "copy", "cd", "pwsh -c"),
)


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), min_size=8, max_size=8))
def test_any_text_can_be_read(texts):
    for line in (kind(text) for text in texts for kind in (PowerShellLine, CmdLine, str)):
        assert all(len(step.words) == len(step.spellings) for step in split_line(line))
        Calls(line).writes("/work")
        calls_of(line, "/work")
        judge_run(line, 1, FAILED)
