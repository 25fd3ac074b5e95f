"""An endpoint as a target."""

from msgspec.structs import replace

from conformance.targets.base import Hello, Target
from conformance.targets.http.address import Address, escaped
from conformance.targets.http.client import JSON, Client
from conformance.targets.http.curl import curl
from conformance.targets.http.guard import Guard
from conformance.targets.http.meanings import Meanings
from conformance.targets.http.session import HttpSession
from conformance.targets.http.wire import Call
from conformance.targets.options import TargetOptions

ENTRY_HEADER = "Conformance-Entry"


class HttpTarget(Target):
    is_deployed = True

    def __init__(self, client: Client, request: Call) -> None:
        self.client = client
        self.name = client.address.shown
        self.request = request  # less its body
        self.echo_at = client.options.echo_pointer
        if not request.is_safe:
            client.guard = Guard(request)

    def template(self, entry: str) -> Call:
        """A request less its body. It names the entry point, as one URL may take several."""
        named = () if entry == "#" else ((ENTRY_HEADER, "#" + escaped(entry[1:])),)
        return replace(self.request, headers=(*self.request.headers, *named))

    def open(self, hello: Hello) -> HttpSession:
        self.client.disclosure.learn(lambda: hello.schema)
        session = HttpSession(self.client, self.template(hello.entry), self.echo_at)
        try:
            session.begin(hello.controls())
        except BaseException:
            session.close()
            raise
        return session

    def curl(self, entry: str, text: str) -> str:
        return curl(self.client, self.template(entry).with_text(text))

    def take_notes(self) -> list[str]:
        return self.client.take_repeats()

    def interrupt(self) -> None:
        self.client.pace.stop("the run was cut short")


def connect(url: str, flag: str, options: TargetOptions) -> Client:
    """Nothing is sent yet, but every option has been checked."""
    Meanings(options.http)
    _ = options.http.echo_pointer
    return Client(Address(url, flag), options)


def make(spec: str, options: TargetOptions, flag: str = "--target") -> HttpTarget:
    client = connect(spec, flag, options)
    return HttpTarget(client, Call("POST", client.address.path, headers=JSON))
