"""Correct implementations of the built-in contracts, written as an adopter would."""
