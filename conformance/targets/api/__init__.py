"""A whole API as a target: its resources, their controls, and the guard on writes."""
