"""Moving verdicts in and out."""
