"""Seeded random schemas over a small world, so that keywords collide and documents hit edges."""

import copy
from decimal import Decimal

NAMES = ["a", "b", "c", "ab"]
SCALARS = [None, True, False, -1, 0, 1, 2, 3, 6, Decimal("0.5"), Decimal("1.5")]
SCALARS += ["", "a", "b", "ab", "ba", "abc", "0", "a0"]
PATTERNS = ["^a", "b$", "^[ab]+$", "a|0", "^.$", "^(?!a)", "^[a-c]{2}$"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]


def document(rng, depth=2):
    kind = rng.randrange(4) if depth else 0
    if kind < 2:
        return rng.choice(SCALARS)
    if kind == 2:
        return [document(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {name: document(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}


def schema(rng, depth=2, inside=False):
    """`inside`: below a member or item, where a reference to the root makes progress."""
    if rng.random() < 0.06:
        return rng.random() < 0.6
    if inside and rng.random() < 0.1:
        return {"$ref": "#"}
    made = {}
    for _ in range(rng.randint(1, 3 if depth else 2)):
        made |= keyword(rng, depth, inside)
    return made


def keyword(rng, depth, inside=False):
    def here():
        return schema(rng, depth - 1, inside)

    def below():
        return schema(rng, depth - 1, True)

    def some(names):
        return rng.sample(names, rng.randint(1, 2))

    def count(name):
        return lambda: {name: rng.randrange(4)}

    flat = [
        *[lambda: {"type": rng.choice(TYPES)}] * 3,
        lambda: {"type": some(TYPES)},
        lambda: {"enum": [document(rng, 1) for _ in range(3)]},
        lambda: {"const": document(rng, 1)},
        lambda: {"multipleOf": rng.choice([2, 3, Decimal("0.5")])},
        lambda: {"pattern": rng.choice(PATTERNS)},
        lambda: {"uniqueItems": True},
        *[lambda: {"required": some(NAMES)}] * 2,
        lambda: {"dependentRequired": {rng.choice(NAMES): some(NAMES)}},
        *map(count, ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength")),
        *map(count, ("maxLength", "minItems", "maxItems", "minProperties", "maxProperties")),
    ]
    nested = [
        *[lambda: {"properties": {name: below() for name in some(NAMES)}}] * 4,
        lambda: {"patternProperties": {rng.choice(PATTERNS): below()}},
        lambda: {"additionalProperties": rng.choice([False, below()])},
        lambda: {"unevaluatedProperties": rng.choice([False, below()])},
        lambda: {"propertyNames": schema(rng, 0)},
        lambda: {"dependentSchemas": {rng.choice(NAMES): here()}},
        *[lambda: {"items": below()}] * 2,
        lambda: {"prefixItems": [below() for _ in some(NAMES)]},
        lambda: {"unevaluatedItems": rng.choice([False, below()])},
        lambda: {"contains": below(), rng.choice(["minContains", "maxContains"]): rng.randrange(3)},
        *[lambda: {rng.choice(["allOf", "anyOf", "oneOf"]): [here(), here()]}] * 5,
        lambda: {"not": here()},
        lambda: {"if": here(), "then": here(), "else": here()},
    ]
    return rng.choice(nested if depth and rng.random() < 0.65 else flat)()


def edited(rng, original):
    """A copy with one keyword dropped, added or replaced, somewhere."""
    result = copy.deepcopy(original) if isinstance(original, dict) else {}
    place = rng.choice(list(subschemas(result)))
    if place and rng.random() < 0.6:
        del place[rng.choice(list(place))]
    if rng.random() < 0.6:
        place |= keyword(rng, 1)
    return result


def subschemas(node):
    if not isinstance(node, dict):
        return
    yield node
    for name, value in node.items():
        if name in ("properties", "patternProperties", "dependentSchemas"):
            value = list(value.values())
        elif name in ("enum", "const", "dependentRequired"):
            continue
        for each in value if isinstance(value, list) else [value]:
            yield from subschemas(each)
