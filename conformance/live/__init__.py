"""Checks of running services. Only this package imports schemathesis."""
