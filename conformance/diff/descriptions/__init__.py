"""Comparing two OpenAPI descriptions: can a client of the one use a server of the other?"""
