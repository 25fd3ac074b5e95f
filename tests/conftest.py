import gc


def pytest_collection_finish():
    """As the command does. Runs in this process would otherwise rescan every cached sweep."""
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
