"""python-tuf, as its client reads metadata and as its repository signs it."""

from tuf.api.metadata import Metadata, Targets
from tuf.api.serialization import DeserializationError, SerializationError


class Adapter:
    def hello(self, request):
        return {"name": "python-tuf", "can": ["emit", "canonical"], "reusable": True}

    def check(self, request):
        try:
            metadata = Metadata.from_bytes(request["text"].encode(errors="surrogatepass"))
            if not isinstance(metadata.signed, Targets):
                return {"accepted": False, "reason": "not targets"}
            signed = metadata.signed_bytes.decode()
        except (DeserializationError, SerializationError) as error:
            return {"accepted": False, "reason": str(error.__cause__)}
        return {"accepted": True, "emitted": metadata.to_bytes().decode(), "canonical": signed}
