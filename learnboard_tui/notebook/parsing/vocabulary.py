"""The words by which sections, columns and values are known, as lists separated by commas."""

SECTIONS = {
    "lesson": """lessons learned, lessons learnt, lessons, learnings, learned lessons, lesson log,
        lessons log, learning log, entries, log, 교훈, 배운 교훈, 배운 것, 배운 점, 학습 내용,
        학습된 교훈, 학습한 교훈, 교훈 목록, 教訓, 学び, 学んだこと, 得られた教訓, 教训, 经验教训,
        經驗教訓, 经验, lecciones aprendidas, lições aprendidas, lezioni apprese, leçons,
        leçons apprises, erkenntnisse""",
    "suggestion": """pending suggestions, suggestions, suggestions log, suggestion log, ai suggestions,
        accepted suggestions, rejected suggestions, open suggestions, proposals, 제안, 제안 사항,
        대기 중인 제안, 보류 중인 제안, 제안 기록, 제안 목록, 개선 제안, 提案, 保留中の提案, 提案ログ,
        建议, 待定建议, 待处理建议, 建議, sugerencias, suggerimenti""",
    "tool": """tools, tools used, tools in use, tool registry, tool inventory, available tools,
        preferred tools, known tools, tools and stack, tools and environment, toolbox, tech stack,
        stack, 도구, 도구 목록, 사용 도구, 기술 스택, ツール, 技術スタック, 工具, 技术栈, herramientas,
        strumenti, outils""",
    "request": "user requests, requests, 사용자 요청, 요청, ユーザーの要望, ユーザーリクエスト, 用户请求",
    "observation": "ai observations, observations, ai 관찰, 관찰, aiの観察, 観察, ai观察, 观察",
    "stats": """stats, statistics, metrics, learning stats, learning statistics, session stats,
        quick stats, 통계, 統計, 统计, estadísticas, statistiche, statistiques""",
    "ignore": """format, entry format, lesson format, file format, template, entry template,
        lesson template, example entry, sample entry, example, example lesson, how to use,
        how to use it, usage, how it works, how this works, instructions, agent instructions,
        instructions for ai, ai instructions, curation rules, legend, status definitions,
        confidence levels, confidence scale, voting, vote scale, table of contents, contents, toc,
        about, purpose, original prompt, original request, see also, changelog, revision history,
        promotion candidates, promotion rules, categories, 형식, 작성 형식, 기록 형식, 템플릿, 사용법,
        사용 방법, 작성 규칙, 기록 규칙, 작성 방법, 목차, 범례, フォーマット, 形式, テンプレート,
        使い方, 書き方, 記録ルール, 運用ルール, 目次, 格式, 记录格式, 模板, 使用说明, 使用方法, 目录,
        formato, plantilla""",
    # These hold lessons in a file of bullets, and talk about the lessons in any other.
    "aside": """templates, index, references, related, links,
        rules, guidelines, overview, introduction, summary, notes, conclusion, next steps, todo,
        open questions, resources, status, maintenance, quick reference, checklist, 규칙, 개요, 요약,
        ルール, 概要, まとめ, 规则, 概述, 总结, 说明""",
}

GENERAL = "General"
"""The heading that is made for lessons without a category."""

# A heading that holds one of these names a group of lessons, and is not one itself.
GROUP_WORDS = """lessons, learnings, gotchas, pitfalls, mistakes, corrections, patterns, insights,
    takeaways, decisions, preferences, tips, practices, discoveries, findings, principles, guardrails,
    directives, entries, 교훈, 실수, 패턴, 教訓, 学び, 教训, 经验, 踩坑"""

# In a guide, a heading that holds one of these anywhere opens the part that has the lessons.
LESSON_WORDS = """lesson, lessons, learning, learnings, learned, learnt, gotcha, gotchas, pitfall, pitfalls,
    mistake, mistakes, corrections, takeaways, footguns, traps, quirks, caveats, troubleshooting, napkin,
    교훈, 배운, 실수, 주의사항, 教訓, 学び, 教训, 经验, 踩坑"""
LESSON_PHRASES = """known issues, known problems, common issues, common errors, common problems, bit us,
    bitten, watch out, to avoid, hard way, anti patterns, antipatterns, 알려진 문제, 주의할 점"""
# The first or last word of a heading that describes a project.
GUIDE_WORDS = """project, overview, about, commands, scripts, setup, installation, install, started, start,
    prerequisites, requirements, architecture, structure, layout, stack, dependencies, environment,
    variables, configuration, files, directories, modules, endpoints, features, development, build,
    프로젝트, 개요, 명령어, 구조, 설치, 스택, 아키텍처, 概要, コマンド, 構成, 概述, 命令, 结构, 架构"""
# Those of them that no one uses for a category of lessons.
PROJECT_WORDS = """overview, commands, structure, layout, stack, prerequisites, started, 개요, 명령어, 구조,
    스택, 概要, コマンド, 構成, 概述, 命令, 结构"""
# The first or last word of a heading over a list of places to look.
POINTER_WORDS = """files, file, paths, docs, documents, documentation, references, links, resources, sources,
    reading, related, commits, prs, tickets, urls, where, directories, folders, locations, commands,
    파일, 참고, 링크, 자료, 参考, 関連ファイル, 相关文件, 参考资料"""

COLUMNS = {
    "id": "#, id, no, nr, num, number, n, ref, lesson id, 번호, 番号, 编号, 序号, 編號",
    "date": """date, logged, added, date added, created, recorded, learned on, discovered, first seen,
        day, timestamp, modified, 날짜, 일자, 일시, 작성일, 日付, 日時, 日期, 时间, fecha, data, datum""",
    "category": """category, area, topic, domain, type, kind, tag, tags, component, 분류, 카테고리,
        범주, 영역, 분야, 유형, カテゴリ, カテゴリー, 分類, 種別, 类别, 分类, 类型, 類別, categoría,
        categoria, catégorie, kategorie""",
    "confidence": """confidence, conf, certainty, confidence level, 신뢰도, 확신도, 확신, 信頼度,
        確信度, 確度, 置信度, 信心, 可信度, confianza, confiance""",
    "sessions": """sessions, session count, uses, times used, times applied, hits, occurrences,
        recurrence count, 세션, 세션 수, セッション, セッション数, 会话, 会话数, 次数""",
    "status": "status, state, 상태, 状態, ステータス, 状态, 狀態, estado, stato, statut",
    "votes": "votes, vote, score, rating, 투표, 득표, 추천, 점수, 投票, 票, 票数, 评分, voto, votos",
    "version": "version, ver, 버전, バージョン, 版本",
}

# The column that holds an entry's text, the best first. These also tell what a table is.
TEXT_COLUMNS = {
    "lesson": """lesson, lesson learned, lessons learned, lessons, learning, learnings, key learning,
        key lesson, what we learned, what i learned, learned, takeaway, key takeaway, insight,
        key insight, what to do instead, do instead, 교훈, 배운 점, 배운 것, 학습 내용, 教訓, 学び,
        教训, 经验, 经验教训, lección, lição, lezione, leçon""",
    "suggestion": """suggestion, idea tool, idea, proposal, 제안, 제안 내용, 아이디어, 提案, アイデア,
        建议, 建議""",
    "request": "tool change, request, need expressed, 요청, 要望, 请求",
    "observation": "observation, 관찰, 観察, 观察",
    "tool": "tool, tools, technology, package, library, 도구, ツール, 工具",
}
# These make a table one of lessons only where it does not illustrate some other lesson.
REMEDY_COLUMNS = """rule, prevention rule, prevention, correction, correct approach, fix, solution,
    workaround, resolution, remedy, gotcha, pitfall, pattern, finding, mistake, what went wrong,
    problem, issue, decision, 규칙, 재발 방지, 해결, 해결책, 해결 방법, 대책, 실수, 문제, ルール,
    再発防止, 対策, 解決策, 問題, 规则, 正确做法, 解决方案, 解决, 修复, 问题, regla, regra, règle, regel"""
PLAIN_COLUMNS = """summary, text, title, name, description, note, entry, content, 내용, 이름, 内容,
    名前, 名称"""
LEGEND_COLUMNS = "meaning, means, definition, metric, value, count, 의미, 뜻, 수치, 意味, 含义"

# With the columns above, the labels and sub-headings that are parts of one lesson.
FIELDS = """context, background, situation, scenario, trigger, symptom, symptoms, error, bug, cause,
    root cause, why, reason, rationale, why it matters, what happened, what failed, what worked,
    failure mode, detection, detection signal, impact, result, outcome, effect, evidence, details,
    detail, action, suggested action, how to apply, application, applies to, apply when, when, scope,
    instead, wrong, right, correct, bad, good, example, source, metadata, priority, severity, related,
    files, verification, challenge, discovery, the problem, the fix, the solution, the lesson, the rule,
    증상, 원인, 상황, 배경, 맥락, 결과, 이유, 적용, 효과, 요약, 현상, 症状, 原因, 状況, 背景, 事象,
    解決, 対応, 結果, 理由, 何が起きたか, 现象, 根因, 场景, 错误, 结果, 影响, 失敗模式, 預防規則,
    what broke, guidance, why this matters, when to apply, examples, what didn't work, why this works,
    what we tried, what i tried, attempted solutions, working solution, final solution, root cause analysis,
    problem statement, problem description, steps to reproduce, investigation steps, prevention strategies,
    next time, what to do, what to do next time, investigation, problema, causa, solución, solução,
    erro, contexto, erreur, problème, ursache, lösung"""
STORY_OPENINGS = """problem, the problem, symptom, symptoms, what happened, what broke, what went wrong,
    problem statement, problem description, context, background, situation, 문제, 증상, 상황, 배경,
    問題, 症状, 状況, 背景, 问题, 现象"""
# Labels of lines that speak about the file.
FILE_NOTES = """last updated, updated, last reviewed, purpose, format, usage, note, source, project,
    owner, author, maintainer, version, created, scope, categories, total, how to use, 최종 수정, 목적,
    형식, 最終更新, 最后更新"""

# The figures that `write_stats` keeps current, by the other names that files give them.
FIGURES = {
    "Total lessons": """lessons, total lessons learned, lessons learned, lesson count, total learnings,
        learnings, total entries, 총 교훈, 총 교훈 수, 교훈 수, 전체 교훈, 教訓の数, 教訓数, 教训总数""",
    "Confirmed lessons": "confirmed, 확정된 교훈",
    "Pending suggestions": "suggestions pending, open suggestions, 대기 중인 제안",
    "Accepted suggestions": """suggestions accepted, approved suggestions, guidelines, 채택된 제안,
        승인된 제안""",
    "Tools": "total tools, tool count, 도구, 도구 수",
    "Last updated": "updated, last update, 마지막 업데이트, 최종 수정, 最終更新, 最后更新",
}

CONFIDENCE = {
    "confirmed": """confirmed, verified, proven, certain, validated, 확정, 확인됨, 확인, 검증됨, 確定,
        確認済み, 已确认, 已验证""",
    "high": "high, very high, strong, h, 높음, 매우 높음, 상, 高, 高い, alta, haute, hoch, 🟢",
    "medium": "medium, med, mid, moderate, m, 중간, 보통, 중, 中, 中程度, 中等, media, moyenne, mittel, 🟡",
    "low": "low, very low, weak, tentative, l, 낮음, 하, 低, 低い, baja, bassa, faible, niedrig, 🔴",
}
STATUS = {
    "pending": "pending, open, new, proposed, 대기, 대기 중, 보류, 保留, 未対応, 待定, 待处理, ⏳",
    "in-review": """in review, review, under review, reviewing, in progress, 검토 중, 검토, 検討中,
        レビュー中, 审核中""",
    "accepted": """accepted, approved, adopted, done, implemented, applied, promoted, 승인, 승인됨,
        채택, 수락, 완료, 承認, 採用, 完了, 已接受, 已采纳, 已完成, ✅, ✓, ✔""",
    "rejected": """rejected, declined, dismissed, dropped, wontfix, wont fix, 거절, 거절됨, 거부, 반려,
        기각, 却下, 不採用, 已拒绝, 拒绝, ❌, ✗, ✘""",
}


def listed(words: str) -> list[str]:
    return [word.strip() for word in words.split(",")]
