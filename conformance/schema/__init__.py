"""Schemas: loading, references, drafts, patterns and the oracle."""
