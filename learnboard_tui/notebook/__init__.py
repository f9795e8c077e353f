"""The notebook: reading and editing LEARNING.md.

model       Entry, Snapshot, Field, Change, ConflictError
book        Notebook: find, read and edit the file; every edit is one of its methods
library     Library: the same for all of a project's notebooks and the user's own, as one
search      SearchIndex(texts).search(query) -> positions; highlight_spans(query, text) -> spans
similar     similar_to(text, texts) -> [(position, likeness)]
            close_pairs(texts) -> [(first, second, likeness)]
scan        scan_tools(root, known=snapshot.tools) -> [FoundTool]
backups     list_backups(notebook) -> [Backup]; Notebook.restore(backup) puts one back
stats       velocity(dates, period), confidence_spread, category_spread, vote_spread, status_spread
history     lesson_dates(project, snapshot) -> a date or None for each lesson, with git's help
"""
