"""The probes that no schema gives: ways of sending, ids that are alike, and the safe methods."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.builtin.velox import wire
from conformance.builtin.velox.live import defects
from conformance.builtin.velox.live.defects import Defect
from conformance.builtin.velox.live.probes import Composer, Due, LiveProbe, Message, SafeMethods
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.errors import InputError

_METHOD = f"{wire.UNKNOWN}a"
_WIDE = "\u00e9\u4e2d\U0001f600"  # two, three and four bytes
_PIPELINED = 64
_FRAME_BYTES = 6  # the most that a transport adds to a short payload
# Where a WebSocket length grows; a length whose bytes a text stream alters; past common buffers.
_LENGTHS = (125, 126, 200, 0x10A, 0x10D, 0x11A, 1_024, 4_096, 20_000)
_HUGE = 300_000  # a server may refuse this


def safe_methods(options: tuple[str, ...]) -> SafeMethods:
    """From the values of `--safe-method`, each NAME or NAME=PARAMS."""
    methods: dict[str, Json] = {}
    for option in options:
        name, has_params, text = option.partition("=")
        try:
            methods[name] = parse(text) if has_params else None
        except InputError as error:
            raise InputError(f"--safe-method {name}: its parameters are {error}") from None
        if not name or (has_params and not isinstance(methods[name], dict)):
            raise InputError(f"--safe-method takes NAME or NAME=JSON_OBJECT, not {option!r}")
    return methods


def call(identifier: Json, params: Json = None) -> str:
    return wire.message(_METHOD, identifier, params)


def control(composer: Composer) -> LiveProbe:
    """The plainest call. It opens each connection."""
    return composer.probe("call:plain", call(77))


def bad_controls(composer: Composer) -> list[LiveProbe]:
    """They tell a server that ignores unknown methods from one that does not speak at all."""
    texts = {"bad:plain": call(78, params=0), "bad:not-json": "not JSON"}
    return [composer.probe(name, text) for name, text in texts.items()]


def scripts(composer: Composer) -> Iterator[LiveProbe]:
    """Each relies only on what those before it have tested."""
    for family in (_calls, _framing, _splits, _notifications, _safe_calls, _bad_input):
        for probe in family(composer):
            yield replace(probe, script=probe.id)


def _testing(defect: Defect, probe: LiveProbe, cuts: range = range(0)) -> LiveProbe:
    return replace(probe, tests=tuple(dict.fromkeys((defect, *probe.tests))), cuts=cuts)


def _calls(composer: Composer) -> Iterator[LiveProbe]:
    yield control(composer)
    yield composer.probe("call:with-params", call(79, {"text": "a"}))
    for name, identifier in (("number", 1), ("digits", "1"), ("word", "first")):
        yield composer.probe(f"id:{name}", call(identifier))


def _framing(composer: Composer) -> Iterator[LiveProbe]:
    yield composer.probe("multi-byte:id", call(_WIDE))
    yield composer.probe("multi-byte:params", call(2, {"text": _WIDE * 20}))
    yield composer.probe("multi-byte:line-separators", call("a\u0085b\u2028c\u2029d"))
    yield composer.probe("together:two", call(3), call(4))
    yield composer.probe("together:alike-ids", *map(call, (5, "5", "05", -5, "5.0", "b", "B")))
    yield composer.probe("together:many", *(call(100 + n) for n in range(_PIPELINED)))
    for length in _LENGTHS:
        padding = "x" * (length - len(call(length + 200, {"text": ""})))
        text = call(length + 200, {"text": padding})
        yield _testing(defects.LENGTH, composer.probe(f"length:{length}", text))


def _splits(composer: Composer) -> Iterator[LiveProbe]:
    plain = call(6)
    every_byte = range(1, len(plain) + _FRAME_BYTES)
    yield _testing(defects.SPLIT, composer.probe("split:in-half", plain), range(30, 31))
    yield _testing(defects.SPLIT, composer.probe("split:every-byte", call(7)), every_byte)
    for at in range(1, len(call(f"{_WIDE}000").encode()) + _FRAME_BYTES):
        probe = composer.probe(f"split:at-{at}", call(f"{_WIDE}{at:03}"))
        yield _testing(defects.SPLIT, probe, range(at, at + 1))
    straddling = composer.probe("split:second-of-two", call(8), call(9))
    yield _testing(defects.SPLIT, straddling, range(len(plain) + 30, len(plain) + 31))
    yield _testing(defects.FRAGMENTED, composer.probe("split:fragments", call(_WIDE * 3)))


def _notifications(composer: Composer) -> Iterator[LiveProbe]:
    yield composer.probe("notification:plain", call(None))
    yield composer.probe("notification:between-calls", call(10), call(None, {}), call(11))
    yield composer.probe("notification:id-in-params", call(None, {wire.ID[0]: 12}))


def _safe_calls(composer: Composer) -> Iterator[LiveProbe]:
    for number, (method, params) in enumerate(composer.safe.items()):
        first, second, third = (f"safe-{number}-{letter}" for letter in "abc")
        texts = {
            "call": [wire.message(method, 30_000 + number, params)],
            "string-id": [wire.message(method, str(40_000 + number), params)],
            "together": [
                wire.message(method, first, params),
                call(second),
                wire.message(method, third, params),
            ],
            "without-id": [wire.message(method, None, params)],
        }
        for kind, sent in texts.items():
            yield composer.probe(f"safe-method:{method}:{kind}", *sent)


def _bad_input(composer: Composer) -> Iterator[LiveProbe]:
    yield from bad_controls(composer)
    yield composer.probe("bad:huge", call(13, {"text": "x" * _HUGE}))
    payload = call(14, {"text": "?"}).encode().replace(b"?", b"\xff")
    probe = composer.probe("bad:not-utf-8", "")
    yield replace(probe, messages=(Message(payload, Due.NO_RESULT),))
