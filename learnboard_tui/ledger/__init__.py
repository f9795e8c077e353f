"""The ledger: each fix that was tried, and its verdict."""
