"""ECMA-262 patterns: their syntax, safe matching, and their languages as automata."""
