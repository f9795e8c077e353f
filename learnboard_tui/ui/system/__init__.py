"""The terminal, the clipboard, the editor, and mends to Textual."""
