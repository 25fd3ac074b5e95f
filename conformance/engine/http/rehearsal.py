"""`--dry-run`: what would be sent, and where."""

from collections.abc import Iterator, Sequence

from conformance.contracts.contract import Contract
from conformance.engine import Pair
from conformance.engine.http.fuzz import FuzzTarget
from conformance.engine.http.plans import Withheld
from conformance.engine.http.surface import Redemptions, Surface
from conformance.engine.settings import Settings
from conformance.generate.cases import Generator
from conformance.reports.text import counted
from conformance.targets.http.curl import curl
from conformance.targets.http.served import request_for
from conformance.targets.http.target import HttpTarget


def rehearsal(pairs: Sequence[Pair], settings: Settings) -> Iterator[str]:
    for contract, target in pairs:
        title = f"{contract.name}{contract.entry.removesuffix('#')} on {target.name}"
        if isinstance(target, HttpTarget):
            yield from _endpoint(title, contract, target, settings)
        elif isinstance(target, Surface):
            yield f"{title}: one GET"
            yield f"  {curl(target.client, request_for(target.client))}"
        elif isinstance(target, Redemptions):
            yield f"{title}: invalid redemptions, then four valid ones of the cheapest action"
        else:
            yield f"{title}: {'not called' if isinstance(target, Withheld) else 'not over HTTP'}"


def _endpoint(
    title: str, contract: Contract, target: HttpTarget, settings: Settings
) -> Iterator[str]:
    request, parts = target.template(contract.entry), []
    if not isinstance(target, FuzzTarget) or target.watch.body:
        count = 0
        for case in () if settings.replay else Generator(contract, settings.context).sweep():
            count += settings.selects(case.id)
            if request.body is None:
                request = request.with_text(case.text)
        ours = f"{counted(count, 'case')} of the sweep, {settings.examples:,} random ones"
        parts.append("the corpus" if settings.replay else f"{ours} and repeats")
    if isinstance(target, FuzzTarget):
        parts.append("the requests of schemathesis")
    rate = target.client.pace.rate
    yield f"{title}: {'; '.join(parts)}" + (f"; at most {rate:g} a second" if rate else "")
    yield f"  {curl(target.client, request)}"
