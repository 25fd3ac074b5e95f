"""A document that is served rather than posted, and the actions that it offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.contracts.actions import Action
from conformance.contracts.assessment import Assessment, assess
from conformance.contracts.contract import Contract
from conformance.contracts.pins import Pin
from conformance.document.parse import inspect
from conformance.document.values import Json
from conformance.engine.settings import Settings
from conformance.errors import InputError, NoVerdictError
from conformance.live.bodies import BodyJudge
from conformance.live.ledger import Flaw, Ledger
from conformance.live.spending import Spending
from conformance.results import Checked, Result, Status, Subject
from conformance.targets.base import Hello
from conformance.targets.http.address import escaped, origin_of
from conformance.targets.http.client import JSON, Client
from conformance.targets.http.pacing import StoppedError
from conformance.targets.http.served import fetch, request_for
from conformance.targets.http.wire import Call

_NEEDS_FLAG = "its actions are not tried: they spend, so that needs --redeem"
_NOTES = 10


@dataclass(eq=False)
class _Service:
    """A target that is its own hearing: it takes no cases."""

    client: Client
    entries: Sequence[Contract]
    settings: Settings
    again: str  # the command that repeats the run

    def __post_init__(self) -> None:
        self.name = self.client.address.shown
        self.contract = self.entries[0]
        self.ledger = Ledger(self.client)
        self.selected = 1
        self.problems: list[str] = []
        self.interrupted = False

    def hearing(self, *_: Any) -> "_Service":
        return self

    def open(self, hello: Hello) -> None:
        return None

    def _checked(self, origin: str, entry: str, rows: Sequence[Invariant]) -> Checked:
        name = self.contract.name
        blank = Result(self.name, name, entry, rows[0], Status.NOT_CHECKED, 0)
        if self.problems or self.interrupted:
            blank = replace(blank, status=Status.ERROR, reason="there is no verdict")
        blanks = [replace(blank, invariant=row) for row in rows]
        results = self.ledger.merged(blanks, blank, origin, lambda _: self.again)
        notes = (*self.contract.notes, *self.ledger.notes)
        return Checked(Subject(self.name, name, entry, notes=notes), results)


class Surface(_Service):
    document: Json = None  # once it is known to keep the contract
    will_redeem = False

    def hold(self) -> Checked:
        try:
            self._judge(self.read())
        except NoVerdictError as error:
            self.problems.append(str(error))
        if self.contract.rulebook.member("actions") and not self.will_redeem:
            self.ledger.gaps[_NEEDS_FLAG] = Invariant.RULES
        rows = [Invariant.VALIDATION, *([Invariant.RULES] if self.contract.rulebook else [])]
        return self._checked("surface", self.contract.entry, rows)

    def read(self) -> bytes:
        try:
            response = fetch(self.client)
        finally:
            self.client.close()
        if response.media_type == "text/html" and response.body.lstrip().startswith(b"<"):
            raise NoVerdictError(f"GET {self.name} gives a web page; does it want credentials?")
        return response.body

    def balance(self) -> int:
        assessment, document = self._assessed(self.read())
        found = (
            self.contract.rulebook.member("balance")(document)
            if assessment and assessment.holds
            else None
        )
        if found is None:
            raise NoVerdictError(f"{self.name} no longer shows a balance")
        return int(found)

    def _assessed(self, body: bytes) -> tuple[Assessment | None, Json]:
        try:
            parsed = inspect(body.decode())
        except (InputError, UnicodeDecodeError):
            return None, None
        return assess(self.entries, parsed, self.settings.context), parsed.value

    def _judge(self, body: bytes) -> None:
        ledger, mask = self.ledger, self.client.credentials.secrets.masked
        assessment, document = self._assessed(body)
        if assessment:
            self.contract = next(each for each in self.entries if each.entry == assessment.entry)
        judge, call = BodyJudge(self.contract, "the response", mask), request_for(self.client)
        flaws = list(judge.flaws(body))
        if not flaws and (assessment is None or assessment.violations):
            raise NoVerdictError(f"{self.name} gives a document on which validators may differ")
        ledger.cases.update(judge.invariants)
        if assessment and not assessment.violations:
            flaws += self._broken_rules(assessment, mask(body.decode()))
            self.document = document if assessment.holds else None
            for warning in assessment.warnings[:_NOTES]:
                ledger.notes[mask(f"{warning.pointer or 'the document'}: {warning.message}")] = None
        for flaw in flaws:
            ledger.add(flaw, call)

    def _broken_rules(self, assessment: Assessment, text: str) -> Iterator[Flaw]:
        rulebook, mask = self.contract.rulebook, self.client.credentials.secrets.masked
        if len(assessment.unchecked) < len(rulebook.rules):
            self.ledger.cases[Invariant.RULES] += 1
        if assessment.unchecked:
            self.ledger.gaps[f"{', '.join(assessment.unchecked)} need --context"] = Invariant.RULES
        for breach in assessment.broken:
            place = mask(breach.pointer)
            yield Flaw(
                invariant=Invariant.RULES,
                name=breach.name,
                message=f"the response breaks the rule {breach.name}",
                expected="the rule is kept",
                got=mask(breach.message),
                hint=rulebook.named(breach.name).hint,
                pointer=place,
                place=place,
                text=text,
                source=breach.source,
            )


@dataclass(eq=False)
class Redemptions(_Service):
    surface: Surface | None = None
    pins: Sequence[Pin] = ()

    def hold(self) -> Checked:
        try:
            action, call = self.chosen()
            self.ledger.notes[self._mask(f"redeemed through {action.name}: POST {call.path}")] = (
                None
            )
            shows_balance = (
                self.surface
                and self.contract.rulebook.member("balance")(self.surface.document) is not None
            )
            balance = self._balance if shows_balance else None
            Spending(self.client, call, action, balance, self.ledger).run()
        except (NoVerdictError, StoppedError) as error:
            self.problems.append(str(error))
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            self.client.close()
        rows = (Invariant.VALIDATION, Invariant.RULES, Invariant.ROBUSTNESS)
        return self._checked("redemption", "#/redemption", rows)

    def chosen(self) -> tuple[Action, Call]:
        """The cheapest action on offer, and its request less the body."""
        address, surface = self.client.address, self.surface
        given = Call("POST", address.path, headers=JSON)
        if surface is None:
            return stand_in_action(self.contract, self.pins), given
        if surface.document is None:
            raise NoVerdictError(
                "nothing is redeemed: --surface-url must give a document that keeps the contract"
            )
        offers = [
            (action, call)
            for action in self.contract.rulebook.member("actions")(surface.document)
            if (call := _request(action, surface.client)) and _suits(action, self.pins)
        ]
        if surface.client is not self.client:
            here = [offer for offer in offers if offer[1].path == address.path]
            offers = [(action, given) for action, _ in here or offers]
        if not offers:
            raise NoVerdictError("the surface offers no action that this account can redeem")
        return min(offers, key=lambda offer: (offer[0].cost is None, offer[0].cost or 0))

    def _balance(self) -> int:
        assert self.surface
        self.client.close()  # a server may take one connection at a time
        return self.surface.balance()

    def _mask(self, text: str) -> str:
        return self.client.credentials.secrets.masked(text)


def stand_in_action(contract: Contract, pins: Sequence[Pin]) -> Action:
    """The module's own `ACTION`, for the item that `--set` names."""
    action: Action | None = contract.rulebook.member("ACTION")
    items = [pin.value_for("") for pin in pins if action and pin.names == (action.item,)]
    if action is None or not items:
        other = f", or --set /{action.item}=VALUE" if action else ""
        raise InputError(f"--redeem needs --surface-url to learn what can be redeemed{other}")
    members = {**action.input["properties"], action.item: {"const": items[0]}}
    return replace(action, input={**action.input, "properties": members})


def _suits(action: Action, pins: Sequence[Pin]) -> bool:
    offered = action.input["properties"][action.item].get("const")
    return all(pin.value_for("") == offered for pin in pins if pin.names == (action.item,))


def _request(action: Action, client: Client) -> Call | None:
    """None if its link leaves the origin."""
    address = client.address
    url = urljoin(f"{address.origin}{address.path}", action.href)
    if origin_of(url) != address.origin:
        return None
    parts = urlsplit(url)
    return Call("POST", escaped(parts.path), escaped(parts.query), headers=JSON)
