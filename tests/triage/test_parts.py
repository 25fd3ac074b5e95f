"""A part of a schema is called unchecked only on evidence that no other mistake accounts for."""

from conformance.schema.verdict import Expect
from tests.triage.kit import TEXT, WHOLE, Bench, codes, like, record

CLOSED = {"additionalProperties": False}


def found_in(bench, evidence):
    return sorted(group.diagnosis.code for group in bench.triage.groups(evidence))


def test_a_fault_inside_nested_unions_is_traced_to_its_member():
    def tree(title):
        either = {"oneOf": [{"$ref": "#/$defs/node"}, record("link", link=TEXT)]}
        node = record(title=title, child=either) | CLOSED
        return record("top", top=either) | {"$defs": {"node": node}}

    lenient = like(tree({"type": ["string", "null"]}))
    assert codes(tree(TEXT), lenient) == ["null-as-absent-accepted"]


def test_a_mistake_of_a_definition_is_not_a_second_one_where_that_is_tried_lightly():
    def shop(**limits):
        tags = {"type": "array", "items": WHOLE, **limits}
        item = record(tags=tags, size=WHOLE | ({"maximum": 9} if limits else {}))
        return record(a={"$ref": "#/$defs/i"}, b={"$ref": "#/$defs/i"}) | {"$defs": {"i": item}}

    bench = Bench(shop(uniqueItems=True), like(shop()))
    light = [
        case
        for case in bench.sweep
        if not (case.place.startswith("/b") and case.expect is Expect.REJECT)
        or case.keyword in ("maximum", "uniqueItems")
    ]
    assert any(case.place == "/b/size" and case.keyword == "maximum" for case in light)
    assert found_in(bench, bench.replay(light)) == [
        "range-not-enforced",
        "unique-items-not-enforced",
    ]


def test_refusals_that_a_long_run_has_not_kept_still_show_a_part_to_be_checked():
    def rows(**limits):
        row = record(low=WHOLE | limits, high=WHOLE | limits)
        return {"type": "array", "items": record(row=row)}

    bench = Bench(rows(maximum=9), like(rows()))
    evidence = bench.replay(bench.sweep)
    evidence.refused = [case for case in evidence.refused if "/row" not in case.place]
    assert set(found_in(bench, evidence)) == {"range-not-enforced"}


def test_a_pattern_that_is_a_little_lax_hides_no_mistake_of_another_branch():
    def files(html, flag):
        script = record(name=TEXT | {"pattern": r"\.js$"}, small=flag)
        page = record(name=TEXT | {"pattern": html})
        return record("name", name=TEXT) | {"oneOf": [script, page]}

    found = codes(files(r"\.html$", {"type": "boolean"}), like(files(".html$", False)))
    assert set(found) - {"trailing-newline-accepted"} == {
        "every-value-refused",
        "pattern-not-enforced",
    }
