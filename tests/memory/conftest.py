from tests.memory.fixtures import clock, database_url, facts, offline, store

__all__ = ["clock", "database_url", "facts", "offline", "store"]
