"""The ledger as text for people."""
