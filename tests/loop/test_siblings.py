"""The same rule about two things is neither a repeat nor a correction."""

import pytest

from learnboard_tui.loop.briefing import build_briefing
from learnboard_tui.loop.review import review_items
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.search.duplicates import corrects, seem_to_conflict
from learnboard_tui.notebook.library import Library

SIBLINGS = [
    ("Worker 1 needs a restart after each deploy", "Worker 2 needs a restart after each deploy"),
    ("Worker 1 reads the mail queue on port 8001", "Worker 2 now reads the audit queue on port 8002"),
    ("Python 3.11 needs the tomli shim for the linter", "Python 3.12 needs the tomli shim for the linter"),
    ("On node-1, clear the build cache every week", "On node-2, clear the build cache every week"),
    ("1번 워커는 배포 뒤에 꼭 다시 시작한다", "2번 워커는 배포 뒤에 꼭 다시 시작한다"),
    ("Flush the cache before rolling out to canary", "Flush the cache before rolling out to production"),
    ("Always retry the read calls after a timeout", "Never retry the payment calls after a timeout"),
    ("설정 파일을 운영에 배포하기 전에 꼭 백업한다", "설정 파일을 개발에 배포하기 전에 꼭 백업한다"),
    (
        "Always retry failed calls twice in the billing worker",
        "Always retry failed calls twice in the search worker",
    ),
    ("The billing worker listens on port 8001 locally", "The search worker listens on port 8002 locally"),
    ("Never edit the generated protobuf files by hand", "Never edit the generated GraphQL files by hand"),
    (
        "Bump the build number before each release for Android",
        "Bump the build number before each release for iOS",
    ),
    (
        "결제 서비스에서는 요청 본문을 로그에 남기지 않는다",
        "검색 서비스에서는 요청 본문을 로그에 남기지 않는다",
    ),
]


@pytest.mark.parametrize("texts", SIBLINGS)
def test_siblings_are_left_in_peace(project, texts):
    changes = [Library(project).add("lesson", {"text": text}) for text in texts]
    assert changes[1].similar == ()
    assert not review_items(project).items
    assert "differs" not in build_briefing(project).text


@pytest.mark.parametrize("texts", SIBLINGS)
def test_so_are_sibling_facts(project, texts):
    with Facts(project, use_model=False) as facts:
        for text in texts:
            facts.remember(text)
        assert not facts.pairs(10)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Install the packages with npm in the web app", "Install the packages with pnpm in the web app"),
        ("The billing worker listens on port 8001", "The billing worker listens on port 8002"),
        ("Staging uses port 5432", "Staging uses port 5433"),
        ("Staging uses 5432 for the database", "Staging uses 5433 for the database"),
        ("Worker 1 listens on port 8001", "Worker 1 listens on port 8002"),
        ("Use Python 3.11 for the build", "Use Python 3.12 for the build"),
        ("Python 3.11 runs the build", "Python 3.12 runs the build instead of 3.11"),
        ("Retry 3 times on a timeout", "Retry 5 times on a timeout"),
        ("타임아웃은 30 초로 둔다", "타임아웃은 60 초로 둔다"),
        ("Store all timestamps in UTC", "Store all timestamps in KST"),
        ("Use the staging database for tests", "Use the local database for tests"),
        ("Log bodies in the mail service", "Never log bodies in the mail service"),
        ("Backups are kept in the east bucket", "Backups are now kept in the west bucket"),
    ],
)
def test_another_value_for_the_same_thing_still_conflicts(earlier, later):
    assert seem_to_conflict(earlier, later) or corrects(later, earlier)
