"""Command lines: what a line of shell would run."""
