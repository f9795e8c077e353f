"""What counts as the same code: places in a file, and hashes of their tokens."""
