"""Lists of links and unused templates are told by their structure."""

import pytest

from learnboard_tui.notebook.book import Notebook

LESSONS = "# 배포 메모\n\n## 배운 점\n\n- 마이그레이션은 배포 전에 돌린다\n- 캐시는 배포 뒤에 비운다\n\n"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (
            LESSONS
            + "## 더 볼 곳\n\n- [배포 안내](https://example.com/a)\n- 대시보드: https://example.com/b\n",
            2,
        ),
        (LESSONS + "## 핵심 코드\n\n- `src/deploy.ts` — 배포 진입점\n- `src/cache.ts` — 캐시 계층\n", 2),
        (LESSONS + "## Siehe auch\n\n- [Handbuch](docs/a.md)\n- <https://example.com/b>\n", 2),
        (LESSONS + "## 설정\n\n- `src/a.ts` — 손으로 고치지 않는다\n- `src/b.ts` — 수정 금지\n", 4),
        (LESSONS + "## Mirrors\n\n- Fetch from https://example.com/a\n- Push to https://example.com/b\n", 4),
        (
            "# 교훈\n\n알게 된 것이 있으면:\n\n1. 알맞은 제목 아래에 적는다\n2. 담당자에게 확인받는다\n\n"
            "## 패턴\n\n<!-- 패턴마다 하나 -->\n\n## 남은 문제\n\n- (내용을 적어 주세요)\n",
            0,
        ),
        ("# 교훈\n\n## 배포\n\n- 문제: [무엇이 잘못됐나]\n- 해결: [어떻게 고쳤나]\n", 0),
        ("# 교훈\n\n## [제목]\n\n- **상황**:\n- **원인**:\n- **해결**:\n", 0),
        ("# Lärdomar\n\n## Drift\n\n- Vad hände: [beskriv här]\n- Åtgärd: [beskriv här]\n", 0),
        ("# 읽을거리\n\n- [설치 안내](https://example.com/a)\n- 상태판: https://example.com/b\n", 0),
        ("# Lessons\n\n- [Guide](docs/a.md)\n- [Runbook](docs/b.md)\n- Back up before a deploy\n", 1),
        (LESSONS + "## 자료\n\n여기를 보라.\n\n- [안내](docs/a.md)\n- [절차](docs/b.md)\n", 2),
        (
            "# 교훈\n\n- [캐시는 끝에 비운다](https://example.com/a)\n- [순서를 지킨다](https://example.com/b)\n",
            2,
        ),
        (
            LESSONS
            + "## Pip\n\n- Pin numpy below 2: https://a.example\n- Build wheels on Linux (https://b.example)\n",
            4,
        ),
        ("# Notes\n\n- [Tests](docs/tests.md) - how we test\n- [배포](docs/deploy.md): 배포 절차 정리\n", 0),
        (LESSONS + "## 깊이 보기\n\n- [인증](docs/a.md) - 로그인과 토큰\n- [[배포 노트]]\n", 2),
        (
            "# Notes\n\n- [A](d/a.md) - keys\n- [B](d/b.md) - tax\n- [C](d/c.md) - never retry\n",
            3,
        ),
        ("# Memory\n\n## User\n\n- [Role](role.md) — data scientist\n- [Tone](tone.md) — short answers\n", 2),
        (LESSONS + "## 둘러볼 곳\n\n- [Why your tests are flaky and what to do](https://a.example)\n", 2),
        (LESSONS + "## 둘러볼 곳\n\n[장고](https://a.example)\n<https://b.example>\n", 2),
        (LESSONS + "## 둘러볼 곳\n\n- [장고][1]\n- [리액트][2]\n\n[1]: https://a.example\n", 2),
        (LESSONS + "- [이것][1]부터 읽는다\n\n[1]: https://a.example\n", 3),
        ("# Lessons\n\n## Never retry a purchase\n\nhttps://a.example/41\n", 1),
        ("# 교훈\n\n## 항목\n\n### 문제\n\n### 원인\n\n### 해결\n", 0),
        ("# Leçons\n\n## {{titre}}\n\n- Contexte : {{contexte}}\n- Leçon : {{leçon}}\n", 0),
        (LESSONS + "- 날짜는 YYYY-MM-DD 형식으로 쓴다\n- YYYY-MM-DD 형식만 받는다\n- Use YYYY-MM-DD\n", 5),
        (LESSONS + "- YYYY-MM-DD: 배운 것\n- [YYYY-MM-DD] 배운 것\n- **YYYY-MM-DD** — 배운 것\n", 2),
        ("# Lessons\n\n## Write all dates as YYYY-MM-DD\n\nThe importer reads no other form.\n", 1),
        (LESSONS + "## YYYY-MM-DD: Title\n\n**Mistake:** What went wrong\n**Rule:** What to do\n", 2),
        (LESSONS + "## 【标题】\n\n- **问题**：【描述问题】\n- **解决**：【描述方法】\n", 2),
        (LESSONS + "## Links\n\n- [Handbuch][a]\n- [Aufbau][b]\n", 2),
        ("# 교훈\n\n1. 배포 전에 백업한다\n2. 금요일에는 배포하지 않는다\n", 2),
    ],
)
def test_only_lessons_are_counted_and_one_can_be_added(project, root, text, count):
    (root / "LEARNING.md").write_text(text, encoding="utf-8")
    book = Notebook(project)
    assert len(book.read().lessons) == count
    book.add("lesson", {"text": "Close the pool before a fork"})
    assert len(book.read().lessons) == count + 1
