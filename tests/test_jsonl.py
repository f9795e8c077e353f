from learnboard_tui.basics.jsonl import Journal


def test_a_journal_passes_over_damage_other_shapes_and_other_formats(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_bytes(b'{"v":2,"n":1}\n{"n":2}\n[3]\n{"v":1,"n":"4"}\n{"v":1,"n"')
    Journal(str(path), 1000).append([{"n": 5}])
    assert Journal(str(path), 1000).rows({"n": int}) == [{"v": 1, "n": 5}]
    assert Journal(str(path), 1000, version=None).rows({"n": int}) == [{"n": 2}]


def test_a_journal_masks_what_it_stores_and_reads_only_its_end(tmp_path):
    path = tmp_path / "rows.jsonl"
    journal = Journal(str(path), 30)
    journal.append([{"text": "psql postgres://app:Zq8vLm2xKp4w@db/app"}, {"text": "last"}])
    assert b"Zq8vLm2xKp4w" not in path.read_bytes()
    assert [row["text"] for row in journal.rows({"text": str})] == ["last"]
