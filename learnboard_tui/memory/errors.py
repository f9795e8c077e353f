"""What can go wrong with facts, beside an unknown id or a secret."""

from learnboard_tui.errors import LearnboardError


class FactError(LearnboardError):
    """A refused request. The request cannot be carried out as it stands, and nothing was changed."""


class StoreError(LearnboardError):
    """A failure of the store. The database is unavailable, damaged, full or of a newer format."""


class ModelError(LearnboardError):
    """A failure of the model. The embedding model cannot be fetched or loaded."""
