"""What opens over the board: forms, pickers and questions."""
