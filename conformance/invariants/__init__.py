"""What must hold of an implementation, one invariant a file."""
