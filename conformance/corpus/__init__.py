"""Regression corpora: cases kept as plain data, one a file."""
