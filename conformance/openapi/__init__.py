"""An OpenAPI description as operations, parameters and responses."""
