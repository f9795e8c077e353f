"""Markdown as bytes, lines, blocks and cells."""
