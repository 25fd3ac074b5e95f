"""Seeded values and damaged texts for the differential tests."""

from decimal import Decimal

WORDS = ["", "a", "b", "no", "null", "1.0", "010", "2024-01-02", "é😀", 'a"\\/\n\t', "/*,]//", "<<"]
NUMBERS = [0, -7, 100, 10**20, Decimal("0.1"), Decimal("-2.50"), Decimal("3.0")]


def random_value(rng, depth=3):
    kind = rng.randrange(5 if depth else 3)
    if kind < 3:
        return rng.choice([WORDS, NUMBERS, [None, True, False]][kind])
    items = [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return items if kind == 3 else {rng.choice(WORDS): item for item in items}


def mutated(rng, text, alphabet):
    for _ in range(rng.randrange(3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(["", *alphabet]) + text[at + rng.randrange(2) :]
    return text
