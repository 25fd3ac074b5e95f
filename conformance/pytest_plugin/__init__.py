"""The hooks. pytest loads this module in every run, so it imports nothing until a suite is met."""

import os
from typing import Any

import pytest

SEED = pytest.StashKey[int]()
CHANNEL = pytest.StashKey[Any]()  # in an xdist worker, to the controller's hub
SHORTFALL = "conformance: checked in part"

_HUB = pytest.StashKey[Any]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--conformance-seed", type=int, metavar="N", help="For the random cases of conformance."
    )


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    sent = getattr(config, "workerinput", {}).pop("conformance", None)
    config.stash[SEED], config.stash[CHANNEL] = sent or (int.from_bytes(os.urandom(3)), None)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    from conformance.pytest_plugin.hub import Hub

    hub = node.config.stash.setdefault(_HUB, Hub())
    node.workerinput["conformance"] = node.config.stash[SEED], hub.connect(node.gateway)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if suite := vars(metafunc.function).get("conformance_suite"):
        suite.parametrize(metafunc)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    for report in terminalreporter.stats.get("passed", ()):
        for name, reason in getattr(report, "user_properties", ()):
            if name == SHORTFALL:
                terminalreporter.line(f"PARTIAL {report.nodeid} - {reason}", yellow=True)
