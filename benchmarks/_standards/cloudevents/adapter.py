"""The Python SDK, as it reads and writes a structured message."""

from cloudevents.core.exceptions import BaseCloudEventException
from cloudevents.core.formats.json import JSONFormat


class Adapter:
    def hello(self, request):
        return {"name": "sdk-python", "can": ["emit"], "reusable": True}

    def check(self, request):
        try:
            event = JSONFormat().read(None, request["text"])
        except (BaseCloudEventException, ValueError) as error:
            return {"accepted": False, "reason": str(error)}
        return {"accepted": True, "emitted": JSONFormat().write(event).decode()}
