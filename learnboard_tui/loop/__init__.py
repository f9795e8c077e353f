"""What spans the three memories: briefing, recall, evidence, review and search."""
