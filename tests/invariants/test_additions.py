import pytest

from conformance.invariants.additions import additions
from conformance.schema.load import schema_from


def tagged(tag, **members):
    return {"properties": {"kind": {"const": tag}, **members}, "required": ["kind"]}


OLD = tagged("one", n={"maximum": 5}, gone={"type": "string"})
NEW = {"anyOf": [tagged("one", n={"maximum": 9}, size={}), tagged("many", n={})]}


@pytest.mark.parametrize(
    ("document", "found"),
    [
        ({"kind": "one", "n": 5}, []),
        ({"kind": "one", "n": 6}, [(("n",), False, "#/anyOf/0/properties/n")]),
        ({"kind": "one", "size": 1}, [(("size",), True, "#/anyOf/0/properties/size")]),
        ({"kind": "many", "n": 6}, [((), False, "#/anyOf/1")]),
        ({"kind": "one", "gone": 1}, []),
    ],
)
def test_what_is_new_in_a_document(document, found):
    added = additions(schema_from(OLD).root, schema_from(NEW).root, document)
    assert [(each.steps, each.is_member, each.location) for each in added] == found
