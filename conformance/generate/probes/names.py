"""Probes for member names that mean something to a runtime, or that a writer must escape."""

from collections.abc import Iterator

from conformance.document.values import Json
from conformance.generate import mistakes
from conformance.generate.frame import Frame
from conformance.generate.probes.objects import member_formula
from conformance.generate.probes.probe import Probe
from conformance.generate.site import Site
from conformance.solve.search import found

# What every JavaScript object has, and what its libraries look for.
OF_JAVASCRIPT = (
    "constructor",
    "__proto__",
    "toString",
    "valueOf",
    "hasOwnProperty",
    "toJSON",
    "length",
    "prototype",
    "then",
)
# Attributes and arguments of Python's objects, its dicts and pydantic's models.
OF_PYTHON = (
    "__class__",
    "model_config",
    "self",
    "cls",
    "__dict__",
    "__init__",
    "__root__",
    "items",
    "keys",
    "copy",
    "json",
    "schema",
    "model_fields_set",
    "model_dump",
)
RUNTIME_NAMES = (*OF_JAVASCRIPT, *OF_PYTHON)
ESCAPED_NAMES = {
    "quote": 'a"b',
    "backslash": "a\\b\\",
    "line-break": "a\nb",
    "nul": "a\0b",
    "empty": "",
    "astral": "\U0001f600",
    "pointer": "a/b~0",
    "template": "{a}%s",
    "index": "0",
}
OF_EACH_TYPE: dict[str, Json] = {
    "number": 7,
    "object": {"k": 7},
    "string": "a",
    "array": [7],
    "boolean": True,
    "null": None,
}
_ALONE = ("__proto__", "toString", "model_config")  # at every object


def probes(site: Site) -> Iterator[Probe]:
    if site.is_branch and "object" not in site.kinds_in_mind:
        return
    if not (frame := site.sample("object")):
        return
    declared = {name for node in site.nodes for name in node.properties} | frame.value.keys()
    usual = member_formula(site, "toString")
    is_closed = not site.valid.holds(frame.value | {"toString": _good(site)})
    # Beside declared members these are first of all undeclared ones, and share their causes.
    mistake = mistakes.EXTRA if declared or is_closed else mistakes.RUNTIME_NAME

    def probe(kind: str, members: dict[str, Json]) -> Probe:
        step = next(iter(members)) if len(members) == 1 else None
        is_channel = mistake is mistakes.EXTRA
        return Probe(kind, mistake, frame.value | members, None, frame, step, is_channel=is_channel)

    is_first = site.is_first("names", bool(declared), is_closed, usual.holds(7), usual.holds({}))
    for name in (name for name in (RUNTIME_NAMES if is_first else _ALONE) if name not in declared):
        for kind, value in _values(site, name, every=is_first and name in OF_JAVASCRIPT[:2]):
            yield probe(f"runtime-name-{kind}", {name: value})
    if not is_closed:
        yield from (probe(*each) for each in _together(site, frame, declared, is_first))


def _good(site: Site) -> Json:
    """A value that an undeclared member may have, if there is any."""
    formula = member_formula(site, "toString")
    return value if not formula.holds(7) and found(value := site.logic.solve(formula)) else 7


def _values(site: Site, name: str, *, every: bool) -> Iterator[tuple[str, Json]]:
    """Valid values of one type or of each, and an invalid one, which must not slip past."""
    formula = member_formula(site, name)
    valid = {kind: value for kind, value in OF_EACH_TYPE.items() if formula.holds(value)}
    if not valid and found(value := site.logic.solve(formula)):
        valid = {"valid": value}
    preferred = ["object"] if "object" in valid else list(valid)[:1]
    yield from ((kind, valid[kind]) for kind in (valid if every else preferred))
    yield from [("invalid", value) for kind, value in OF_EACH_TYPE.items() if kind not in valid][:1]


def _together(
    site: Site, frame: Frame, declared: set[str], is_first: bool
) -> Iterator[tuple[str, dict[str, Json]]]:
    """Valid documents only, since one refused name would hide the others."""
    groups = {
        # JavaScript does not keep `__proto__` as it does the rest, so that one goes alone.
        "runtime-names": [name for name in RUNTIME_NAMES if name != "__proto__"],
        "escaped-names": list(ESCAPED_NAMES.values()),
    }
    if is_first:
        groups |= {f"name-with-{kind}": [name] for kind, name in ESCAPED_NAMES.items()}
    good = _good(site)
    filled = {kind: dict.fromkeys(names, good) for kind, names in groups.items()}
    for kind, value in OF_EACH_TYPE.items() if is_first else ():
        filled[f"runtime-names-{kind}"] = dict.fromkeys(groups["runtime-names"], value)
    for kind, each in filled.items():
        members = {name: value for name, value in each.items() if name not in declared}
        if members and site.valid.holds(frame.value | members):
            yield kind, members
