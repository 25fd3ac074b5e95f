"""A Velox server on the three transports. Its methods are `ping` and `echo`."""
