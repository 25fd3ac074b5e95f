"""Small schemas for the tests of the audit."""

CLAIM = "Free text is excluded."
SMALL = {"type": "integer", "minimum": 0, "maximum": 9}


def closed(**members):
    return {"type": "object", "additionalProperties": False, "properties": members}


def claiming(**members):
    """`audited` gives it a manifest that excludes free text."""
    return {"x-claims": True, **closed(**members)}


def text(pattern, **more):
    return {"type": "string", "pattern": pattern, **more}


def checks(findings):
    return [each.check for each in findings]
