"""What TUF asks and its schema does not, and where its libraries may be stricter."""

from datetime import datetime

from conformance import broken, either, rule

SCHEMES = {
    "rsa": "rsassa-pss-sha256",
    "ed25519": "ed25519",
    "ecdsa-sha2-nistp256": "ecdsa-sha2-nistp256",
}


@rule("A library for version 1 reads metadata whose major version is 1.")
def first_major_version(metadata):
    if metadata["signed"]["spec_version"].split(".")[0] != "1":
        yield broken(("signed", "spec_version"), "this is another major version")


@rule("Metadata expires at a real instant.")
def real_instant(metadata):
    try:
        datetime.strptime(metadata["signed"]["expires"], "%Y-%m-%dT%H:%M:%SZ")
    except ValueError:
        yield broken(("signed", "expires"), "there is no such instant")


@rule("A target has one or more hashes.")
def has_a_hash(metadata):
    for path, target in metadata["signed"]["targets"].items():
        if not target["hashes"]:
            yield broken(("signed", "targets", path, "hashes"), "there is none")


@rule("A key signs once, a role lists a key once, and a role is delegated once.")
def no_repeats(metadata):
    roles = metadata["signed"].get("delegations", {}).get("roles", [])
    place = ("signed", "delegations", "roles")
    lists = {
        ("signatures",): [signature["keyid"] for signature in metadata["signatures"]],
        place: [role["name"] for role in roles],
        **{(*place, index, "keyids"): role["keyids"] for index, role in enumerate(roles)},
    }
    for steps, names in lists.items():
        if len(set(names)) < len(names):
            yield broken(steps, "one is there twice")


@rule("A library need know only the key types of the specification, each with its scheme.")
def known_key_type(metadata):
    for keyid, key in metadata["signed"].get("delegations", {}).get("keys", {}).items():
        place = ("signed", "delegations", "keys", keyid)
        if key["keytype"] not in SCHEMES:
            yield either((*place, "keytype"), "an adopter's own type")
        if key["scheme"] != SCHEMES.get(key["keytype"]):
            yield either((*place, "scheme"), "not the scheme of that type")
        for name, part in key["keyval"].items():
            if not isinstance(part, str):
                yield either((*place, "keyval", name), "the parts of those types are strings")
