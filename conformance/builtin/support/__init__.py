"""What the reference implementations share.

They import nothing from the rest of the package, so their agreement with it means something.
"""
