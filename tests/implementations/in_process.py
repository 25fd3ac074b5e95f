"""Running the suite against an implementation of the catalog, with no process between them."""

from functools import cache
from unittest.mock import patch

from conformance import engine
from conformance.contracts.load import load_contract
from conformance.engine.settings import Settings
from conformance.generate.cases import Generator
from conformance.targets.base import Crash
from conformance.targets.protocol import CheckWire


class InProcess:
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

    def close(self):
        pass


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


def examine(entry, **options):
    return examine_target(InProcess(entry), entry.contract, **options)


def examine_target(target, spec, *, seeds=(0,), **settings):
    with patch("conformance.engine.audition.Generator", lambda *_: _Reused(spec, seeds)):
        return engine.run([contract_of(spec)], [target], Settings(**settings), [])


def findings_of(run):
    return [(result.invariant, finding) for result in run.results for finding in result.findings]


def described(run):
    """For the message of a failed assertion."""
    lines = [f"{i}: {f.message} [{f.id}] got {f.got[:80]}" for i, f in findings_of(run)]
    return "\n".join([*lines, *run.problems])
