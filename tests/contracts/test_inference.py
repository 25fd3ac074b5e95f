import pytest

from conformance.case import Role
from conformance.contracts.inference import infer_role

ROLES = {
    Role.IDENTIFIER: [
        "^[A-Za-z0-9](?:[A-Za-z0-9_.:-]{0,126}[A-Za-z0-9])?$",
        "^[a-z][a-z0-9-]{2,30}$",
        "^[A-Z_]+$",
        "^inv_[a-z0-9]{8,24}$",
        r"^ORD-\d{6}$",
        "^[0-9A-HJKMNP-TV-Z]{26}$",
        "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$",
    ],
    Role.DECIMAL: [
        r"^-?(0|[1-9]\d{0,17})(\.\d{1,6})?$",
        r"^\d+\.\d{2}$",
        r"^\d+(\.\d{1,2})?$",
        r"^-?\d+(\.\d+)?([eE][+-]?\d+)?$",
    ],
    Role.TIMESTAMP: [r"^\d{4}-\d{2}-\d{2}T\d{2}:\d{2}:\d{2}\.\d{3}Z$"],
    None: [
        "^[A-Z]{3}$",
        "^[0-9a-f]{64}$",
        "^[0-9a-f]+$",
        "[a-z0-9_]+",
        "^[a-z0-9_]+",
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
        "^[a-z]{2}(-[A-Z]{2})?$",
        "^inv_[a-z0-9]{8}",
        "[]",
    ],
}


@pytest.mark.parametrize(
    ("pattern", "role"), [(pattern, role) for role, each in ROLES.items() for pattern in each]
)
def test_a_role_follows_from_the_language(pattern, role):
    assert infer_role([pattern], 0, None) is role


def test_all_the_constraints_count():
    assert infer_role([], 1, 64) is None
    assert infer_role(["^[a-z]", r"^[\w ]+$", r"^\S+$"], 0, None) is Role.IDENTIFIER
    assert infer_role([r"^\w+$"], 2, 2) is None
