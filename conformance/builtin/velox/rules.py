"""The rules of a Velox `Response`."""

from collections.abc import Callable, Iterator
from decimal import Decimal

from conformance.case import Invariant, Mistake
from conformance.choices import pick
from conformance.contracts.authoring import Example, Remark, broken, rule
from conformance.contracts.draft import Draft
from conformance.document.values import Json, Raw

_DETAILS: dict[int, tuple[str, tuple[Json, ...]]] = {
    -32013: ("httpStatus", (503, 0, None)),
    -32011: ("path", ("/downloads/a.iso", "", None)),
    -32014: ("retryAfterSec", (30, 0, None)),
}
_RESULTS: dict[str, Json] = {
    "null": None,
    "false": False,
    "zero": 0,
    "empty-string": "",
    "empty-array": [],
    "empty-object": {},
    "true": True,
    "object": {"taskId": "t1"},
    "object-like-an-error": {"error": {"code": -32013, "message": "m"}, "code": -32011},
}
_ERROR = {"code": -32601, "message": "Method not found"}
_PLAIN_OUTCOMES = {"result": None, "error": _ERROR}
_FALSY_ERROR = Mistake(
    "falsy-error",
    "a result beside an error that is null or empty",
    "An error that is present must be an error object. Do not read null as absent.",
)


@rule(
    "Exactly one of result or error is present.",
    id="VELOX-1",
    hint='Ask whether each member is present, not whether it is truthy: "result": null is present.',
)
def result_or_error(response: Json) -> Iterator[Remark]:
    if "result" in response and "error" in response:
        yield broken((), "the response has both result and error")
    elif "result" not in response and "error" not in response:
        yield broken((), "the response has neither result nor error")


@rule(
    "-32013 carries data.httpStatus; -32011 carries data.path; -32014 carries data.retryAfterSec.",
    id="VELOX-2",
    hint="Each of these three codes needs its own member in data. The member may be null, 0 or "
    "empty; data may not be absent or null.",
)
def error_detail(response: Json) -> Iterator[Remark]:
    error = response.get("error", {})
    if (member := _detail_of(error)) and member not in (error.get("data") or {}):
        yield broken(("error",), f"error {int(error['code'])} lacks data.{member}")


def fit(draft: Draft) -> None:
    if isinstance(draft.document, dict) and draft.keep != ():
        _fit_outcome(draft)
    error = draft.get("error")
    if isinstance(error, dict) and (member := _detail_of(error)):
        _fit_detail(draft, error, member)


def _fit_outcome(draft: Draft) -> None:
    response = draft.document
    present = [name for name in _PLAIN_OUTCOMES if name in response]
    if len(present) == 1:
        return
    name = pick(draft.choices, [name for name in _PLAIN_OUTCOMES if draft.is_free((name,))])
    if present:
        draft.document = {other: value for other, value in response.items() if other != name}
    else:
        draft.set((name,), _PLAIN_OUTCOMES[name])


def _fit_detail(draft: Draft, error: Json, member: str) -> None:
    data, value = error.get("data"), pick(draft.choices, _DETAILS[error["code"]][1])
    if data is None:
        has_it = draft.set(("error", "data"), {member: value})
    elif isinstance(data, dict):
        has_it = member in data or draft.set(("error", "data", member), value)
    else:
        has_it = False
    if not has_it:
        draft.set(("error", "code"), _ERROR["code"])


def examples(fitted: Callable[[], tuple[Json, Json]], context: Json) -> Iterator[Example]:
    yield from _outcomes()
    for code, (member, values) in _DETAILS.items():
        others = {name: held[0] for name, held in _DETAILS.values() if name != member}
        for kind, value in zip(("set", "empty", "null"), values, strict=True):
            yield _error(f"detail-{kind}", code, data={member: value})
        yield _error("every-detail", code, data={**others, member: values[0], "taskId": "t1"})
        lacking = {
            "null-data": None,
            "empty-data": {},
            "other-details": others,
            "detail-in-another-case": {member.upper(): values[0]},
            "detail-nested": {"details": {member: values[0]}},
            "detail-as-a-value": {"expected": member},
        }
        yield _error("no-data", code, error_detail.name)
        for kind, data in lacking.items():
            yield _error(kind, code, error_detail.name, data=data)
        yield _error("no-data", -code)
        respelt = _error("written-with-a-fraction", code, error_detail.name)
        respelt.document["error"]["code"] = Decimal(f"{code}.0")
        yield respelt
    for code in (-32010, -32012, -32015, -32000, -32603, 0):
        yield _error("no-data", code)
        yield _error("null-data", code, data=None)


def _detail_of(error: dict[str, Json]) -> str | None:
    code = error.get("code")
    if isinstance(code, list | dict | Raw) or code not in _DETAILS:
        return None
    return _DETAILS[code][0]


def _response(**members: Json) -> Json:
    return {"jsonrpc": "2.0", "id": 1, **members}


def _outcomes() -> Iterator[Example]:
    name = result_or_error.name
    for kind, result in _RESULTS.items():
        yield Example(f"only-{kind}", _response(result=result), steps=("result",))
        both = _response(result=result, error=_ERROR)
        yield Example(f"{kind}-and-an-error", both, steps=("result",), rule=name)
    yield Example("error-then-result", _response(error=_ERROR, result=1), rule=name)
    for kind in ("null", "false", "empty-object"):
        yield Example(
            f"{kind}-beside-a-result",
            _response(result=1, error=_RESULTS[kind]),
            steps=("error",),
            mistake=_FALSY_ERROR,
            invariant=Invariant.VALIDATION,
        )
    blank = {"code": 0, "message": ""}
    yield Example("result-and-a-blank-error", _response(result=1, error=blank), rule=name)
    yield Example("only-a-blank-error", _response(error=blank), steps=("error",))
    for kind, identifier in (("number", 1), ("zero", 0), ("string", "result")):
        yield Example(f"neither-with-a-{kind}-id", _response(id=identifier), rule=name)


def _error(kind: str, code: int, breaks: str | None = None, **members: Json) -> Example:
    document = _response(error={"code": code, "message": "Failed", **members})
    label = f"minus-{-code}" if code < 0 else code
    return Example(f"code-{label}-{kind}", document, steps=("error",), rule=breaks)
