"""Speaking to a running Velox server, on any transport, and judging what comes back."""
