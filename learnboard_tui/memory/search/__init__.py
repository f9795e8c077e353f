"""Finding facts by keyword and meaning."""
