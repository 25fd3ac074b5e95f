import pytest

from conformance.case import Role
from conformance.contracts.load import load_contract

ROLES = {
    Role.IDENTIFIER: [
        "^[A-Za-z0-9](?:[A-Za-z0-9_.:-]{0,126}[A-Za-z0-9])?$",
        "^[a-z][a-z0-9-]{2,30}$",
        "^[A-Z_]+$",
        "^inv_[a-z0-9]{8,24}$",
        r"^ORD-\d{6}$",
        "^[0-9A-HJKMNP-TV-Z]{26}$",
        "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$",
        "^[0-9a-f]{64}$",
        "^0x[0-9a-fA-F]{40}$",
        "^sha256:[0-9a-f]{64}$",
        "[a-z0-9_]+",
        "^inv_[a-z0-9]{8}",
    ],
    Role.DECIMAL: [
        r"^-?(0|[1-9]\d{0,17})(\.\d{1,6})?$",
        r"^\d+\.\d{2}$",
        r"^\d+(\.\d{1,2})?$",
        r"^-?\d+(\.\d+)?([eE][+-]?\d+)?$",
        r"-?[0-9]{1,18}(\.[0-9]{1,3})?",
        r"^\d+(.\d{1,2})?$",
        r"^\d+([.,]\d{2})?$",
        r"^\d+(\.\d+)?%$",
        r"^\$\d+\.\d$",
        r"^[A-Z]{3} \d+\.\d\d$",
        r"^\d+(\.\d+)? ?(kg|lb)$",
    ],
    Role.TIMESTAMP: [r"^\d{4}-\d{2}-\d{2}T\d{2}:\d{2}:\d{2}\.\d{3}Z$"],
    None: [
        "^[A-Z]{3}$",
        "^[0-9a-f]+$",
        "^#[0-9a-f]{6}$",
        r"^\d{16,19}$",
        r"^\d+\.\d+[a-z]?$",
        "^[a-z0-9 ]+$",
        "^[a-z0-9,!]+$",
        r"^\d+$",
        r"^\d+\.\d+$",
        r"^\d+(\.\d+)*$",
        r"^(0|[1-9]\d*)(\.(0|[1-9]\d*))?$",
        r"^\d{4}\.\d{2}$",
        r"^\d{5}(-\d{4})?$",
        r"^\d{4}-\d\d-\d\d$",
        r"^v\d+\.\d+\.\d+$",
        r"^\d+(ms|s)$",
        r"^\d+(\.\d{0,9})?s$",
        "^[a-z]{2}(-[A-Z]{2})?$",
        "[]",
    ],
}


@pytest.mark.parametrize(
    ("pattern", "role"), [(pattern, role) for role, each in ROLES.items() for pattern in each]
)
def test_a_role_follows_from_the_language(pattern, role):
    assert role_of({"pattern": pattern}) is role


def role_of(said, **around):
    (contract,) = load_contract({"properties": {"amount": {"type": "string", **said}}, **around})
    return contract.role_of(contract.schema.root.properties["amount"])


def test_all_the_constraints_count():
    patterns = [{"pattern": each} for each in ("^[a-z]", r"^[\w ]+$", r"^\S+$")]
    assert role_of({"allOf": patterns}) is Role.IDENTIFIER
    assert role_of({"pattern": r"^\w+$", "maxLength": 2}) is None


@pytest.mark.parametrize(
    ("said", "role"),
    [
        ({}, None),
        ({"format": "decimal"}, Role.DECIMAL),
        ({"format": "decimal", "type": "number"}, None),
        ({"format": "uuid"}, Role.IDENTIFIER),
        ({"examples": ["10.50", "7"]}, Role.DECIMAL),
        ({"example": "12.25%"}, Role.DECIMAL),
        ({"default": "0.00"}, Role.DECIMAL),
        ({"examples": ["10.50"], "default": "auto"}, None),
        ({"examples": ["1.0", "2.1"]}, None),
        ({"examples": ["100"]}, None),
        ({"example": "2024.10000"}, None),
        ({"example": 19.99}, Role.DECIMAL),
        ({"examples": ["3.11"], "enum": ["3.11", "3.12"]}, None),
        ({"examples": ["3.11"], "pattern": r"^\d+(\.\d+)*$"}, None),
        ({"example": "3f2b8c1e-7a4d-4e9b-8c6f-1d2e3f4a5b6c"}, Role.IDENTIFIER),
        ({"example": "4111111111111111"}, None),
    ],
)
def test_a_role_follows_from_a_format_or_from_examples(said, role):
    assert role_of(said) is role


def test_an_example_of_the_object_counts_for_its_members():
    assert role_of({}, examples=[{"amount": "10.50"}]) is Role.DECIMAL
    assert role_of({}, examples=[{"amount": "10.50"}, {"amount": "lots"}]) is None
