import pytest

from conformance import api, broken, rule
from conformance.contracts.load import BUILT_IN, load_contracts
from conformance.contracts.rules import Rulebook
from conformance.errors import InputError

RULES = """
from conformance import broken, rule

@rule("At most 100 seats.", id="LIC-2", level="should")
def few_seats(seats):
    if seats > 100:
        yield broken((), "too many")
"""


def never(document):
    yield broken((), "never")


def always(document):
    return None


@pytest.mark.parametrize(
    "given", [{"level": "MAY"}, {"id": 7}, {"id": " "}, {"url": "javascript:1"}]
)
def test_a_rule_refuses_what_no_report_could_show(given):
    with pytest.raises(ValueError, match=next(iter(given))):
        rule("A sentence.", **given)


def test_the_id_of_a_rule_is_by_default_its_name():
    assert (rule("A.")(never).id, rule("A.", id="X-1")(never).id) == ("never", "X-1")


def test_two_rules_may_not_share_an_id():
    with pytest.raises(InputError, match="never and always both have the id X-1"):
        Rulebook({"a": rule("A.", id="X-1")(never), "b": rule("B.", id="X-1")(always)})


def test_each_built_in_rule_has_an_id():
    rules = [(c.name, each) for c in load_contracts(BUILT_IN) for each in c.rulebook.rules]
    assert rules and all(each.id.startswith(f"{name.upper()}-") for name, each in rules)


def test_a_document_that_breaks_a_should_is_valid_with_a_warning(tmp_path):
    (tmp_path / "s.json").write_text('{"type": "integer"}')
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "contract.toml").write_text('format = 1\nschema = "s.json"\nrules = "rules.py"')
    (tmp_path / "many.json").write_text("101")
    (document,) = api.validate(tmp_path, tmp_path / "many.json").documents
    assert document.is_valid
    assert [each.name for each in document.assessment.warnings] == ["few-seats"]
