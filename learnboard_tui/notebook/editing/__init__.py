"""From an operation to a safe write."""
