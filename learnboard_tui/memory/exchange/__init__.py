"""Moving facts in and out."""
