"""Small notebooks whose reading rests on a rule of structure, each with the lessons in it."""

GUIDE = "# AGENTS.md\n## Commands\n- `make test`\n## Style\n- Two spaces\n## Data model\nA shop has tills.\n"
STRUCTURES = {
    # Guides
    GUIDE + "## Known gotchas of the till\n- It sleeps\n- It drifts\n": ["It sleeps", "It drifts"],
    GUIDE + "## Testing\n### Mistakes to avoid\n| Mistake | Fix |\n|--|--|\n| Naps | Poll |\n": ["Poll"],
    "# Till\n## Overview\nIt sells.\n## Setup\n- make\n## Layout\nAll in src.\n## Pitfalls\n- Naps\n": [
        "Naps"
    ],
    "# Lessons\n## Build\n- one\n## Setup\n- two\n## Architecture\n- three\n": ["one", "two", "three"],
    GUIDE + "## Things that bit us\n- It sleeps\n": ["It sleeps"],
    "# Till\nThis file gives guidance to Claude Code.\n## What it is\nA till.\n## Known issues\n- Naps\n": [
        "Naps"
    ],
    "# Instructions\nTake notes.\n# Tools\n## Browser\nUse it.\n# Lessons\n- Naps\n# Plan\nSell.\n": ["Naps"],
    # Write-ups
    "# Keys lack the locale\n## What happened\nAll.\n## Why\nSo.\n## What to do next time\n### A\nGo.\n": [
        "Keys lack the locale"
    ],
    # Codes
    "# L\n- E501: a\n- E502: b\n- E503: c\n": ["E501: a", "E502: b", "E503: c"],
    "# L\n- ORA-00001 is a twin\n": ["ORA-00001 is a twin"],
    "# L\n- one\n- two\n- ADR-003 picks Postgres\n": ["one", "two", "ADR-003 picks Postgres"],
    "# L\n- TS-001: a\n- TS-002: b\n": ["a", "b"],
    # Templates
    "---\ndescription: x\n---\n# Lessons\nThis file grows.\n\nThen:\n1. Write\n2. Ask\n\n## Patterns\n": [],
    "# L\n## Git\n- one\n## Progress\n- Week 1: [count] slips\n- Week 2: [count] slips\n": ["one"],
    "# L\n## [Date] - Sample\nIt broke.\n": [],
    "# L\n## Map\n| Id | On |\n|--|--|\n| L-1 | a |\n## L-1: a\n## L-2: b\n## L-3: c\n## M\n### S\nGo.\n": [
        *"abc"
    ],
    "# L\n## 1. Posts are redirected\n- a\n## 2. Rights\n- b\n- c\n": ["Posts are redirected", "Rights"],
    # Pointers
    "# Drag\n## What I learned\n- one\n## Files changed\n- `a/b.py` — the grid\n- c.ts: the store\n": ["one"],
    "# L\n## Git\n- one\n## Config files\n- Keep them sorted\n- Never commit a.env\n": [
        "one",
        "Keep them sorted",
        "Never commit a.env",
    ],
    "# L\n## Git\n- one\n## Related PRs\n- #412\n- #415\n## Commands used\n- `make all`\n": ["one"],
    "# L\n## Where things live\n- `docs/adr/` — decisions\n## Git\n- one\n": ["one"],
    # Siblings
    "# G\n## iOS\n### Keys\nWrap it.\n### Pods\n- a\n- b\n## Web\n### Fonts\nLoad.\n### Tabs\nSync.\n": [
        *("Keys", "Pods", "Fonts", "Tabs")
    ],
    "# N\n## Patterns That Work\n- a\n## Patterns That Don't Work\n- b\n- c\n## Pins\nThey run left.\n": [
        "a",
        "b",
        "c",
        "Pins",
    ],
    "# N\n## Mistakes\n- a\n## Wiring\n- b\n## Pins\nThey run left.\n## Fans\nThey hum.\n": [
        "a",
        "b",
        "Pins",
        "Fans",
    ],
    "# G\n## It resets\nSet it again.\n## Blink patterns\n| Sign | Fix |\n|--|--|\n| Red | Wait |\n": [
        "It resets",
        "Blink patterns",
    ],
    "# G\n## It resets\nSet it again.\n## Port map\n| Port | Use |\n|--|--|\n| 1 | Till |\n": [
        "It resets",
        "Port map",
    ],
    "# J\n## 2026-02-03 — Clocks\nIt was late.\n\n- **Ask.** Do.\n- **Log.** Do.\n": ["Clocks"],
    "# L\n## Never trust the lock file\n- a\n## Always pin the image\n- b\n## Ports\n- c\n- d\n": [
        "Never trust the lock file",
        "Always pin the image",
        "Ports",
    ],
    "# L\n## SDK\n### Status is a dict\n- a\n### Ids are long\n- b\n## Ours\n### Lazy import\n- c\n- d\n": [
        "Status is a dict",
        "Ids are long",
        "Lazy import",
    ],
    "# L\n## 2026-04-17 — Webhooks\n### What broke\nAll.\n### Done\n- a\n### To do\n- b\n": ["Webhooks"],
    "# L\n## Kabel\n**Was geschah:**\nEs riss.\n\n**Warum:**\nZu kurz.\n": ["Kabel"],
    # Folded, quoted and bare
    "# L\n\n<details>\n<summary>Pin it</summary>\n\nIt floats.\n- a\n\n</details>\n\n"
    "<details><summary><b>Freeze it</b></summary>\nIt ticks.\n</details>\n": ["Pin it", "Freeze it"],
    "# L\n- one\n\n<details>\n<summary>Older</summary>\n\n- two\n- three\n\n</details>\n": [
        "one",
        "two",
        "three",
    ],
    "# Lessons\n\n> Pin the image,\n> as it floats.\n\n> Freeze the clock.\n": [
        "Pin the image, as it floats.",
        "Freeze the clock.",
    ],
    "# Lessons\n\nWhat we learned here.\n\nPin the image.\n\nFreeze it so:\n\n```\nx\n```\n": [
        "Pin the image.",
        "Freeze it so:",
    ],
    "# Lessons\n\nRead this file first.\n\nMistakes go here, newest last.\n": [],
    # Ids and codes
    "# L\n- E501: wrap it\n- CVE-2024-3094 is in xz\n- S3: no folders\n": [
        "E501: wrap it",
        "CVE-2024-3094 is in xz",
        "S3: no folders",
    ],
    "# L\n## TS2345: narrow it\nText.\n## UTF-8: say so\nText.\n": ["TS2345: narrow it", "UTF-8: say so"],
    "# L\n- G5: one\n- G6: two\n": ["one", "two"],
    "# L\n- L-041: one\n- L-042: E501: two\n": ["one", "E501: two"],
    "# L\n\n## [001] Coupons\n**Rule:** Add up.\n\n---\n\n## [002] Index\n**Rule:** Rebuild.\n": [
        "Coupons",
        "Index",
    ],
    "# L\n## [LRN-20260712-001] insight\n### Summary\nFix: run it twice\n": ["Fix: run it twice"],
    # What 0.1 added to files that it read in another way
    "# L\n## 2026-04-17 — Hooks\n### Problem\nAll.\n### Why not\nSo.\n### Pin it\n**Date**: 2026-05-01\n": [
        "Problem",
        "Why not",
        "Pin it",
    ],
    "# L\n## A\n### Status is a dict\n- a\n## B\n### Imports\n- b\n### General\n- Pin it\n": [
        "Status is a dict",
        "Imports",
        "Pin it",
    ],
    GUIDE + "## Gotchas\n- It sleeps\n## General\n- Pin it\n": ["It sleeps", "Pin it"],
    # Hints
    "# L\n<!-- learnboard: one lesson -->\n## Git\n- a\n<!-- learnboard: no lessons -->\n## CI\n- b\n": [
        "Git"
    ],
    "# L\n<!-- learnboard: lessons -->\n## Never trust the lock file\n- a\n- b\n": ["a", "b"],
}
