"""Sessions: the transcripts that clients keep, as steps, and an index of them."""
