"""What other regular expression engines make of a pattern."""
