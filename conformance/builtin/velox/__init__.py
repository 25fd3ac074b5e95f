"""Velox: its rules, and a correct implementation of it."""
