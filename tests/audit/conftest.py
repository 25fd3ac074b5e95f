import json

import pytest

from conformance.api import audit
from conformance.schema.verdict import Expect


@pytest.fixture
def audited(tmp_path):
    """Audits a schema, and has the second validator confirm each witness."""

    def run(schema, manifest=None, entry="", **options):
        path = tmp_path / "schema.json"
        path.write_text(json.dumps(schema))
        if manifest is None and isinstance(schema, dict) and schema.get("x-claims"):
            manifest = "[audit]\nexcludes_free_text = true"
        if manifest is not None:
            (tmp_path / "contract.toml").write_text(
                f'format = 1\nschema = "schema.json"\n{manifest}'
            )
        spec = str(path if manifest is None else tmp_path) + entry
        result = audit(spec, **options)
        for each in filter(lambda each: each.witness, (*result.findings, *result.notes)):
            contract = each.evidence.contract
            if not any(node.gaps for node in contract.schema.root.reachable()):
                assert contract.oracle.confirms(each.witness, Expect.ACCEPT)
        return result

    return run
