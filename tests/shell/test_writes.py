"""What a command line writes is read from its words. Where it is foreseen, a real shell must agree."""

import subprocess

import pytest

from learnboard_tui.shell.writes import Writes

TEXT = "a.b = 1\naxb = (1)\nname = '값' + 1\n"


@pytest.mark.parametrize(
    "command",
    [
        "sed -i.bak 's/1/2/' f",
        r"sed -i.bak -e 's/a\.b/c/' -e '2s|(1)|[2]|g' f",
        "sed -i.bak 's/^a.b/c/' f",
        r"sed -E -i.bak 's/\(1\)$/\&\/2/' f",
        'sed -i.bak "s/값/수/" f',
        "echo b = 2 >> f",
        r"printf 'x\ty\n' > f",
        "cat <<'END' > f\n$HOME `x` \\n\nEND",
        "cat >> f <<-END\n\tplain\n\tEND",
        "echo one > f && sed -i.bak s/one/two/ f",
    ],
)
def test_what_is_foreseen_is_what_happens(tmp_path, command):
    (tmp_path / "f").write_text(text := TEXT, encoding="utf-8")
    writes = Writes(command, str(tmp_path))
    assert writes.is_foreseen
    for write in writes.named:
        text = write.rewrite(text)
    subprocess.run(["bash", "-c", command], cwd=tmp_path, check=True)
    assert text == (tmp_path / "f").read_text(encoding="utf-8") != TEXT


@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/a*/b/' f",
        r"sed -i 's/\(a\)/\1\1/' f",
        "sed -i -E 's/(a)/b/' f",
        "sed -i 's/a/&&/' f",
        "sed -i '/a/d' f",
        "sed -n -i 's/a/b/p' f",
        'sed -i "s/a/$B/" f',
        "cat > f <<END\n$HOME\nEND",
        "echo * > f",
        "echo x 2> f",
        "date > f",
        "false || echo x > f",
        "cp g f",
        "rm f",
    ],
)
def test_anything_else_is_named_and_not_foreseen(command):
    writes = Writes(command, "/p")
    assert ([each.path for each in writes.named], writes.is_foreseen) == (["/p/f"], False)


@pytest.mark.parametrize(
    "command",
    [
        "sed -n 1,5p f",
        "grep -i x f > /dev/null",
        "echo 'a > f'",
        "git stash list",
        "gofmt -l .",
        "ls > /tmp/x",
    ],
)
def test_looking_edits_nothing(command):
    writes = Writes(command, "/p")
    assert not (writes.may_edit("/p") or writes.brings_code or writes.sets_up)


@pytest.mark.parametrize(
    "command", ["git -C a checkout b", "gofmt -w .", "npx prettier --write .", "mise run fmt"]
)
def test_git_and_formatters_bring_code(command):
    writes = Writes(command, "/p")
    assert writes.brings_code and not writes.may_edit("/p")


@pytest.mark.parametrize(
    "command",
    [
        "if ! tee f; then exit; fi",
        "for n in 1 2; do if rm f; then break; fi; done",
        "if true; then bash -c 'echo x > f'; fi",
        "if true; then { rm f; }; fi",
    ],
)
def test_a_write_behind_keywords_is_named_but_not_certain(command):
    writes = Writes(command, "/p")
    assert ([each.path for each in writes.named], writes.is_foreseen) == (["/p/f"], False)
