"""What a role demands of a value that comes back, and what a report says of the roles."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from conformance.case import Role
from conformance.contracts.contract import Contract
from conformance.contracts.roles import Source
from conformance.document.amounts import Amount, amount_in, lenient_value
from conformance.document.values import Json, same
from conformance.schema.node import Node

_NONE_FOUND = (
    "no identifier or decimal was found, so neither invariant was checked; "
    "--role declares one, as in --role 'decimal=#/properties/amount'"
)


def keeps_role(contract: Contract, nodes: Iterable[Node], sent: Json, got: Json) -> bool:
    """Whether a value came back as the role of its place demands. `nodes` judge that place.

    A declared decimal comes back verbatim. An inferred one keeps its value, and loses no fraction
    digit. An identifier comes back verbatim, but for its letter case where its format ignores it.
    """
    if same(sent, got):
        return True
    assigned = contract.role_map.among(nodes)
    if not (assigned and type(sent) is str and type(got) is str):
        return False
    if assigned.role is Role.IDENTIFIER:
        return assigned.ignores_case and sent.lower() == got.lower()
    is_inferred_decimal = assigned.role is Role.DECIMAL and assigned.source is not Source.DECLARED
    return is_inferred_decimal and _keeps_value_and_scale(sent, got)


def _keeps_value_and_scale(sent: str, got: str) -> bool:
    before, after = (amount_in(text) or Amount("", text, "") for text in (sent, got))
    old, new = lenient_value(before.numeral), lenient_value(after.numeral)
    if old is None or new is None or before.unit != after.unit:
        return False
    if not (old.is_finite() and new.is_finite()):
        return str(old) == str(new)
    return old == new and _scale(new) >= _scale(old)


def _scale(number: Decimal) -> int:
    return max(-int(number.as_tuple().exponent), 0)


def notes_on_roles(contracts: Sequence[Contract]) -> list[str]:
    """What a run says once. A manifest that declares its roles has had its say."""
    is_open = any(contract.roles is None for contract in contracts)
    kept = {Role.IDENTIFIER, Role.DECIMAL}
    is_found = any(kept & contract.role_map.in_use for contract in contracts)
    return [_NONE_FOUND] if is_open and not is_found else []
