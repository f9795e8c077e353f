"""learnboard. `docs/api.md` lists the names that are offered; the rest is internal."""
