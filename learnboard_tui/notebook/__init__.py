"""Reading and editing LEARNING.md. Start at `book.Notebook`, or `library.Library` for all notebooks."""
