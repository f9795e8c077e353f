"""All of the user's projects at once: their figures, and one search across them."""
