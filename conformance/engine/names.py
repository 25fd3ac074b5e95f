"""Results with `${NAME}` wherever the value of such a variable would stand."""

from msgspec.structs import replace

from conformance.results import Checked, Finding
from conformance.targets.http.variables import Variables

# The rest are ours alone, or were written with the names in the first place.
_FROM_DOCUMENTS = ("text", "message", "pointer", "value", "expected", "got", "hint", "related")


def with_names(checked: Checked, variables: Variables) -> Checked:
    def hidden(finding: Finding) -> Finding:
        texts = {name: getattr(finding, name) for name in (*_FROM_DOCUMENTS, "places", "context")}
        return replace(finding, **{name: variables.hidden(each) for name, each in texts.items()})

    if not variables:
        return checked
    results = (
        replace(
            each, reason=variables.hidden(each.reason), findings=tuple(map(hidden, each.findings))
        )
        for each in checked.results
    )
    subject = checked.subject
    return Checked(replace(subject, notes=variables.hidden(subject.notes)), tuple(results))
