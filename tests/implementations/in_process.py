"""Running the suite against an implementation of the catalog, with no process between them."""

from functools import cache
from unittest.mock import patch

from conformance import api
from conformance.contracts.load import load_contract
from conformance.generate.cases import Generator
from conformance.targets.base import Crash, Target
from conformance.targets.protocol import CheckWire


class InProcess(Target):
    """A target, and its one session."""

    def __init__(self, entry):
        self.name = entry.name
        self.build = entry.build

    def open(self, hello):
        self.restart()
        self.wire = CheckWire(hello)
        self.identity = self.wire.greet(self.implementation.hello)
        return self

    def restart(self):
        self.implementation = self.build()
        return True

    def check(self, requests):
        for request in requests:
            message = {"id": 0, "text": request.text, "context": request.context}
            try:
                reply = self.implementation.check(message)
            except Exception as error:
                yield request, Crash(type(error).__name__, str(error))
            else:
                yield request, self.wire.decode(reply)


@cache
def contract_of(spec):
    (contract,) = load_contract(spec)
    return contract


@cache
def _swept(spec):
    generator = Generator(contract_of(spec))
    return generator, list(generator.sweep())


@cache
def _random(spec, seed, count):
    return list(_swept(spec)[0].random(seed, count))


class _Reused:
    """A generator that makes its cases once for all the tests, and for many seeds in one run."""

    def __init__(self, spec, seeds):
        self._spec, self._seeds = spec, seeds

    def sweep(self):
        return iter(_swept(self._spec)[1])

    def random(self, _seed, count):
        return (case for seed in self._seeds for case in _random(self._spec, seed, count))

    def __getattr__(self, name):
        return getattr(_swept(self._spec)[0], name)


def run_on(contracts, targets, *, replay=False, **flags):
    """With no random cases, unless `examples` asks for some."""
    if replay:
        return api.replay(*contracts, target=targets, **flags)
    return api.run(*contracts, target=targets, **{"seed": 0, "examples": 0} | flags)


def examine(entry, **options):
    return examine_target(InProcess(entry), entry.contract, **options)


def examine_target(target, spec, *, seeds=(0,), **settings):
    with patch("conformance.engine.task.Generator", lambda *_, **__: _Reused(spec, seeds)):
        return run_on([contract_of(spec)], [target], **settings)


def findings_of(run):
    return [(result.invariant, finding) for result in run.results for finding in result.findings]


def described(run):
    """For the message of a failed assertion."""
    lines = [f"{i}: {f.message} [{f.id}] got {f.got[:80]}" for i, f in findings_of(run)]
    return "\n".join([*lines, *run.problems])
