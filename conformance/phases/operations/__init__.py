"""A whole API, checked operation by operation against its OpenAPI description."""
