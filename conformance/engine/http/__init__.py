"""Runs against services that speak HTTP."""
