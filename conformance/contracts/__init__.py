"""Contracts: a schema, the roles of its places, its versions and its rules."""
