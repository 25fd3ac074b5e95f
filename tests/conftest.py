import ast
import gc
import threading

import pytest


@pytest.fixture(scope="session", autouse=True)
def one_parser_at_a_time():
    """Hypothesis parses our source, which CPython 3.11 cannot do in two threads (gh-106905)."""
    lock, parse = threading.RLock(), ast.parse

    def locked(*arguments, **options):
        with lock:
            return parse(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ast, "parse", locked)
        yield


def pytest_collection_finish():
    """As the command does. Runs in this process would otherwise rescan every cached sweep."""
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
