"""The phases of a whole API, and the scenarios that they play."""
