"""Whether repeats are told from new fixes, through the real engine. The cases are generated, so the
figures are the same on every run.

In each language a fix is applied, fails and is undone. Then come its cosmetic repeats, which must be
denied; its variants with another literal, which must get a note; and distinct fixes, which must pass.
"""

import itertools
import tempfile
from collections import Counter
from pathlib import Path

from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.ledger.recorder import Recorder
from learnboard_tui.project import Project
from tests.bench.figure import Figure
from tests.ledger.agent import failed

# File, its text around a statement, the statement around a value, the comment mark, and other quotes if any.
LANGUAGES = [
    ("cart.py", "def total(sum, rate):\n@\n    return out\n", "    out = @", "#", "'"),
    ("cart.js", "function total(sum, rate) {\n@\n  return out;\n}\n", "  const out = @;", "//", "'"),
    (
        "cart.ts",
        "export const total = (sum: number) => {\n@\n  return out;\n};\n",
        "  let out = @;",
        "//",
        "'",
    ),
    ("cart.tsx", "function Total({ sum }: P) {\n@\n  return <b>{out}</b>;\n}\n", "  let out = @;", "//", "'"),
    ("cart.go", "package a\n\nfunc (c *Cart) Total() int {\n@\n\treturn out\n}\n", "\tout := @", "//", ""),
    (
        "cart.rs",
        "impl Cart {\n  fn total(&self) -> u32 {\n@\n    out\n  }\n}\n",
        "    let out = @;",
        "//",
        "",
    ),
    (
        "Cart.java",
        "class Cart {\n  int total(int sum) {\n@\n  return out;\n}\n}\n",
        "  int out = @;",
        "//",
        "",
    ),
    ("cart.c", "int total(int sum) {\n@\n  return out;\n}\n", "  int out = @;", "//", ""),
    ("cart.cpp", "int Cart::total(int sum) const {\n@\n  return out;\n}\n", "  auto out = @;", "//", ""),
    ("Cart.cs", "class Cart {\n  int Total(int sum) {\n@\n  return o;\n}\n}\n", "  var o = @;", "//", ""),
    ("cart.rb", "class Cart\n  def total(sum)\n@\n    out\n  end\nend\n", "    out = @", "#", "'"),
    ("cart.php", "<?php\nfunction total() {\n@\n  return $out;\n}\n", "  $out = @;", "//", "'"),
]
# A fix, its variants with another literal, and distinct fixes that look much like it.
FIXES = [
    (
        'scale(sum, 100, "up")',
        ['scale(sum, 1000, "up")', 'scale(sum, 100, "down")', 'scale(sum, 100, "up ")'],
        ['scale(100, sum, "up")', 'scale(sum, -100, "up")', 'scale(sum, 100, "up") + rate'],
    ),
    (
        'clamp(sum * (rate + 1), "a//b#c")',
        [
            'clamp(sum * (rate + 2), "a//b#c")',
            'clamp(sum * (rate + 1), "a//d#c")',
            'clamp(sum * (rate + 1), "a//b#d")',
        ],
        ['clamp(sum * rate + 1, "a//b#c")', 'clamp(sum * (rate - 1), "a//b#c")', "clamp(sum * (rate + 1))"],
    ),
    (
        'pick(sum > 10, "net", rate)',
        ['pick(sum > 11, "net", rate)', 'pick(sum > 10, "Net", rate)', 'pick(sum > 0, "", rate)'],
        ['pick(sum >= 10, "net", rate)', "pick(sum > 10, net, rate)", 'pick(sum > 10, "net", tax(rate))'],
    ),
]


def _disguises(text, statement, mark, quote):
    """The same file, written differently."""
    restyled = [
        f"{statement}  {mark} second try",
        f"\n\n{mark} the real fix\n{statement}\n",
        statement.replace("(", "( ").replace(", ", " ,  "),
        statement.replace(", ", ",\n        "),
    ]
    restyled += [statement.replace('"', quote)] if quote else []
    plain = text.replace("@", statement)
    return [*(text.replace("@", each) for each in restyled), plain.replace("\n", "\r\n"), plain.rstrip()]


def _trials():
    """Each a file, its first text, the text that fails, and later texts with their kind."""
    for (file, text, form, mark, quote), (fix, variants, others) in itertools.product(LANGUAGES, FIXES):

        def holding(value, text=text, form=form):
            return text.replace("@", form.replace("@", value))

        later = [("repeat", each) for each in _disguises(text, form.replace("@", fix), mark, quote)]
        later += [("variant", holding(each)) for each in variants]
        later += [("distinct", holding(each)) for each in others]
        yield file, holding("sum"), holding(fix), later
    script = "total() {\n  @\n}\n"
    fix = 'curl --retry 3 "http://a/b"'
    later = [
        ("repeat", script.replace("@", each))
        for each in (f"{fix} # again", fix.replace('"', "'"), f"  {fix};")
    ]
    later += [("variant", script.replace("@", fix.replace(*each))) for each in (("3", "5"), ("/b", "/c"))]
    later += [("distinct", script.replace("@", each)) for each in (f"{fix} || true", "curl --retry 3 $url")]
    yield "run.sh", script.replace("@", "curl"), script.replace("@", fix), later
    fix = 'db:\n  port: 5432\n  host: "local"\n'
    later = [
        ("repeat", each) for each in (f"# again\n{fix}", fix.replace('"', "'"), fix.replace("  ", "    "))
    ]
    later += [("variant", fix.replace(*each)) for each in (("5432", "5433"), ("local", "remote"))]
    later += [("distinct", fix.replace(*each)) for each in (("  host", "host"), ("5432", "[5432]"))]
    yield "app.yml", "db:\n", fix, later


def outcomes():
    """For each case: its file, its text, its kind, and deny, note or silent."""
    for file, first, failing, later in _trials():
        with tempfile.TemporaryDirectory() as folder:
            recorder = Recorder(Project(folder), "bench", "bench")
            path = Path(folder, file)
            path.write_bytes(first.encode())
            edits = [FileEdit.write(file, failing)]
            recorder.before_edit(edits)
            path.write_bytes(failing.encode())
            recorder.after_edit(edits)
            recorder.after_run("make test", 2, failed())
            path.write_bytes(first.encode())
            for kind, text in later:
                decision = recorder.before_edit([FileEdit.write(file, text)])
                yield file, text, kind, "deny" if decision.deny else "note" if decision.note else "silent"


def measure() -> list[Figure]:
    seen = Counter((kind, outcome) for _, _, kind, outcome in outcomes())

    def share(work, kind, outcome, **target):
        total = sum(count for (each, _), count in seen.items() if each == kind)
        return Figure(
            work, 100 * seen[kind, outcome] / total, "%", detail=f"{seen[kind, outcome]} of {total}", **target
        )

    return [
        share("Cosmetic repeats denied", "repeat", "deny", at_least=100),
        share("Literal variants noted and not denied", "variant", "note", at_least=100),
        share("Distinct fixes denied", "distinct", "deny", at_most=0),
    ]
