"""Opening each memory, and going on without one that is unavailable."""
