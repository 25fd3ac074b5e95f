"""Which credentials an operation takes, by what is sent and not by the name of the scheme."""

from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from conformance.openapi.description import Description
from conformance.openapi.operation import Operation, SecurityScheme

_SWAGGER_FLOWS = {"application": "clientCredentials", "accessCode": "authorizationCode"}


class Grant(NamedTuple):
    scopes: frozenset[str]
    flows: frozenset[str]  # the ways of OAuth to get a token


Requirement: TypeAlias = dict[SecurityScheme, Grant]  # all of these at once


def requirements(description: Description, operation: Operation) -> list[Requirement]:
    """Any one of them will do. An empty one is no credentials at all."""
    found: list[Requirement] = []
    for named in operation.security or [{}]:
        found.append({})
        for name, scopes in named.items():
            scheme = description.security_schemes.get(name, SecurityScheme(name, "", ""))
            if scheme.location == "header":
                scheme = replace(scheme, name=scheme.name.lower())
            held = found[-1][scheme].scopes if scheme in found[-1] else frozenset()
            found[-1][scheme] = Grant(held.union(map(str, scopes)), _flows(description, name))
    return found


def fills(description: Description, operation: Operation, header: str) -> bool:
    """Whether credentials go into that header."""
    schemes = (scheme for each in requirements(description, operation) for scheme in each)
    return any((each.location, each.name) == ("header", header) for each in schemes)


def refused(held: list[Requirement], wanted: list[Requirement]) -> list[Requirement]:
    """Those of `held` that meet none of `wanted`."""
    return [own for own in held if not any(_meets(own, each) for each in wanted)]


def spelt(options: list[Requirement]) -> str:
    each_option = (" with ".join(map(_spelt, each.items())) or "none" for each in options)
    return " or ".join(sorted(set(each_option)))


def _meets(own: Requirement, wanted: Requirement) -> bool:
    return all(
        scheme in own and grant.scopes <= own[scheme].scopes and own[scheme].flows <= grant.flows
        for scheme, grant in wanted.items()
    )


def _flows(description: Description, name: str) -> frozenset[str]:
    swagger = description.resolved(("securityDefinitions", name))[1]
    if isinstance(flow := swagger.get("flow"), str):
        return frozenset([_SWAGGER_FLOWS.get(flow, flow)])
    steps = description.resolved(("components", "securitySchemes", name))[0]
    return frozenset(n for n in description.resolved((*steps, "flows"))[1] if n[:2] != "x-")


def _spelt(credential: tuple[SecurityScheme, Grant]) -> str:
    scheme, grant = credential
    words = (
        f"a key in the {scheme.location} {scheme.name}" if scheme.kind == "apiKey" else scheme.kind
    )
    words += f" by {'/'.join(sorted(grant.flows))}" if grant.flows else ""
    return words + (f" ({', '.join(sorted(grant.scopes))})" if grant.scopes else "")
