"""Runs against a class in this process."""

from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

from conformance.contracts.contract import Contract
from conformance.generate.cases import Generator
from conformance.schema.load import schema_from
from tests.engine import shop
from tests.implementations.in_process import InProcess, run_on


@cache
def shop_contract():
    return Contract("shop", "shop.json", schema_from(shop.SCHEMA))


class _Remembering(Generator):
    """Sweeps each contract once for all the tests."""

    def sweep(self):
        return iter(_sweep(self.contract))


@cache
def _sweep(contract):
    return list(Generator(contract).sweep())


def _in_process(build):
    class Numbered(build):
        def check(self, request):
            return {"id": request["id"], **super().check(request)}

    return InProcess(SimpleNamespace(name=build.__name__, build=Numbered))


def examine(*builds, contract=None, **settings):
    targets = list(map(_in_process, builds))
    with patch("conformance.engine.task.Generator", _Remembering):
        return run_on([contract or shop_contract()], targets, **settings)


def statuses(run):
    return {str(result.invariant): str(result.status) for result in run.results}


def findings(run, invariant=None):
    return [f for r in run.results if invariant in (None, r.invariant) for f in r.findings]


def messages(run):
    return [(str(r.invariant), f.message) for r in run.results for f in r.findings]


def shop_with(**members):
    return type("Changed", (shop.Shop,), members)
