"""Stored text, diffs, steps and figures as styled text."""
