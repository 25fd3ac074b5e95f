"""A script, alone in its folder so that none of our modules can shadow one of the user's."""
