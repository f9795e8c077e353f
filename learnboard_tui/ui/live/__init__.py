"""Keeping the board in step with files and sessions."""
