"""What can be wrong with a live server, and the sentence of the contract that each breaks."""

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Invariant
from conformance.contracts.authoring import Rule
from conformance.schema.verdict import Violation

_JSON_RPC = "JSON-RPC 2.0 envelope as Velox uses it, plus the project's error codes."
_CORRELATION = (
    "Request correlation id. Velox clients always send an integer; string ids are accepted for "
    "spec compliance."
)
_NO_ID = "A notification has no id."
_NOTIFICATION = "Server to client. No id, never answered."
_FRAMING = (
    "Every transport (UDS NDJSON, native-messaging length-prefix, loopback WebSocket) carries "
    "exactly these payloads; only the framing differs."
)
_REPLY = "a reply with the request's id"


class Defect(Struct, frozen=True):
    code: str
    message: str
    expected: str
    hint: str
    source: str | None = _JSON_RPC
    invariant: Invariant = Invariant.TRANSPORT
    detail: str = ""  # what tells it from others with its code

    @property
    def name(self) -> str:
        return f"{self.code}:{self.detail}" if self.detail else self.code


GARBLED = Defect(
    "frame-garbled",
    "the server sends what is not one JSON message",
    "one JSON message in each frame",
    "Keep logs and line breaks out of the stream, count a length in bytes, and write neither "
    "`NaN` nor `Infinity`.",
    _FRAMING,
)
ID_TYPE = Defect(
    "reply-id-retyped",
    "an id comes back as another type",
    "the id with its type and value",
    'Copy the id as the JSON value that it is: "1" and 1 are two ids.',
    _CORRELATION,
)
ID_ROUNDED = Defect(
    "reply-id-rounded",
    "a large id comes back rounded",
    "the id exactly, or a refusal with a null id",
    "Keep the id out of floating point, or refuse one that you cannot hold.",
    _CORRELATION,
)
WRONG_ID = Defect(
    "reply-id-wrong",
    "a reply has another id than its request",
    _REPLY,
    "Copy the id unchanged from the request that is being answered, also into an error. "
    '0 and "" are ids.',
    _CORRELATION,
)
TWICE = Defect(
    "request-answered-twice",
    "a request is answered twice",
    "one reply",
    "Stop handling a request once its error has been sent.",
    _CORRELATION,
)
ANSWERED = Defect(
    "notification-answered",
    "a message without an id is answered",
    "no reply",
    "Send nothing for a valid message without an id, not even for an unknown method.",
    _NO_ID,
)
LOST = Defect(
    "message-unanswered",
    "a message with an id is never answered",
    _REPLY,
    'Ask whether the id is present, not whether it is truthy: 0 and "" are ids. '
    "An unknown method gets an error.",
    _CORRELATION,
)
IGNORED = Defect(
    "invalid-message-ignored",
    "an invalid message with an id is ignored",
    "an error, or a closed connection",
    "Its sender waits for that id. Answer -32600, or close the connection.",
)
WRONG_CODE = Defect(
    "wrong-error-code",
    "an unknown method does not get -32601",
    "error -32601",
    "The message is a valid `Request`, so only its method is at fault.",
)
RESULT = Defect(
    "invalid-message-served",
    "an invalid message gets a result",
    "an error, or a closed connection",
    "Parse strictly, and check the whole message against `Request` before you act on it.",
)
CLOSED = Defect(
    "connection-closed",
    "the connection is closed on a valid message",
    "the connection stays open",
    "Only a message that is not JSON or not a `Request` may cost the connection. "
    "Look for an exception in its handler.",
)
STUCK = Defect(
    "connection-stuck",
    "after a bad message, the connection is open but the next request is not answered",
    "a reply to the next request, or a closed connection",
    "Drop the whole frame of a bad message and read on, or close the connection.",
    _FRAMING,
)
HUNG = Defect(
    "hang",
    "the server hangs",
    "an answer",
    "It answered neither this message nor the next. If it is only slow, raise --timeout.",
    None,
    Invariant.ROBUSTNESS,
)
DIED = Defect(
    "server-dies",
    "the server dies, or takes no new connection",
    "a server that goes on serving",
    "Catch what goes wrong on one connection there, a client that leaves included.",
    None,
    Invariant.ROBUSTNESS,
)
DIFFERS = Defect(
    "transports-differ",
    "one payload gets different replies on two transports",
    "the same id, result and error code",
    "Let every transport hand its payloads to the same code.",
    _FRAMING,
)

# The ways of sending that must make no difference.
TOGETHER = Defect(
    "frames-together",
    "messages that arrive together are not each answered",
    "a reply to each, with its own id",
    "One read may hold several messages: handle all that the buffer holds before you read again, "
    "and keep each id with its own request.",
    _FRAMING,
)
SPLIT = Defect(
    "frame-split",
    "a message that arrives in pieces is mishandled",
    _REPLY,
    "One read may end anywhere, even inside a length or a character: gather the bytes of a whole "
    "frame, and only then decode them.",
    _FRAMING,
)
FRAGMENTED = Defect(
    "frame-fragmented",
    "a message in several WebSocket frames is mishandled",
    _REPLY,
    "Join continuation frames before you decode the text.",
    _FRAMING,
)
MULTI_BYTE = Defect(
    "frame-multi-byte",
    "multi-byte text is mishandled",
    _REPLY,
    "Read and write UTF-8. A length counts bytes, not characters, and only the byte 0x0A ends "
    "a line.",
    _FRAMING,
)
LENGTH = Defect(
    "frame-length",
    "a message of some lengths is mishandled",
    _REPLY,
    "Read until the frame is whole, whatever the buffer's size, and open the streams as binary.",
    _FRAMING,
)

SILENCES = (LOST, IGNORED, STUCK, HUNG)
# These cost time or a connection.
DISRUPTIONS = (*SILENCES, GARBLED, CLOSED, DIED)
# What a fault in framing looks like, before the way of sending explains it.
SYMPTOMS = (GARBLED, LOST, CLOSED, HUNG, WRONG_ID, WRONG_CODE, TWICE)


def invalid(kind: str, violation: Violation) -> Defect:
    """For a message of the server's that fails a keyword of `Response` or `Notification`."""
    place = f" at {violation.pointer}" if violation.keyword == "type" and violation.pointer else ""
    source = _NOTIFICATION if kind == "Notification" else _JSON_RPC
    return Defect(
        "response-breaks-schema",
        f"the server sends an invalid {kind}: `{violation.keyword}` fails{place}",
        f"a valid {kind}",
        f"Velox's `{kind}` is narrower than JSON-RPC's. Check all that you send against it.",
        source,
        detail=f"{kind}:{violation.keyword}{place}",
    )


def breach(rule: Rule) -> Defect:
    message = f"a reply breaks the rule {rule.name}"
    return Defect(
        "response-breaks-rule",
        message,
        "a reply that keeps it",
        rule.hint,
        rule.source,
        Invariant.RULES,
        rule.name,
    )


def differs(expected: str) -> Defect:
    return replace(DIFFERS, expected=expected)
