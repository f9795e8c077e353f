import subprocess
import sys

import pytest

from learnboard_tui.basics.config_reading import understand
from learnboard_tui.basics.decoding import read_text, text_of
from learnboard_tui.config import OPT_OUTS, OPTIONS
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.rules.file import RuleFile

ENGLISH = "- Run the tests before each deploy, and read what they print.\n" * 200
KOREAN = "# 교훈\n- 배포는 금요일에 하지 않는다\n"
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, encoding) for text in (ENGLISH, KOREAN) for encoding in UNICODE),
        ("\ufeff" + KOREAN, "utf-16-be"),
        (KOREAN, "cp949"),
        ("- 백업", "cp949"),
        ("- 체크를 first\n", "cp949"),
        (f"{ENGLISH}- 배포 first\n{ENGLISH}", "cp949"),
    ],
    ids=lambda value: str(len(value)) if "\n" in value else value,
)
def test_unicode_and_cp949_are_read_and_written_back_alike(text, encoding):
    data = text.encode(encoding)
    decoded = decode(data, "x")
    assert text_of(data) == decoded.text == text.removeprefix("\ufeff")
    assert (decoded.problem, decoded.encode(decoded.raw)) == ("", data)


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("- don’t skip it", "cp1252"),
        ("- 金曜日にはデプロイしない", "cp932"),
        ("- 不要在星期五部署", "gb2312"),
    ],
)
def test_another_guess_is_read_but_not_written(line, encoding):
    decoded = decode(f"{ENGLISH}{line}\n".encode(encoding), "x")
    assert decoded.text == f"{ENGLISH}{line}\n" and "save it as UTF-8" in decoded.problem


@pytest.mark.parametrize("start", ["배포 ", "a — b ", "\ufeff"])
@pytest.mark.parametrize("damage", [b"caf\xe9s\n", b"it\x92s\n", b"\xea\xb0"])
def test_damaged_utf8_is_not_taken_for_something_else(start, damage):
    data = start.encode() + damage
    assert text_of(data) == data.decode("utf-8-sig", "replace")
    assert decode(data, "x").problem


@pytest.mark.parametrize("data", [b"history = false\n\0\0", b"- keep\0 it small\n\n", b"- a bc\n\0"])
def test_a_stray_zero_does_not_make_utf16(data):
    assert text_of(data) == data.decode() and decode(data, "x").problem


def test_a_limit_may_fall_in_mid_character(tmp_path):
    (tmp_path / "cut").write_bytes("a\r\n배포가".encode())
    assert read_text(str(tmp_path / "cut"), 11) == "a\n배포\ufffd"


def test_utf8_needs_no_library():
    code = (
        "import sys; from learnboard_tui.basics.decoding import text_of\n"
        "text_of(b'\\xea\\xb0\\x80'); sys.exit('charset_normalizer' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_skipped_folder_whose_name_is_a_guess_must_exist(tmp_path):
    data = f"skip = ['{tmp_path / '비밀'}']\n".encode("cp949")
    assert "enabled" in understand(data, OPTIONS, OPT_OUTS)[2]
    (tmp_path / "비밀").mkdir()
    assert understand(data, OPTIONS, OPT_OUTS)[2] == {"skip": [str(tmp_path / "비밀")]}


@pytest.mark.parametrize("encoding", ["utf-16", "cp949"])
def test_rules_in_another_encoding_are_in_use_and_left_alone(tmp_path, encoding):
    path = tmp_path / "rules.toml"
    path.write_text('[[rule]]\nid = "a"\ntext = "배포는 금지"\ncommand = "deploy"\n', encoding=encoding)
    file = RuleFile(str(path), "user")
    assert ([rule.text for rule in file.rules], file.problems) == (["배포는 금지"], [])
    with pytest.raises(LearnboardError, match="save it as UTF-8"):
        file.with_rule("a", None)
