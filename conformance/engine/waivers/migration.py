"""The one migration of stored waivers, as they are read: a `message` of old becomes a `code`."""

import glob
import re

from msgspec.structs import replace

from conformance.engine.waivers.waiver import ACCEPTED, CRASH, Waiver

# `*` stands for any words, and `{}` for what narrows the waiver further.
_CODES = {
    "the server sends what is not one JSON message": "frame-garbled",
    "an id comes back as another type": "reply-id-retyped",
    "a large id comes back rounded": "reply-id-rounded",
    "a reply has another id than its request": "reply-id-wrong",
    "a request is answered twice": "request-answered-twice",
    "a message without an id is answered": "notification-answered",
    "a message with an id is never answered": "message-unanswered",
    "an invalid message with an id is ignored": "invalid-message-ignored",
    "an unknown method does not get -32601": "wrong-error-code",
    "an invalid message gets a result": "invalid-message-served",
    "the connection is closed on a valid message": "connection-closed",
    "after a bad message, the connection is open but the next request is not answered": (
        "connection-stuck"
    ),
    "the server hangs": "hang",
    "the server dies, or takes no new connection": "server-dies",
    "one payload gets different replies on two transports": "transports-differ",
    "messages that arrive together are not each answered": "frames-together",
    "a message that arrives in pieces is mishandled": "frame-split",
    "a message in several WebSocket frames is mishandled": "frame-fragmented",
    "multi-byte text is mishandled": "frame-multi-byte",
    "a message of some lengths is mishandled": "frame-length",
    "the server sends an invalid {}: `{}` fails*": "response-breaks-schema",
    "a reply breaks the rule {}": "response-breaks-rule",
    "the response breaks the rule {}": "response-breaks-rule",
    "the * breaks its schema's `{}`": "response-breaks-schema",
    "the * has a decimal as a JSON number": "decimal-as-number",
    "the * is not JSON": "output-not-json",
    "HTTP {} *is not among the documented responses": "response-status-undocumented",
    "the target crashes: {}": "crash",
    "an invalid body is accepted": "invalid-document-accepted",
    "a redemption with * is accepted": "invalid-document-accepted",
    "a key of an allowed length is refused": "key-refused",
    "the same key, sent twice, redeems twice": "key-spends-twice",
    "the same key, sent at once, redeems more than once": "key-spends-in-race",
    "a request that was refused has spent all the same": "refusal-spends",
    # The titles of schemathesis's checks.
    "undocumented Content-Type": "response-media-type",
    "missing Content-Type header": "response-media-type",
    "malformed media type": "response-media-type",
    "missing required response headers": "response-header",
    "response header does not conform to the schema": "response-header",
    "deleted resource still available": "deleted-resource-served",
    "created resource not found": "created-resource-missing",
}
_ESCAPED = re.compile(r"\[([*?[])\]")


def migrated(waiver: Waiver) -> Waiver:
    if not waiver.message:
        return waiver
    checks = {each.partition(":schemathesis:")[2] for each in waiver.cases} - {""}
    if checks & {"negative-data-rejection", "missing-required-header"}:
        entry = "" if "#" in waiver.contract else "#/parameters"
        return Waiver(
            waiver.contract + entry,
            waiver.reason,
            waiver.expires,
            waiver.target,
            symptom=ACCEPTED,
            number=waiver.number,
        )
    for template, code in _CODES.items():
        pattern = re.escape(template).replace(r"\*", ".*").replace(r"\{\}", "(.+?)")
        if match := re.fullmatch(pattern, _ESCAPED.sub(r"\1", waiver.message), re.DOTALL):
            # The id of one of schemathesis's checks said no more than the message beside it.
            waiver = replace(waiver, code=code, message=None, cases=() if checks else waiver.cases)
            words = "*".join(map(glob.escape, match.groups()))
            if code == "crash":
                return replace(waiver, symptom=f"{CRASH}:{words}")
            return replace(waiver, symptom=f"*{words}*") if words else waiver
    return waiver
