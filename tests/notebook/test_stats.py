import subprocess

from learnboard_tui.notebook import stats
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.history import lesson_dates
from tests.notebook.support import BOARD, notebook_with, parsed, today


def test_velocity_has_no_gaps():
    dates = ["2026-01-30", "2026-02-01", "2026-02-10", None]
    assert stats.velocity(dates, "week") == ([("2026-01-26", 2), ("2026-02-02", 0), ("2026-02-09", 1)], 1, 0)
    assert stats.velocity(dates, "month").buckets == [("2026-01", 1), ("2026-02", 2)]
    assert stats.velocity(dates, "day", limit=2) == ([("2026-02-09", 0), ("2026-02-10", 1)], 1, 2)
    assert stats.velocity([None]) == ([], 1, 0)


def test_spreads():
    snapshot = parsed(BOARD)
    assert stats.confidence_spread(snapshot.lessons) == [
        ("low", 1),
        ("medium", 0),
        ("high", 1),
        ("confirmed", 0),
    ]
    assert stats.category_spread(snapshot.lessons) == [("testing", 1), ("deploy", 1)]
    assert stats.vote_spread(snapshot.suggestions) == [("-1", 1), ("+4", 1)]
    assert dict(stats.status_spread(snapshot.suggestions))["in-review"] == 1


def test_an_undated_lesson_takes_the_day_of_its_first_commit(root):
    notebook = notebook_with(root, BOARD)
    for day in ("2025-03-04", "2025-06-07"):
        subprocess.run(["git", "add", "LEARNING.md"], check=True)
        subprocess.run(["git", "commit", "-qm", "Learn", f"--date={day}T12:00"], check=True)
        notebook.bump_sessions(notebook.read().lessons[0])
        notebook.add("lesson", {"text": f"After {day}"})
    assert lesson_dates(notebook.project, notebook.read()) == ["2025-03-04", "2025-03-04", "2025-06-07", None]


def test_writing_stats_keeps_the_files_own_names_and_form(root):
    notebook = notebook_with(root, BOARD + "\n### Stats\n\n- **Lessons**: 9 (so far)\n- **Mood**: good\n")
    notebook.write_stats()
    assert "- **Lessons**: 2 (so far)\n- **Mood**: good\n- **Confirmed lessons**: 0\n" in notebook.read().text
    assert notebook.read().stats[-1] == ("Last updated", today())


def test_git_dates_a_lesson_of_a_cp949_notebook(root, project):
    (root / "LEARNING.md").write_text("# 교훈\n\n- 배포는 금요일에 하지 않는다\n", encoding="cp949")
    subprocess.run(["git", "add", "LEARNING.md"], check=True)
    subprocess.run(["git", "commit", "-qm", "Learn", "--date=2025-03-04T12:00"], check=True)
    assert lesson_dates(project, Notebook(project).read()) == ["2025-03-04"]
