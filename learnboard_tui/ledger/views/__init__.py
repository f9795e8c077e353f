"""The ledger as text, for people and for briefings."""
