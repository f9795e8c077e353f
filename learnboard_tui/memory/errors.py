"""What can go wrong with facts, beside an unknown id or a secret."""

from learnboard_tui.errors import LearnboardError


class FactError(LearnboardError):
    """A request that cannot be carried out as it stands. Nothing was changed."""


class StoreError(LearnboardError):
    """The database is unavailable, damaged, full or of a newer format."""


class ModelError(LearnboardError):
    """The embedding model cannot be fetched or loaded."""
