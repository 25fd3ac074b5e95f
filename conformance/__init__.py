"""A property-based conformance suite for JSON Schema contracts."""
