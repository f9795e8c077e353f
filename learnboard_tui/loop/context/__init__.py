"""Choosing and fitting what an agent is told."""
