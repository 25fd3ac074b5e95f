"""The `conformance` command: a thin caller of `conformance.api`."""

import sys

from conformance.cli.ending import prepare_process, status_of


def main() -> None:
    prepare_process()
    sys.exit(status_of(sys.argv[1:]))
