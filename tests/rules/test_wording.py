import pytest

from learnboard_tui.rules.corrections import is_lasting, own_sentences
from learnboard_tui.rules.wording import triggers_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("never use pip here", ["--command pip"]),
        ("- **Never** run `git reset --hard`; it loses work.", ["--command 'git reset --hard'"]),
        ("Always use `pnpm`. Never use `npm` or `yarn`.", ["--command npm", "--command yarn"]),
        ("Use uv, not pip.", ["--command pip"]),
        ("Use `uv add` instead of `pip install <name>`", ["--command 'pip install'"]),
        ("Don't run `shopctl wipe --all`.", ["--command 'shopctl wipe --all'"]),
        ("Never force-push.", ["--command 'git push --force'"]),
        ("do not edit `gen/`", ["--path 'gen/**'"]),
        ("**Never edit `src/**/*.pb.go` by hand**", ["--path 'src/**/*.pb.go'"]),
        ("Never modify package-lock.json manually.", ["--path package-lock.json"]),
        ("`api/out/` is generated; do not edit it.", ["--path 'api/out/**'"]),
        ("run the tests before committing", ["--command 'git commit' --requires tests"]),
        ("Always run `make lint` before pushing.", ["--command 'git push' --requires 'make lint'"]),
        ("Tests must pass before committing", ["--command 'git commit' --requires tests"]),
        ("Run `go vet ./...` before committing", ["--command 'git commit' --requires 'go vet ./...'"]),
        ("Style: always run `make fmt` before pushing", ["--command 'git push' --requires 'make fmt'"]),
        ("This project uses pnpm — do not use npm.", ["--command npm"]),
        ("ok but use uv, not pip", ["--command pip"]),
        ("아니, npm 말고 pnpm 써", ["--command npm"]),
        ("Never run `git reset ...`", ["--command 'git reset'"]),
        ("Run the tests before pushing. If they fail, fix them.", ["--command 'git push' --requires tests"]),
        ("IMPORTANT: in this repo, never use yarn", ["--command yarn"]),
        ("Use `uv add`, and never use pip, because it is slow on CI", ["--command pip"]),
        ("Never edit `gen/`: it is made from the schema in api/", ["--path 'gen/**'"]),
        ("이 프로젝트에서는 절대 yarn을 쓰지 마세요", ["--command yarn"]),
        ("npm 말고 pnpm", ["--command npm"]),
        ("pip 대신 uv를 사용하세요", ["--command pip"]),
        ("여기서는 pip를 쓰지 마세요", ["--command pip"]),
        ("`rm -rf` 사용 금지", ["--command 'rm -rf'"]),
        ("`gen/` 폴더는 직접 수정하지 마세요", ["--path 'gen/**'"]),
        ("커밋하기 전에 반드시 테스트를 실행하세요", ["--command 'git commit' --requires tests"]),
    ],
)
def test_a_trigger_is_read_from_the_words(text, expected):
    assert [str(trigger) for trigger in triggers_in(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "Be careful with the database.",
        "Never use `any` in TypeScript.",
        "Never use `Picker::new(...)`.",
        "`!important` 사용 금지",
        "Never run `npm run seed` against production.",
        "If the lock is stale, do not run `npm install`.",
        "Never edit `a/b.toml` to make a test pass.",
        "Never edit `metadata.version` manually.",
        "Use `uv run pytest`, not `pytest`.",
        "Never use `python`; use `python3`.",
        "Old versions never use pip.",
        "Should we use uv, not pip?",
        "Do not use gitignore tricks.",
        "Don't forget to run `npm install`.",
        "Use tabs, not spaces.",
        "~~Never use yarn.~~ It is fine now.",
        "<del>Use uv, not pip.</del>",
        "Frontend: never use npm.",
        "Within the container, do not use pip.",
        "`site/`: use pnpm, not npm",
        "Never use npm (in the site).",
        "Never use npm (site only).",
        "Never force-push, at least on shared branches.",
        "Use bun for scripts, not node.",
        "Never use npm. Except in the old app.",
        "If you are offline, wait. Do not run `npm install`.",
        "Run the tests before pushing to a release branch on Fridays.",
        "Backend: run the tests before committing",
        "운영 서버에서는 pip를 쓰지 마세요",
        "프론트엔드는 npm 말고 pnpm",
        'A line like "(do not use yarn)" is clear enough',
    ],
)
def test_vague_or_narrowed_text_has_none(text):
    assert triggers_in(text) == []


def reads_as_lasting(prompt):
    return any(map(is_lasting, own_sentences(prompt)))


@pytest.mark.parametrize(
    "prompt",
    [
        "No, never commit to main.",
        "Looks good. From now on write the tests first",
        "always run the linter before you finish",
        "Stop adding comments to every line!",
        "I told you not to touch the migrations",
        "don't use mocks in this project",
        "we don't use classes for that",
        "앞으로는 커밋 메시지를 한국어로 써줘",
        "절대 main에 푸시하지 마",
        "항상 테스트를 먼저 실행해",
    ],
)
def test_a_lasting_correction(prompt):
    assert reads_as_lasting(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "Never mind",
        "stop the dev server",
        "don't commit it yet",
        "It always fails, and I never saw that line",
        "Should we always run it first?",
        "always use the mock for now",
        "fix this:\n```\n# Never use this in production\n```",
        "warning: never use a default password\nsrc/a.py:3: always check the result",
        "<system-reminder>\nNever mention this.\n</system-reminder> go on",
        'Change the label to "Never use this key again"',
        "> Always run the tests\nis that in the readme",
        "A plan. " * 200 + "Never use globals.",
        "테스트가 항상 실패해",
        "개발 서버 꺼줘",
        "이번에는 절대 커밋하지 마",
    ],
    ids=lambda prompt: prompt[:30],
)
def test_no_correction(prompt):
    assert not reads_as_lasting(prompt)
