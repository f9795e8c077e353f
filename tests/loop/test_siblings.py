"""The same rule about two things is neither a repeat nor a correction."""

import pytest

from learnboard_tui.keywords.conflicts import corrects, seem_to_conflict
from learnboard_tui.loop.briefing import build_briefing
from learnboard_tui.loop.review import review_items
from learnboard_tui.memory.facts import Facts
from learnboard_tui.notebook.library import Library

SIBLINGS = [
    ("Format C files with the shared style", "Format C++ files with the shared style"),
    ("Rate-limit authenticated calls at the gateway", "Rate-limit unauthenticated calls at the gateway"),
    ("Log internal errors at the gateway", "Log external errors at the gateway"),
    ("Encrypt the files that are copied to S3", "Encrypt the files that are copied from S3"),
    ("Check the schema when converting CSV to JSON", "Check the schema when converting JSON to CSV"),
    ("동기 함수에는 타입 힌트를 붙인다", "비동기 함수에는 타입 힌트를 붙인다"),
    ("배포 전에 운영 설정을 백업한다", "배포 전에 운영 설정을 검증한다"),
    ("Every list endpoint must be authenticated", "Every list endpoint must be paginated"),
    ("Add an index to `carts.owner_id` for the export", "Add an index to `refunds.owner_id` for the export"),
    ("Stripe webhooks must be verified before parsing", "GitLab webhooks must be verified before parsing"),
    ("배포 전에 메일 큐를 반드시 비운다", "배포 전에 결제 큐를 반드시 비운다"),
    ("Close every Redis connection in teardown", "Close every Kafka connection in teardown"),
    ("Always scan uploaded images for malware", "Always scan uploaded archives for malware"),
    ("Set the billing queue timeout to 30s", "Set the search queue timeout to 5s"),
    ("The linter needs the tomli shim on Python 3.11", "The linter needs the tomli shim on Python 3.12"),
    ("Skip the flaky upload test under Node 18.", "Skip the flaky upload test under Node 20."),
    ("Skip the flaky upload test on Windows", "Skip the flaky upload test on macOS"),
    ("Turn off the request tracing in production", "Turn off the request tracing in staging"),
    ("린터는 파이썬 3.11에서 tomli 심이 필요하다", "린터는 파이썬 3.12에서 tomli 심이 필요하다"),
    ("불안정한 업로드 테스트는 윈도우에서 건너뛴다", "불안정한 업로드 테스트는 리눅스에서 건너뛴다"),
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
    briefing = build_briefing(project).text
    assert "differs" not in briefing
    assert all(text in briefing for text in texts)


@pytest.mark.parametrize(
    "texts",
    [
        ("Never force-push to the main branch", "Don't force-push to the main branch"),
        ("커밋 전에 린트를 실행한다", "커밋 전에 린트를 실행하세요"),
        ("빌드에는 항상 pnpm을 쓴다", "빌드에는 항상 pnpm을 씁니다"),
        ("Close the idle connection in teardown", "Close the idle connections in teardown"),
    ],
)
def test_grammar_and_politeness_are_no_conflict(project, texts):
    for text in texts:
        Library(project).add("lesson", {"text": text})
    assert "differs" not in build_briefing(project).text
    assert "conflict" not in [item.kind for item in review_items(project).items]


@pytest.mark.parametrize("form", ["- [{}] {}\n", "## {}\n\n- {}\n- Be brief\n\n"])
@pytest.mark.parametrize("other", ["Wait 5 s for the port to close", "Wait 9 s for the port to close"])
def test_a_bullet_is_briefed_with_its_tag_or_heading(project, root, form, other):
    lessons = {"Windows": "Wait 5 s for the port to close", "Linux": other}
    (root / "LEARNING.md").write_text(
        "# Lessons\n\n" + "".join(form.format(*each) for each in lessons.items())
    )
    briefing = build_briefing(project).text
    assert all(f"({scope}) {text}" in briefing for scope, text in lessons.items())


@pytest.mark.parametrize("texts", SIBLINGS)
def test_so_are_sibling_facts(project, texts):
    with Facts(project, use_model=False) as facts:
        for text in texts:
            facts.remember(text)
        assert not facts.pairs(10)


@pytest.mark.parametrize(
    ("sentence", "one", "other"),
    [
        ("The wheel build crashes on {}", "3.11", "3.12"),
        ("The wheel build crashes on Ubuntu {} runners", "22.04", "24.04"),
        ("The wheel build crashes with NumPy {}", "1.26", "2.0"),
        ("The export endpoint pages its results in v{}", "1", "2"),
        ("Pass the legacy flag for Node.js {}", "18", "20"),
        ("Clear the build cache when you use Java {}", "17", "21"),
        ("Retry the upload if the status is {}", "502", "503"),
        ("Clear the build cache every week on node-{}", "1", "2"),
        ("Parse the settings with {}", "tomli on Python 3.10", "tomllib on Python 3.11"),
        ("Pin numpy below 2 (Python {})", "3.11", "3.12"),
        ("Run the migrations by hand against Postgres {}", "14", "16"),
        ("Clear the build cache after upgrading to Node {}", "18", "20"),
        ("Skip the slow tests for Python >= {}", "3.11", "3.12"),
        ("Restart the worker in region {}", "us-east-1", "us-west-2"),
        ("The date picker loses its focus in {}", "Safari", "Firefox"),
        ("Check the signatures of webhooks from {}", "Stripe", "GitHub"),
        ("{} must be running for the queue tests", "Redis", "Postgres"),
        ("{0[0]} accounts can create {0[1]} projects", ("Free", 3), ("Pro", 50)),
        ("Run the {} before committing", "linter", "tests"),
        ("Set {} before the integration tests", "DATABASE_URL", "REDIS_URL"),
        ("Tests that touch {} need the container", "S3", "SQS"),
        ("Large images are rejected by the {} endpoint", "avatar", "banner"),
        ("커밋 전에 {} 실행한다", "린트를", "테스트를"),
        ("{} 서버 포트는 8080이다", "스테이징", "운영"),
        (
            "The {0[0]} service {0[1]} for its queue",
            ("billing", "uses Postgres"),
            ("search", "now uses Redis"),
        ),
        ("The {0[0]}API listens on port {0[1]}", ("", 3000), ("admin ", 4000)),
        ("{0[0]} the gateway in {0[1]}tests", ("Mock", ""), ("Do not mock", "smoke ")),
        ("Use a queue instead of threads in the {} service", "mail", "upload"),
        ("For now, never log bodies in the {} service", "mail", "upload"),
        ("{} close the cursor after a query", "Always", "Don't forget to"),
        ("Run the migrations before seeding{}", "", ", or the seed will not work"),
        ("휠 빌드는 Node {} 환경에서는 실패한다", "18", "20"),
        ("빌드 캐시는 자바 {}일 때 지운다", "17", "21"),
        ("빌드 캐시는 자바 {}을 쓸 때 지운다", "17", "21"),
        ("날짜 선택기는 {}에서만 포커스를 잃는다", "Safari", "Firefox"),
    ],
)
def test_another_place_or_version_is_another_matter(sentence, one, other):
    earlier, later = sentence.format(one), sentence.format(other)
    assert not seem_to_conflict(earlier, later) and not corrects(later, earlier)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Use Python 3.11", "Use Python 3.12"),
        ("For the build use Python 3.11", "For the build use Python 3.12"),
        ("When building, use Python 3.11", "When building, use Python 3.12"),
        ("For builds use Python 3.11", "For builds use Python 3.12"),
        ("이 도구는 파이썬 3.11을 빌드에서 쓴다", "이 도구는 파이썬 3.12를 빌드에서 쓴다"),
        ("On Windows, use Python 3.11", "On Windows, use Python 3.12"),
        ("When you build the wheels, use Python 3.11", "When you build the wheels, use Python 3.12"),
        ("Use Node 18 on Ubuntu 22.04", "Use Node 20 on Ubuntu 22.04"),
        ("The nightly job runs on Python 3.11", "The nightly job now runs on Python 3.12"),
        ("Keep the audit logs for 30 days", "Keep the audit logs for 90 days"),
        ("Keep the audit logs for the last 30 days", "Keep the audit logs for the last 90 days"),
        ("Send the rows in batches of 100", "Send the rows in batches of 500"),
        ("Run the tests with 4 workers", "Run the tests with 8 workers"),
        ("If the upload fails, retry 3 times", "If the upload fails, retry 5 times"),
        ("Write the commit messages in English", "Write the commit messages in Korean"),
        ("빌드에는 파이썬 3.11을 쓴다", "빌드에는 파이썬 3.12를 쓴다"),
        ("빌드에는 파이썬 3.11 버전을 사용한다", "빌드에는 파이썬 3.12 버전을 사용한다"),
        ("업로드 재시도는 3번까지 한다", "업로드 재시도는 5번까지 한다"),
        ("파이썬 3.11을 사용한다", "파이썬 3.12를 사용한다"),
        ("개발 서버는 8001 포트에서 돈다", "개발 서버는 8002 포트에서 돈다"),
        ("윈도우에서는 파이썬 3.11을 쓴다", "윈도우에서는 파이썬 3.12를 쓴다"),
        ("Install the packages with npm in the web app", "Install the packages with pnpm in the web app"),
        ("The billing worker listens on port 8001", "The billing worker listens on port 8002"),
        ("Staging uses port 5432", "Staging uses port 5433"),
        ("Staging uses 5432 for the database", "Staging uses 5433 for the database"),
        ("Worker 1 listens on port 8001", "Worker 1 listens on port 8002"),
        ("Use Python 3.11 for the build", "Use Python 3.12 for the build"),
        ("Python 3.11 runs the build", "Python 3.12 runs the build instead of 3.11"),
        ("Retry 3 times on a timeout", "Retry 5 times on a timeout"),
        ("타임아웃은 30 초로 둔다", "타임아웃은 60 초로 둔다"),
        ("빌드할 때 소스 맵을 활성화한다", "빌드할 때 소스 맵을 비활성화한다"),
        ("Enable source maps in the build", "Disable source maps in the build"),
        ("Run `npm test` before a commit", "Run `pnpm test` before a commit"),
        ("The docs are hosted on Netlify", "The docs are hosted on Vercel"),
        ("The limit is 100 calls per minute", "The limit is 100 calls per second"),
        ("npm 대신 pnpm을 쓴다.", "pnpm 대신 npm을 쓴다."),
        ("파이썬 버전은 3.11이다.", "파이썬 버전은 3.12이다."),
        ("세션은 Redis에 저장한다.", "세션은 Postgres에 저장한다."),
        ("Heroku hosts the staging app", "Fly now hosts the staging app"),
        ("Run jest for the unit tests", "Correction: use vitest for the unit tests"),
        ("Use default exports in components", "Avoid default exports in components"),
        ("The upload limit is 10 MB", "The limit for uploads is 25 MB"),
        ("Store all timestamps in UTC", "Store all timestamps in KST"),
        ("Use the staging database for tests", "Use the local database for tests"),
        ("Log bodies in the mail service", "Never log bodies in the mail service"),
        ("Backups are kept in the east bucket", "Backups are now kept in the west bucket"),
    ],
)
def test_another_value_for_the_same_thing_still_conflicts(earlier, later):
    assert seem_to_conflict(earlier, later) or corrects(later, earlier)


@pytest.mark.parametrize(
    ("earlier", "later", "is_marked"),
    [
        ("Stamp each audit row in the database", "Stamp audit rows with `clock::now`", False),
        ("Draft invoices can be paid", "Invoice states: draft, paid, superseded", False),
        ("The export job signs its own files", "Old export files are replaced on each deploy", False),
        (
            "Cache keys hold the tenant and expire on the day of a deploy",
            "Hash the tenant, not the cache keys",
            False,
        ),
        (
            "Pin the fonts (https://a.example/shop/pull/12)",
            "Trim logs (https://a.example/shop/pull/34)",
            False,
        ),
        ("Uploads with a checksum are stored at once", "Store uploads without a virus scan", False),
        ("The price cache lives in Redis for half an hour", "The price cache moved to Memcached", True),
        ("Sign release tags with the team key from the vault", "Release tags are no longer signed", True),
        ("Write browser tests with Cypress", "Playwright replaces Cypress for browser tests", True),
        ("Format the dates with moment", "We no longer format dates with moment", True),
    ],
)
def test_a_correction_takes_up_the_earlier_lessons_own_matter(project, earlier, later, is_marked):
    for text in (earlier, later):
        Library(project).add("lesson", {"text": text})
    assert ("differs" in build_briefing(project).text) == is_marked
