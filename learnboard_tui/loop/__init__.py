"""What spans the memories. Looking writes nothing, and a broken memory is named, never raised.

briefing    build_briefing(project) -> Briefing; below_cut(project, snapshot) -> lesson ids
evidence    lesson_evidence(project, snapshot) -> {id: Evidence}; cite_lesson; record_use
journal     state_files(project) -> the paths to watch
keeper      start_keeper(project, client): the sessions are read in the background
review      review_items(project) -> Review
settling    settle(project, item, choice), suggestion_to_lesson, suggestion_to_fact -> Outcome; undo
search      Finder(project).search(query) -> [Hit]
stats       collect_stats(project) -> Stats; write_stats
recall      recall(project, prompt, shown) -> the lessons and facts that clearly match
block       write_block(project, path, text): the briefing in a file such as AGENTS.md
drafts      draft_breakthroughs(project) -> the suggestions made
"""
