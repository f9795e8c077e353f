"""What each session was shown and cited."""
