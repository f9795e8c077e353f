"""SQLite without the `sqlite3` package, which adds only date adapters, at a tenth of a hook call."""

try:
    from _sqlite3 import DatabaseError, Error, OperationalError, connect
except ImportError:  # That module is private to CPython.
    from sqlite3 import DatabaseError, Error, OperationalError, connect

__all__ = ["DatabaseError", "Error", "OperationalError", "connect"]
