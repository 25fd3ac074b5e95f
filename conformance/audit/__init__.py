"""Where a schema fails to keep its own promises."""
