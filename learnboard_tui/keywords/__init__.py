"""Words: splitting, folding and comparing them, in English and Korean."""
