"""python -m conformance.reference.velox_server unix PATH | ws [PORT] | native"""

import argparse
import signal
import sys
from contextlib import suppress

from conformance.reference.velox_server import transports


def main() -> None:
    parser = argparse.ArgumentParser("python -m conformance.reference.velox_server")
    kinds = parser.add_subparsers(dest="transport", required=True)
    kinds.add_parser("unix", help="on a Unix socket").add_argument("path")
    kinds.add_parser("native", help="on the standard streams")
    websocket = kinds.add_parser("ws", help="on 127.0.0.1; by default, on a free port")
    websocket.add_argument("port", type=int, nargs="?", default=0)
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            if given.transport == "unix":
                transports.serve_unix(given.path)
            elif given.transport == "ws":
                transports.serve_websocket(given.port)
            else:
                transports.serve_native()
    except (OSError, OverflowError) as error:
        print(f"cannot serve: {error}", file=sys.stderr)
        sys.exit(2)


main()
