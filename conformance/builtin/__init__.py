"""The code of the contracts that ship with the package, one a folder.

The manifests in `schemas/` name it. Nothing else in the package does, but for `serve`.
"""
