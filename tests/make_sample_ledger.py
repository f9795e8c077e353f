"""Writes the sample's ledger anew, by real edits and test runs: `python -m tests.make_sample_ledger`."""

import calendar
import shutil
import tempfile
from pathlib import Path

from learnboard_tui.agents.demo.agent import ScriptedAgent
from learnboard_tui.agents.demo.scratch import SAMPLE_TODAY
from learnboard_tui.project import Project, make_private_dir

SAMPLE = Path(__file__).parent.parent / "sample"
DAYS = ("lockers/fees.py", "days = -(-hours_late // 24)", "tests.test_fees")
CAP = ("lockers/fees.py", "return min(days * DAILY_FEE, MOST)", "tests.test_fees")
EXPIRY = ("lockers/pickup.py", "return now - stored_at > HOLD", "tests.test_pickup.ExpiryTest")
TURN = ("lockers/sizes.py", "zip(sorted(parcel), door, strict=True)", "tests.test_sizes")
NO_DOOR = ("lockers/sizes.py", "if fits(parcel, door)), None)", "tests.test_sizes")
RIGHT = None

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
    (33, "codex", DAYS, "days = hours_late // 24", ["days = hours_late // 24 + 1", RIGHT]),
    (28, "claude", CAP, "return min(days, MOST) * DAILY_FEE", [RIGHT]),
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
    (15, "codex", DAYS, "days = int(hours_late / 24)", [RIGHT]),
    (
        9,
        "claude",
        EXPIRY,
        "return (now - stored_at).days > HOLD.days",
        ["return (now - stored_at).days >= HOLD.days", RIGHT],
    ),
    (8, "codex", NO_DOOR, 'if fits(parcel, door)), "")', [RIGHT]),
    (4, "claude", CAP, "return min(days * DAILY_FEE, MOST * 10)", [RIGHT]),
    (
        2,
        "claude",
        EXPIRY,
        "return now.date() - stored_at.date() > HOLD",
        ["return (now - stored_at).days >= HOLD.days", RIGHT],
    ),
    (1, "claude", TURN, "zip(sorted(parcel, reverse=True), door, strict=True)", [RIGHT]),
]


def play(project, number, days_ago, client, line, fault, fixes):
    file, right, tests = line
    moment = [calendar.timegm(SAMPLE_TODAY.timetuple()) - days_ago * 86400 + 3 * 3600]

    def clock():
        moment[0] += 23
        return moment[0]

    path = Path(project.root, file)
    correct = path.read_text()
    path.write_text(correct.replace(right, fault))
    agent = ScriptedAgent(project, f"s{number}", client, clock)
    agent.start()
    agent.test(tests)
    present = fault
    for fix in (fix or right for fix in fixes):
        if agent.edit(file, present, fix):
            present = fix
            agent.test(tests)
    path.write_text(correct)


def main():
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(
            SAMPLE, Path(folder, "parcelbox"), ignore=shutil.ignore_patterns(".learnboard")
        )
        (root / ".git").mkdir()
        (root / ".git/HEAD").write_text("ref: refs/heads/main\n")
        project = Project(root, sandbox=folder)
        make_private_dir(project.state_dir)
        for number, session in enumerate(SESSIONS, 1):
            play(project, number, *session)
        (SAMPLE / ".learnboard").mkdir(exist_ok=True)
        shutil.copyfile(root / ".learnboard/ledger.jsonl", SAMPLE / ".learnboard/ledger.jsonl")


if __name__ == "__main__":
    main()
