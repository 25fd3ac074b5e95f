"""Strings that sit on each side of every edge of a string check."""
