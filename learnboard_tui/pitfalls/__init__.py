"""Pitfalls: what agents get wrong here again and again, learned with no model and no typing."""
