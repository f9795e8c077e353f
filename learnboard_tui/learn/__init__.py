"""Learning from past sessions and from instruction files."""
