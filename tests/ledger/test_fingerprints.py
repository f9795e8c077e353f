import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.ledger.fingerprints.grammars import BY_SUFFIX
from learnboard_tui.ledger.fingerprints.places import Code
from learnboard_tui.ledger.storage.events import WHOLE_FILE

NAMES = [
    (
        "a.py",
        "class A:\n    @property\n    def b(self):\n        def inner(): pass\n"
        "    class C:\n        async def d(self): pass\n",
        "A.b|A.C.d",
    ),
    (
        "a.js",
        "export default () => 1;\nexport const b = memo(() => 2);\nclass C { d() {} e = () => 1 }\n",
        "default|b|C.d|C.e",
    ),
    (
        "a.js",
        "const api = { get() {}, put: async () => 1 };\napp.get('/x', (q) => 1);\n",
        "api.get|api.put|app.get(/x)",
    ),
    (
        "a.ts",
        "namespace N { export function f(a: 1): void {} }\ndescribe('s', () => { it('t', () => {}) })\n",
        "N.f|s.it(t)",
    ),
    (
        "a.go",
        "package a\nfunc (c *Cart) Sum() {}\nfunc (Box) Sum() {}\nfunc Sum() {}\n",
        "Cart.Sum|Box.Sum|Sum",
    ),
    (
        "a.rs",
        "impl A { fn f() {} }\nimpl Show for A { fn f() {} }\nmod m { fn f() {} }\n",
        "A.f|A as Show.f|m.f",
    ),
    (
        "A.java",
        "class A { A() {} int f(int a) { return 1; } int f(String a) { return 2; } }",
        "A.A()|A.f(int)|A.f(String)",
    ),
    ("a.c", "static char *f(int a) { return 0; }\n", "f"),
    (
        "a.cpp",
        "namespace n { template <class T> T &A::f(int a) { return b; } struct B { void g() {} }; }",
        "n.A::f(int)|n.B.g()",
    ),
    (
        "A.cs",
        "namespace N { class A { int P { get; } void F(int a) {} void F() {} } }",
        "N.A.P|N.A.F(int)|N.A.F()",
    ),
    ("a.rb", "module M\n class A\n  def f; end\n  def self.f; end\n end\nend\n", "M.A.f|M.A.self.f"),
    ("a.php", "<?php class A { function f() {} } function f() {}", "A.f|f"),
    ("bin/run", "#!/usr/bin/env bash\nf() { :; }\n", "f"),
]
SAME = [
    ("a.py", "f(a, 'it\\'s')", 'f(\n    a,\n    "it\'s",\n)'),
    ("a.py", "x = a + \\\n  b", "x = (a + b)"),
    ("a.py", "if a:\n  b\n", "if a:\n\tb  # why\n"),
    ("a.js", "let a = 'x'; f([1, 2,]);", "let a = `x`\n/* note */ f([1, 2])"),
    ("a.tsx", "let a = <b>\n  Hi\n</b>", "let a = <b>Hi</b>"),
    ("a.rs", "fn f() { g(a, b,); } // x", "/* y */ fn f() {\n    g(a, b);\n}"),
    ("a.yml", "a: [1, 2]\nb: text\n", "# c\na: [1,2]\n\n'b': \"text\"\n"),
]
DIFFERENT = [
    ("a.py", "def f():\n    a\n     b", "def f():\n    a\n    b"),
    ("a.py", "x = (a,)", "x = (a)"),
    ("a.py", "x = a[b,]", "x = a[b]"),
    ("a.py", "x = f'{a}'", "x = '{a}'"),
    ("a.py", "x = r'\\n'", "x = '\\n'"),
    ("a.py", "x = 'a\\n b'", "x = 'a\\n  b'"),
    ("a.py", "x = '''a\n\nb'''", "x = '''a\nb'''"),
    ("a.py", "import a", "import a  # noqa: F401"),
    ("a.py", "@cache\ndef f(): pass", "def f(): pass"),
    ("a.py", "def f():\n    '>>> f()'", "def f():\n    '>>> g()'"),
    ("a.py", "try:\n a\nexcept E:\n b\n c", "try:\n a\nexcept E:\n b\nc"),
    ("a.js", "function f() { return\n a }", "function f() { return a }"),
    ("a.js", "let a = `${b}`", "let a = '${b}'"),
    ("a.js", "let a = /a b/", "let a = /a  b/"),
    ("a.js", "let a = [1,,]", "let a = [1,]"),
    ("a.js", "if (a); b()", "if (a) b()"),
    ("a.ts", "// @ts-ignore\nfunction f() {}", "function f() {}"),
    ("a.ts", "class A { @Input() f() {} }", "class A { f() {} }"),
    ("a.tsx", "let a = <b>{a} {b}</b>", "let a = <b>{a}{b}</b>"),
    ("a.go", "//go:build linux\npackage a", "package a"),
    (
        "a.go",
        'package a\ntype A struct { B int `json:"b"` }',
        'package a\ntype A struct { B int `json:"c"` }',
    ),
    ("a.rs", "fn f() -> A { a }", "fn f() -> A { a; }"),
    ("a.rs", "#[inline]\nfn f() {}", "fn f() {}"),
    ("a.c", "char a = 'x';", 'char a = "x";'),
    ("a.c", "#define F(a) a\n", "#define F (a) a\n"),
    ("a.rb", "a = '#{b}'", 'a = "#{b}"'),
    ("a.rb", "a = <<~X\n  b\n   c\nX\n", "a = <<~X\n  b\n  c\nX\n"),
    ("a.rb", "a = %w[b c]", "a = %w[bc]"),
    ("a.php", "<?php $a = '$b';", '<?php $a = "$b";'),
    ("a.sh", "rm $a", 'rm "$a"'),
    ("a.sh", "rm '$a'", 'rm "$a"'),
    ("a.sh", "a=b c", "a= b c"),
    ("a.sh", "rm a/ b", "rm a/b"),
    ("a.sh", "echo a > f", "echo b > f"),
    ("a.sh", "#!/bin/sh\na", "#!/bin/bash\na"),
    ("a.sh", "cat <<X\na\n b\nX\n", "cat <<X\na\nb\nX\n"),
    ("a.yml", "a: 3.10", 'a: "3.10"'),
    ("a.yml", "a: no", "a: 'no'"),
    ("a.yml", "a: |\n  b\n  # c\n", "a: |\n  b\n"),
    ("a.yml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
]


@pytest.mark.parametrize(("file", "text", "names"), NAMES)
def test_qualified_names(file, text, names):
    code = Code(file, text)
    assert code.parses
    assert list(code.function_names) == names.split("|")


@pytest.mark.parametrize(("file", "one", "other"), SAME)
def test_the_same_code(file, one, other):
    one, other = Code(file, one), Code(file, other)
    assert (one.parses, other.parses, one.changed_from(other)) == (True, True, [])


@pytest.mark.parametrize(("file", "one", "other"), DIFFERENT)
def test_different_code(file, one, other):
    one, other = Code(file, one), Code(file, other)
    assert one.parses and other.parses
    (name,) = one.changed_from(other)
    assert one.place(name).core != other.place(name).core


@pytest.mark.parametrize(
    ("file", "statement", "is_aside"),
    [
        ("a.py", "current_app.logger.info(a)", True),
        ("a.py", "logging.getLogger(__name__).critical(a)", True),
        ("a.py", "sys.stdout.write(a)", True),
        ("a.py", "logger.setLevel(a)", False),
        ("a.py", "math.log(a)", False),
        ("a.py", "logger.error = a", False),
        ("a.js", "this.log.warn(a);", True),
        ("a.rb", "Rails.logger.debug a", True),
        ("a.kt", 'Log.d("a", b)', True),
        ("a.pm", "print STDERR $a;", True),
    ],
)
def test_a_log_line_is_no_fix(file, statement, is_aside):
    place = WHOLE_FILE if file in ("a.kt", "a.pm") else ""
    without, with_it = (Code(file, text).place(place) for text in ("f()\n", f"f()\n{statement}\n"))
    assert (with_it.core == without.core) == is_aside


def test_a_change_belongs_to_one_overload():
    text = "class A { int f(int a) { return 1; } int f(String a) { return 2; } }"
    assert Code("A.java", text.replace("2", "3")).changed_from(Code("A.java", text)) == ["A.f(String)"]


def test_deep_nesting_falls_back_to_lines():
    code = Code("a.js", "x = " + "[" * 5000 + "]" * 5000)
    assert not code.parses
    assert code.place(WHOLE_FILE).core


PIECES = [text[:end] for _, text, _ in NAMES for end in (9, 25, 60, None)] + [
    "'",
    '"',
    "\\",
    "\n",
    "/*",
    "배\udce9",
]


@given(st.sampled_from([*BY_SUFFIX, ".kt"]), st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_any_text_has_a_steady_fingerprint(suffix, text):
    one, other = Code(f"a{suffix}", text), Code(f"a{suffix}", text)
    for name in ("", WHOLE_FILE, *one.function_names):
        assert one.place(name).outline == other.place(name).outline


SAMPLES = {
    ".py": "import a\nclass B:\n    x = 1\n    def f(self):\n"
    "        if a:\n            g('한')\n        g('한')\n",
    ".go": "package a\n//go:noinline\nfunc F() {\n\tif a {\n\t\tg(1)\n\t}\n\tg(1)\n}\nvar x = 1\n",
    ".ts": "const a = {\n  f: () => 1,\n  b: 2,\n};\nexport function g() {\n  h(a);\n  h(a);\n}\n",
    ".yml": "a: a\nb:\n  - a\n  - b: a\n",
}


@pytest.mark.parametrize("suffix", sorted(SAMPLES))
def test_reusing_another_version_changes_no_hash(suffix):
    text = SAMPLES[suffix]
    first, lines = Code(f"a{suffix}", text), text.split("\n")
    for cut in range(len(lines)):
        for other in ("\n".join(lines[:cut] + lines[cut + 1 :]), "\n".join(lines[: cut + 1] + lines[cut:])):
            reused, fresh = Code(f"a{suffix}", other, first), Code(f"a{suffix}", other)
            for name in ("", *fresh.function_names):
                first.place(name)
                assert reused.place(name).state == fresh.place(name).state
