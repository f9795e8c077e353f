from tests.notebook.support import BOARD, notebook_with, on_disk


def test_restoring_fixes_a_ruined_file_and_keeps_that_too(cli, root):
    notebook = notebook_with(root, BOARD)
    assert "no backups" in cli("backup", "restore").err
    cli("lesson", "rm", "1")
    notebook_with(root, b"\0ruined\0!")
    assert "binary" in cli("lesson", "list").err
    assert cli("backup", "restore").out == "Restored backup 1\n"
    assert on_disk(notebook) == BOARD.encode()
    assert [each["size"] for each in cli("backup", "list", "--json").json] == [9, len(BOARD.encode())]
    assert "backup list" in cli("backup", "restore", "7").err


def test_a_link_in_the_backups_place_is_refused(cli, root, home):
    notebook_with(root, BOARD)
    (root / ".learnboard").mkdir()
    (root / ".learnboard/backups").symlink_to(home)
    assert "link" in cli("lesson", "rm", "1").err
