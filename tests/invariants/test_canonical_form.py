"""A contract names its canonical form."""

import json
from decimal import Decimal

import pytest

from conformance.contracts.load import load_contract
from conformance.document.canonical import canonical
from conformance.errors import InputError
from tests.invariants.kit import TEXT, Outcome, Sdk, closed, folder, need

SCALARS = {"type": ["string", "null"]}
ENVELOPE = closed(signed={"type": "object", "additionalProperties": SCALARS}, seal=TEXT)
FUNCTION = """
def text(value):
    value.pop("seal")
    return "&".join(f"{name}={each}" for name, each in sorted(value["signed"].items())).encode()
"""


def read(value):
    need(isinstance(value, dict) and value.keys() == {"signed", "seal"})
    need(isinstance(value["signed"], dict) and isinstance(value["seal"], str))
    need(all(isinstance(each, str | None) for each in value["signed"].values()))
    return value


def raw(text):
    return "null" if text is None else '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def escaped(text):
    return json.dumps(text, ensure_ascii=False)


def utf16(name):
    return name.encode("utf-16-be")


def flat(quote=raw, order=None, keeps=lambda member: True):
    def write(value):
        names = (
            name for name in sorted(value["signed"], key=order) if keeps(value["signed"][name])
        )
        return "{" + ",".join(f"{quote(n)}:{quote(value['signed'][n])}" for n in names) + "}"

    return write


def whole(value):
    return f'{{"seal":{raw(value["seal"])},"signed":{flat()(value)}}}'


def joined(order):
    return lambda v: "&".join(
        f"{name}={v['signed'][name]}" for name in sorted(v["signed"], key=order)
    )


OLPC = 'profile = "olpc"\nof = "/signed"'
NO_NULLS = 'profile = "rfc8785"\nof = "/signed"\ndrop_nulls = true'
UNSEALED = 'profile = "olpc"\nwithout = ["/seal"]'


@pytest.mark.parametrize(
    ("form", "write", "codes"),
    [
        (OLPC, flat(), ""),
        (OLPC, flat(order=utf16), "canonical-member-order"),
        (OLPC, flat(order=raw), "canonical-member-order"),
        (OLPC, flat(escaped), "canonical-escapes"),
        (OLPC, whole, "canonical-wrong-part"),
        ('profile = "olpc"', flat(), "canonical-wrong-part"),
        (NO_NULLS, flat(escaped, utf16, lambda member: member is not None), ""),
        (NO_NULLS, flat(escaped, utf16), "canonical-wrong-part"),
        (UNSEALED, lambda value: f'{{"signed":{flat()(value)}}}', ""),
        (UNSEALED, whole, "canonical-wrong-part"),
        ('of = "/signed"', flat(json.dumps), ""),
        ('function = "form.py:text"', joined(None), ""),
        ('function = "form.py:text"', joined(utf16), "canonical-differs"),
    ],
)
def test_a_target_is_held_to_the_form(tmp_path, form, write, codes):
    done = Outcome(
        folder(tmp_path, ENVELOPE, f"[canonical]\n{form}", form=FUNCTION), Sdk(read, write)
    )
    assert (done["canonical"], done.codes) == ("fail" if codes else "pass", set(codes.split()))


def test_a_value_that_has_no_canonical_form_may_be_refused(tmp_path):
    def integers(value):
        need(type(value) is int and -99 <= value <= 99)
        return value

    schema = {"type": "number", "minimum": -99, "maximum": 99}
    contract = folder(tmp_path, schema, '[canonical]\nprofile = "olpc"')
    assert not Outcome(contract, Sdk(integers, str)).codes
    assert Outcome(contract, Sdk(integers)).codes


def test_olpc_is_what_securesystemslib_writes():
    value = {"\U0001f600": [-1, True, None], "\uff21": 'a"\\\n\x00/', "": {}, "a": 2**70}
    text = (
        '{"":{},"a":1180591620717411303424,"\uff21":"a\\"\\\\\n\x00/","\U0001f600":[-1,true,null]}'
    )
    assert canonical(value, "olpc") == text.encode()
    with pytest.raises(InputError, match="only integers"):
        canonical([Decimal("1.0")], "olpc")


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ('of = "signed"', "/canonical/of"),
        ('of = "/singed"', "the schema has no place /singed"),
        ('profile = "jcs"', "olpc"),
        ('function = "form.py:test"', "did you mean 'text'"),
        ('function = "form.py:text"\nof = "/signed"', "goes with no other key"),
    ],
)
def test_a_slip_in_the_table_is_named(tmp_path, form, said):
    with pytest.raises(InputError, match=said):
        load_contract(folder(tmp_path, ENVELOPE, f"[canonical]\n{form}", form=FUNCTION))


def test_the_function_is_not_imported_to_compare_releases(tmp_path):
    contract = folder(tmp_path, ENVELOPE, '[canonical]\nfunction = "form.py:text"', form="1 / 0")
    assert load_contract(contract, runs_code=False)[0].canonical.function is None
