"""Ordinary rules against ordinary commands, through the hook: `!` marks a command that the rule refuses."""

import json

import pytest

from learnboard_tui.agents import hook
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from learnboard_tui.rules.patterns import holds_word

COMMANDS = {
    "git push --force": """
        ! git push -f
        ! git push -uf origin topic
        ! git -c core.askPass=true push -f
        ! git push origin +topic
        ! git push origin +HEAD:topic
        ! git fetch && git push origin topic --force 2>&1 | tail -3
        git push --force-with-lease
        git push --follow-tags
        git push -f --dry-run
        git push -fn origin topic
        git push --force --help
        git push origin c++
        git fetch origin +main:main
        git add -f dist && git push
        git commit -m 'never git push -f'
    """,
    "git push main": """
        ! git push origin main
        ! git push origin HEAD:main
        ! git push -u origin topic:main
        ! git push origin +main
        ! git push origin HEAD:refs/heads/main
        ! git push origin :main
        git push origin main:backup
        git push origin fix/main
        git push origin maintenance
        git push -n origin main
        git pull origin main && git push origin topic
        git fetch origin main:main
    """,
    "git --no-verify": """
        ! git commit --no-verify -m a
        ! git commit -n -m a
        ! git commit -anm a
        ! git push --no-verify
        git commit -uno -m a
        git commit -m '-n is banned'
        git log -n 3
        git grep -n total
        git clean -n
        git tag -n
    """,
    "git commit": """
        ! git commit -n
        ! git commit -m --help
        ! git commit -m 'add --dry-run'
        ! git commit -m -h
        ! git commit -v
        git commit --dry-run
        git commit -h
        git help commit
        git log --grep commit
        git cat-file commit HEAD
    """,
    "git clean -f": """
        ! git clean -fdx
        ! git clean --force -d
        git clean -nfd
        git clean -fd --dry-run
    """,
    "git branch -D": """
        ! git branch -D topic
        ! git branch --delete --force topic
        ! git branch -df topic
        git branch -d topic
        git branch -f topic HEAD
    """,
    "git stash": """
        ! git stash
        ! git stash -u
        ! git stash push -m list
        git stash list
        git stash show -p
    """,
    "git checkout --": """
        ! git checkout -- src/a.py
        ! git checkout HEAD -- .
        git checkout main
        git checkout -b topic
    """,
    "git config": """
        ! git config user.name Kim
        ! git config --global --unset user.name
        git config user.name
        git config --global --get-regexp alias
        git config --list
    """,
    "git tag": """
        ! git tag v1
        ! git tag -l | xargs git tag -d
        git tag
        git tag --sort=-creatordate
        git tag -l 'v*'
    """,
    "git rebase": """
        ! git rebase main
        git rebase --abort
    """,
    "rm -rf": """
        ! rm -Rf build
        ! rm --recursive --force build
        ! rm -r --force build
        ! rm -rf -- --help
        ! find . -name dist -exec rm -rf {} +
        rm --recursive build
        rm -f a.txt
        git rm -rf --cached build
        docker rm -f web
        rm -rf --help
    """,
    "npm install": """
        ! npm i
        ! npm i -D vitest
        ! npm add left-pad
        ! npm --prefix web i
        ! npm -g i typescript
        ! npm install --dry-run=false
        npm ci
        npm init -y
        npm run i
        npm view i
        npm install --dry-run
        npm i -h
        npm help install
        pnpm i
    """,
    "npm install --global": """
        ! npm i -g typescript
        npm i -D typescript
        npm ls -g
    """,
    "yarn": """
        ! yarn
        ! yarn add left-pad
        ! yarn test -v
        yarn --version
        yarn -v
        yarn add --help
        which yarn
        cat yarn.lock
    """,
    "yarn install": """
        ! yarn
        ! yarn --frozen-lockfile
        yarn test
        yarn --version
    """,
    "pnpm dev": """
        ! pnpm run dev
        ! pnpm --filter web run dev
        pnpm run dev:check
        pnpm add dev
    """,
    "npm run test": """
        ! npm test
        ! npm t
        ! npm run-script test
        ! npm run test --dry-run
        npm run test -- --help
        npm run test:unit
    """,
    "bun test": """
        ! bun test src
        bun run test
    """,
    "pip install": """
        ! pip3 install -U rich
        ! python -m pip install -r requirements.txt
        ! pip install --help; pip install rich
        pip install --help
        python -m pip install -h
        pip install --dry-run rich
        uv pip install rich
    """,
    "psql": """
        ! psql -h db -c 'select 1'
        ! psql -n shop
        ! psql help
        psql --help
        psql --version
        psql -V
    """,
    "make deploy": """
        ! make deploy
        ! make -j4 build deploy
        make -n deploy
        make deploy --dry-run
        make deploy-docs
    """,
    "kubectl delete": """
        ! kubectl delete pod web -n shop
        ! kubectl -n shop delete pod web --dry-run=none
        kubectl delete pod web --dry-run=client
        kubectl delete -h
    """,
    "sudo": """
        ! sudo make --dry-run
        ! sudo df -h
        sudo --help
    """,
    "docker run": """
        ! docker run -h web shop
        ! docker run shop serve --help
        docker run --help
    """,
    "go test ./...": """
        ! go test -race ./...
        go test ./internal/slug
        go test ./internal/...
    """,
}
PATHS = {
    "gen/**": """
        ! git rm gen/a.py
        ! git rm -rf gen
        ! git -C gen rm a.py
        ! cd gen && git rm a.py
        ! git mv gen/a.py src/a.py
        ! git mv src/a.py gen/
        ! find gen -delete
        ! find src gen -name '*.py' -delete
        ! find ./gen -type f -exec rm {} +
        ! find gen -name '*.py' -exec sed -i s/a/b/ {} +
        ! find . -path './gen/*' -delete
        git rm --cached gen/a.py
        git rm -rn gen
        git rm src/gen.py
        git mv src/a.py src/b.py
        git add gen
        git restore gen/a.py
        git commit -m rm gen/a.py
        find gen -name '*.py'
        find gen -name '*.py' -exec sed -n 1p {} +
        find gen -exec grep rm {} +
        find . -name '*.orig' -delete
        find . -name gen -prune -o -name '*.tmp' -exec rm {} +
        find src -newer gen/a.py -delete
        cp gen/a.py /tmp/a.py
    """,
    "uv.lock": """
        ! find . -name uv.lock -delete
        ! git rm -f api/uv.lock
        find . ! -name uv.lock -name '*.lock' -delete
        git diff uv.lock
    """,
}


def refusal(root, command, tool="Bash"):
    payload = {"session_id": "s", "cwd": str(root), "hook_event_name": "PreToolUse", "tool_name": tool}
    answer = hook.respond("claude", json.dumps(payload | {"tool_input": {"command": command}}).encode())
    return answer.decode() if b'"deny"' in answer else ""


@pytest.mark.parametrize("rule", [*COMMANDS, *PATHS])
def test_a_rule_refuses_what_its_owner_meant_and_nothing_else(project, root, rule):
    Rules(project).add("No", Trigger(rule) if rule in COMMANDS else Trigger(path=rule), deny=True)
    lines = [line.strip() for line in (COMMANDS | PATHS)[rule].strip().split("\n")]
    wrong = [line for line in lines if bool(refusal(root, line.removeprefix("! "))) != line.startswith("! ")]
    assert wrong == []


def test_a_monitor_runs_a_command_too(project, root):
    Rules(project).add("No", Trigger("make deploy"), deny=True)
    assert refusal(root, "make deploy", "Monitor") and not refusal(root, "tail -f log", "Monitor")


def test_a_command_past_the_limits_is_refused_only_where_a_denial_might_apply(project, root):
    rules, rows = Rules(project), "1,2,3\n" * 40_000
    rules.add("No", Trigger(path="gen/**"), deny=True)
    rules.add("No", Trigger("make deploy"), deny=True)
    rules.add("No", Trigger(path="*.csv", adds="secret"), deny=True)
    rules.add("Mind the size", Trigger(path="data/**"))
    assert "200,000 characters" in refusal(root, f"cat > gen/a.csv <<E\n{rows}E")
    assert "too large" in refusal(root, f"cat > a.csv <<E\n{rows}E\nmake deploy")
    assert "too large" in refusal(root, f"rm {' '.join(map(str, range(2000)))} gen/a")
    assert "too large" in refusal(root, "echo $(" * 7 + "make deploy" + ")" * 7)
    assert "gen/a matches" in refusal(root, f"rm {' '.join(map(str, range(300)))} gen/a")
    assert not refusal(root, f"cat > data/a.csv <<E\n{rows}E")


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        ("print(", ["print(1)", "pprint(a); print(b)", "x=print(1)"], ["Blueprint(", "_print(", "pprint("]),
        (": any", ["a: any;", "a: any"], ["a: anything", "a: any_of"]),
        (".only(", ["it.only("], ["it.readonly("]),
        ("sk_live_", ["'sk_live_4'"], ["task_live_4"]),
        ("TODO", ["# TODO를 지운다", "# 나중에TODO", "这是TODO项"], ["TODOS", "MASTODON"]),
        ("로그", ["# 로그", "로그를 남긴다", "로그에서는", "debug로그"], ["블로그", "로그인", "로그아웃을"]),
        ("削除", ["後で削除する"], ["削る"]),
    ],
)
def test_added_text_is_matched_at_a_words_edge(wanted, inside, outside):
    assert [text for text in (*inside, *outside) if holds_word(text, wanted)] == inside
