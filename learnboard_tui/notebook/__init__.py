"""The notebook: reading and editing LEARNING.md."""
