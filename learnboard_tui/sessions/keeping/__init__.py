"""Finding transcripts, reading them into the store, and taking them out again."""
