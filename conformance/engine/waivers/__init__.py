"""Known failures, which are reported and do not fail the run."""
