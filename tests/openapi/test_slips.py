"""A slip in a description is read as it was meant, or refused."""

import pytest

from conformance.errors import InputError
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.schema.oracle import Oracle


def read(operation, item=None, **more):
    paths = {"/a": {"post": operation, **(item or {})}}
    description = Description({"openapi": "3.0.3", "paths": paths, **more}, "api", None, {})
    found = description.operations[0]
    return description, found, found.parameters, found.body, found.responses


@pytest.mark.parametrize(
    ("written", "meant"), [("yes", True), ("True", True), (1, True), ("no", False), (0, False)]
)
def test_a_boolean_is_read_as_it_is_typed(written, meant):
    parameters = read({"parameters": [{"name": "a", "in": "query", "required": written}]})[2]
    assert parameters[0].required is meant


@pytest.mark.parametrize(
    ("parts", "named"),
    [
        ({"operation": {"requestbody": {}}}, "did you mean `requestBody`"),
        ({"operation": {"requestBody": {"contents": {}}}}, "contents"),
        ({"operation": {"parameters": {"name": "a"}}}, "must be a list"),
        ({"operation": {"parameters": [{"name": "a"}]}}, "needs a `name` and an `in`"),
        (
            {"operation": {"parameters": [{"name": "a", "in": "query", "required": "maybe"}]}},
            "maybe",
        ),
        ({"operation": {"responses": {"200": {"content": {"*/*": {"shema": {}}}}}}}, "shema"),
        ({"operation": {}, "item": {"GET": {}}}, "did you mean `get`"),
        ({"operation": {}, "secuirty": []}, "secuirty"),
    ],
)
def test_a_field_that_would_be_passed_over_is_named(parts, named):
    with pytest.raises(InputError, match=named):
        read(**parts)


def test_a_slip_that_changes_nothing_is_no_error():
    assert read({"descripton": "", "x-requestbody": 1, "responses": {"200": {"schema": {}}}})[
        1
    ].unread == ["schema"]


def test_required_on_a_member_binds_the_documents_that_are_sent():
    schema = {"properties": {"a": {"type": "string", "required": True}}}
    description, _, _, body, _ = read({"requestBody": {"content": {"*/*": {"schema": schema}}}})
    steps = body.content["*/*"].schema
    readings = (description.schema(steps, Direction.REQUEST, lenient=e) for e in (False, True))
    assert [Oracle(each).is_valid({}) for each in readings] == [False, True]
