from dataclasses import fields

import pytest

from conformance import limits
from conformance.errors import LimitError
from tests.support import ROOT


@pytest.mark.parametrize("limit", fields(limits.Limits), ids=lambda limit: limit.name)
def test_the_docs_state_each_limit(limit):
    page = (ROOT / "docs/reference/limits.md").read_text(encoding="utf-8")
    assert f"| `{limits.flag(limit.name)}` | {limit.default:,} |" in page


def test_recursion_gets_room_but_not_without_end():
    def descend(levels):
        return 1 + descend(levels - 1) if levels else 0

    assert limits.roomy(descend)(5_000) == 5_000
    with pytest.raises(LimitError, match="too deep"):
        limits.roomy(descend)(-1)
