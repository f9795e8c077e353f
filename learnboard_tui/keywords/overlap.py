"""How much two sets of words have in common. The hook imports this, so it imports nothing."""


def overlap(first: set[str] | frozenset[str], second: set[str] | frozenset[str]) -> float:
    """The Dice coefficient: 1 for equal sets, and 0 if they share nothing or are empty."""
    return overlap_of_counts(len(first & second), len(first), len(second))


def overlap_of_counts(shared: int, first_size: int, second_size: int) -> float:
    """`overlap`, for a caller that has counted the shared words already."""
    return 2 * shared / (first_size + second_size) if shared else 0.0
