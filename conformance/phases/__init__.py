"""Where cases come from, and which phases each kind of target gets."""
