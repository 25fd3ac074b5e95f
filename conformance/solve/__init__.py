"""Schemas as logic: find a value that satisfies a formula, or prove that there is none."""
