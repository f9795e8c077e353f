"""Reusing another version's tree must give the hashes that a fresh parse gives."""

from hypothesis import given, settings
from hypothesis import strategies as st

from learnboard_tui.ledger.fingerprints.places import Code

LINES = "".join(
    f'func step{n}(rows []int) int {{\n\tfmt.Println("단계 {n}")\n\treturn rows[{n}] * {n}\n}}\n\n'
    for n in range(120)
).split("\n")
BASE = "\n".join(["package shop", *LINES])


@settings(max_examples=settings().max_examples // 3)
@given(
    st.dictionaries(
        st.integers(0, len(LINES) - 1),
        st.sampled_from(["", "// é", "\treturn 7", "}\nfunc more() {"]),
        min_size=2,
    )
)
def test_changes_far_apart(replaced):
    text = "\n".join(["package shop", *(replaced.get(row, line) for row, line in enumerate(LINES))])
    reused, fresh = Code("a.go", text, Code("a.go", BASE)), Code("a.go", text)
    assert list(reused.function_names) == list(fresh.function_names)
    for name in ["", *fresh.function_names]:
        assert reused.place(name).state == fresh.place(name).state
