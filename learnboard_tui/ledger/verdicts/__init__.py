"""What is denied, and what a check means."""
