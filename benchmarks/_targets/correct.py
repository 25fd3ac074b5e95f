"""An adapter that is right about any schema: jsonschema-rs on exact numbers."""

import json
import sys
from decimal import Decimal

import jsonschema_rs

for line in sys.stdin:
    request = json.loads(line, parse_float=Decimal)
    if request["op"] == "hello":
        is_valid = jsonschema_rs.validator_for(request["schema"], validate_formats=False).is_valid
        reply = {"name": "jsonschema-rs"}
    else:
        try:
            accepted = is_valid(
                json.loads(request["text"], parse_float=Decimal, parse_constant=int)
            )
        except (ValueError, RecursionError):
            accepted = False
        reply = {"id": request["id"], "accepted": accepted}
    print(json.dumps(reply), flush=True)
