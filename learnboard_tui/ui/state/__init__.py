"""What the board holds of each project, and of all of them."""
