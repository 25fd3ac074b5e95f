"""Reports: each is a writer that consumes the events of a run."""
