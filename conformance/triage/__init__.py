"""From failures to findings: one for each root cause."""
