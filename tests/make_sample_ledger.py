"""Writes the sample's ledger anew, by real edits and test runs: `python -m tests.make_sample_ledger`."""

import calendar
import shutil
import subprocess
import tempfile
from pathlib import Path

from learnboard_tui.agents.demo.agent import run_tests
from learnboard_tui.agents.demo.scratch import SAMPLE_TODAY
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.ledger.recorder import Recorder
from learnboard_tui.project import Project, make_private_dir

SAMPLE = Path(__file__).parent.parent / "sample"
DAYS = ("lockers/fees.py", "days = -(-hours_late // 24)", "tests.test_fees")
CAP = ("lockers/fees.py", "return min(days * DAILY_FEE, MOST)", "tests.test_fees")
EXPIRY = ("lockers/pickup.py", "return now - stored_at > HOLD", "tests.test_pickup.ExpiryTest")
TURN = ("lockers/sizes.py", "zip(sorted(parcel), door, strict=True)", "tests.test_sizes")
NO_DOOR = ("lockers/sizes.py", "if fits(parcel, door)), None)", "tests.test_sizes")
RIGHT = None

# A return to code that passed before is no attempt, so each later session finds another fix.
# Days ago, client, the line at fault, what it was at first, and the fixes that were tried.
SESSIONS = [
    (40, "claude", CAP, "return days * DAILY_FEE", ["return max(days * DAILY_FEE, MOST)", RIGHT]),
    (
        35,
        "claude",
        DAYS,
        "days = hours_late // 24",
        ["days = round(hours_late / 24)", "days = hours_late // 24 + 1", "days = round(hours_late / 24)"],
    ),
    (
        33,
        "codex",
        DAYS,
        "days = hours_late // 24",
        ["days = hours_late // 24 + 1", "days = (hours_late + 23) // 24"],
    ),
    (28, "claude", CAP, "return min(days, MOST) * DAILY_FEE", ["return min(MOST, DAILY_FEE * days)"]),
    (24, "claude", NO_DOOR, "if fits(parcel, door)))", ['if fits(parcel, door)), "L")', RIGHT]),
    (
        18,
        "claude",
        TURN,
        "zip(parcel, door, strict=True)",
        [
            "zip(reversed(parcel), door, strict=True)",
            "zip(parcel, sorted(door), strict=True)",
            "zip(reversed(parcel), door, strict=True)",
            RIGHT,
        ],
    ),
    (15, "codex", DAYS, "days = int(hours_late / 24)", ["days = hours_late // 24 + bool(hours_late % 24)"]),
    (
        9,
        "claude",
        EXPIRY,
        "return (now - stored_at).days > HOLD.days",
        ["return (now - stored_at).days >= HOLD.days", RIGHT],
    ),
    (8, "codex", NO_DOOR, 'if fits(parcel, door)), "")', ['if fits(parcel, door)), "") or None']),
    (
        4,
        "claude",
        CAP,
        "return min(days * DAILY_FEE, MOST * 10)",
        ["return min(days, MOST // DAILY_FEE) * DAILY_FEE"],
    ),
    (
        2,
        "claude",
        EXPIRY,
        "return now.date() - stored_at.date() > HOLD",
        ["return (now - stored_at).days >= HOLD.days", "return now > stored_at + HOLD"],
    ),
    (
        1,
        "claude",
        TURN,
        "zip(sorted(parcel, reverse=True), door, strict=True)",
        ["zip(sorted(parcel), sorted(door), strict=True)"],
    ),
]


def git(root, *arguments):
    author = ("-c", "user.name=sample", "-c", "user.email=sample@example.com")
    subprocess.run(["git", "-C", root, *author, *arguments], check=True, capture_output=True)


def play(project, number, days_ago, client, line, fault, fixes):
    file, right, tests = line
    moment = [calendar.timegm(SAMPLE_TODAY.timetuple()) - days_ago * 86400 + 3600 + number * 7919 % 25200]

    def clock():
        moment[0] += 23
        return moment[0]

    path = Path(project.root, file)
    correct = path.read_text()
    path.write_text(correct.replace(right, fault))
    # The ledger denies only what it can follow, and it asks git for that.
    git(project.root, "add", "-A")
    git(project.root, "commit", "--allow-empty", "-m", f"Before session {number}")
    recorder = Recorder(project, f"s{number}", client, clock=clock)

    def test():
        recorder.before_run(f"python -m unittest {tests}")
        recorder.after_run(f"python -m unittest {tests}", *run_tests(project, tests))

    recorder.start_session("startup")
    test()
    present = fault
    for fix in (fix or right for fix in fixes):
        edits = [FileEdit.replace(file, present, fix)]
        if not recorder.before_edit(edits).deny:
            path.write_text(path.read_text().replace(present, fix, 1))
            recorder.after_edit(edits)
            present = fix
            test()
    path.write_text(correct)


def main():
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(
            SAMPLE, Path(folder, "parcelbox"), ignore=shutil.ignore_patterns(".learnboard")
        )
        git(root, "init", "-b", "main")
        project = Project(root, sandbox=folder)
        make_private_dir(project.state_dir)
        for number, session in enumerate(SESSIONS, 1):
            play(project, number, *session)
        (SAMPLE / ".learnboard").mkdir(exist_ok=True)
        shutil.copyfile(root / ".learnboard/ledger.jsonl", SAMPLE / ".learnboard/ledger.jsonl")


if __name__ == "__main__":
    main()
