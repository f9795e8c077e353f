"""The project's files as the ledger sees them."""
