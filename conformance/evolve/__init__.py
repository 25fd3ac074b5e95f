"""Questions about a schema itself: `diff` and `audit`."""
