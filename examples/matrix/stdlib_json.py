"""What the Python validators share: `json` reads and writes, and canonicaljson signs."""

import json
from collections.abc import Callable
from importlib.metadata import version

from canonicaljson import encode_canonical_json


class JsonAdapter:
    library: str

    def compile(self, schema: dict) -> Callable[[object], object]:
        """A function that returns the document to go on with, or raises `ValueError`."""
        raise NotImplementedError

    def hello(self, request: dict) -> dict:
        self.validate = self.compile(request["schema"])
        about = {"name": self.library, "version": version(self.library)}
        return about | {"can": ["emit", "canonical"], "profile": "canonicaljson"}

    def check(self, request: dict) -> dict:
        try:
            document = self.validate(json.loads(request["text"]))
            canonical = encode_canonical_json(document).decode()
        except ValueError as error:
            return {"accepted": False, "reason": str(error)}
        return {"accepted": True, "emitted": json.dumps(document), "canonical": canonical}
