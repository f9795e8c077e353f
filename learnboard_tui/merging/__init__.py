"""Merging what a team commits: git's driver, `resolve`, and what a merge leaves for review."""
