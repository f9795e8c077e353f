"""The fact graph: lifecycle, search and its two stores."""
