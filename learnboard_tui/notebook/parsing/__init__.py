"""From Markdown to entries."""
