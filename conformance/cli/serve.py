"""`conformance serve`."""

import socket
from contextlib import suppress

import click

from conformance.cli.options import help_all
from conformance.errors import InputError

_HOST = "127.0.0.1"


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=8000,
    metavar="N",
    help="The port (8000); 0 takes a free one.",
)
@help_all(hidden=True)
def command(port: int) -> None:
    """Serve the reference implementations on 127.0.0.1, at schema level.

    POST /verid and so on; GET /openapi.json describes them.
    """
    import uvicorn

    from conformance.builtin import web
    from conformance.builtin.loyumi import account
    from conformance.contracts.load import load_contract
    from conformance.document.write import write_ascii
    from conformance.openapi.wrapping import wrapped

    paths = {
        path: [load_contract(name + entry)[0] for entry in entries]
        for path, (name, entries) in web.endpoints().items()
    }
    application = web.application(write_ascii(wrapped(paths, echo_at="")))
    with _listening(port) as listener:
        base = f"http://{_HOST}:{listener.getsockname()[1]}"
        click.echo(f"Serving on {base}", err=True)
        for path in paths:
            click.echo(f"  POST {base}{path}", err=True)
        for path in ("/openapi.json", account.SURFACE_PATH):
            click.echo(f"  GET  {base}{path}", err=True)
        config = uvicorn.Config(
            application, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2
        )
        with suppress(KeyboardInterrupt):  # which is how it is meant to end
            uvicorn.Server(config).run([listener])


def _listening(port: int) -> socket.socket:
    # asyncio turns off Nagle's delay only where the protocol is named.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((_HOST, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise InputError(f"cannot listen on {_HOST}:{port}: {error.strerror}") from None
    return listener
