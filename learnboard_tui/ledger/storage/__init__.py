"""The log, its index and all SQL, and a session's private files."""
