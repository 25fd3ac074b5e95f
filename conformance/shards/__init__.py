"""A run in parts. Each part keeps what the target said, and one ordinary run judges it all."""
