"""Runs against live Velox servers."""
