"""The messages by which release 0.1.0 wrote its waivers for live checks, and the code of each.

Such a waiver goes on covering its finding, whatever the finding says today.
"""

import re
from fnmatch import fnmatchcase

from conformance.results import Finding

# `*` stands for any words, and `{}` for what must also be true of today's finding.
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


def is_meant(written: str, finding: Finding) -> bool:
    """Was a waiver's `message`, which may be a glob, written for a finding like this one?"""
    if written == finding.message or fnmatchcase(finding.message, written):
        return True
    said = f"{finding.id} {finding.message} {finding.expected} {finding.got}"
    for template, code in _CODES.items():
        if code != finding.code:
            continue
        pattern = re.escape(template).replace(r"\*", ".*").replace(r"\{\}", "(.+?)")
        if match := re.fullmatch(pattern, _ESCAPED.sub(r"\1", written), re.DOTALL):
            return all(fnmatchcase(said, f"*{detail}*") for detail in match.groups())
        if fnmatchcase(template, written):
            return True
    return False
