"""Live Velox servers: which probes they get, and their results."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from conformance.builtin.velox import wire
from conformance.builtin.velox.live.caller import Caller
from conformance.builtin.velox.live.compare import compare
from conformance.builtin.velox.live.examination import Examination
from conformance.builtin.velox.live.probes import Composer, Probe
from conformance.builtin.velox.live.record import Group
from conformance.builtin.velox.live.scripts import safe_methods, scripts
from conformance.case import Case, Invariant, Mistake
from conformance.contracts.contract import Contract
from conformance.corpus.entry import entry_of
from conformance.corpus.store import Corpus
from conformance.engine.settings import Settings
from conformance.engine.velox.verdicts import Verdicts
from conformance.errors import NoVerdictError
from conformance.generate.cases import Generator
from conformance.results import Checked, Progress
from conformance.targets.channel import Server


class ServerTrial:
    """Call `hold` once. Its public attributes then tell how it went."""

    def __init__(
        self,
        contract: Contract,
        settings: Settings,
        corpus: Corpus | None,
        progress: Callable[[Progress], None],
    ) -> None:
        self.selected = 0
        self.reached: list[str] = []
        self.problems: list[str] = []
        self.interrupted = False
        location = contract.spec.removesuffix(contract.entry)
        # Whichever entry point was named, what a server is sent is a Request.
        self._contract = Contract(contract.name, location, contract.schema.at(wire.REQUEST))
        self._settings = settings
        self._corpus = corpus
        self._warnings: dict[str, None] = {}
        self._progress = progress
        self._dialect = wire.Dialect.of(contract)
        self._composer = Composer(self._dialect, safe_methods(settings.options.safe_method))

    def hold(self, servers: Sequence[Server], notes: Iterable[str]) -> list[Checked]:
        examinations = [self._examination(server, servers) for server in servers]
        absent: list[Examination] = []
        try:
            for examination in examinations:
                try:
                    examination.run(self._selection())
                except NoVerdictError as error:
                    self.problems.append(str(error))
                    absent.append(examination)
            compare(examinations)
        except KeyboardInterrupt:
            self.interrupted = True
        present = [each for each in examinations if each not in absent]
        for examination in present:
            self._conclude(examination)
        if self._settings.replay:
            self.problems += self._warnings
        else:
            notes = [*notes, *self._warnings]
        verdicts = Verdicts(self._contract, self._settings, tuple(notes))
        return [
            verdicts.of_absent(each.server)
            if each in absent
            else verdicts.of(each, present, interrupted=self.interrupted)
            for each in examinations
        ]

    def _examination(self, server: Server, servers: Sequence[Server]) -> Examination:
        contract = self._contract

        def progress(cases: int) -> None:
            self._progress(Progress(server.name, contract.name, contract.entry, "live", cases))

        caller = Caller(server, self._dialect, self._composer, self._settings.options)
        return Examination(server, caller, progress, compared=len(servers) > 1)

    def _selection(self) -> Iterator[Probe]:
        for probe in self._probes():
            if self._settings.selects(probe.id):
                self.selected += 1
                yield probe

    def _probes(self) -> Iterator[Probe]:
        """The scripts come first: they find out which ways of sending the rest can rely on."""
        settings, composer = self._settings, self._composer
        if not settings.replay:
            yield from scripts(composer)
        yield from self._recorded()
        if settings.replay:
            return
        generator = Generator(self._contract)
        yield from composer.of_sweep(generator.sweep())
        if settings.may_select_random:
            cases = generator.random(settings.seed, settings.examples, hypothesis=False)
            yield from composer.of_random(cases)

    def _recorded(self) -> Iterator[Probe]:
        if not self._corpus:
            return
        cases, stale = self._corpus.cases_for(self._contract)
        for path, why in stale:
            self._warnings[f"{path} is stale and was left out: {why}"] = None
        named = {entry["id"]: entry.get("script") for entry in self._corpus.entries.values()}
        scripted = {probe.id: probe for probe in scripts(self._composer)}
        for case in cases:
            probe = self._composer.of_case(case.id, case.text, case)
            if script := named[case.id]:
                if script not in scripted:
                    self._cannot_replay(f"{case.id} needs the script {script}")
                    continue
                probe = scripted[script]
            elif probe.messages[0].text != case.text and case.id.startswith(Invariant.TRANSPORT):
                self._cannot_replay(f"{case.id} calls a method that may exist")
            yield replace(probe, id=case.id)

    def _cannot_replay(self, why: str) -> None:
        self._warnings[f"{why}: give the --safe-method that it was recorded with"] = None

    def _conclude(self, examination: Examination) -> None:
        record = examination.record
        self.reached.append(examination.server.name)
        self.problems += [
            f"{examination.server.name} does not know the --safe-method {method}"
            for method in record.missing_methods
        ]
        if self._settings.record:
            for group in record.groups.values():
                self._record(group)

    def _record(self, group: Group) -> None:
        probe, cause = group.fault.probe, group.fault.cause
        if not self._corpus or ":corpus:" in probe.id:
            return
        text = probe.messages[0].text
        label = self._contract.oracle.label(text)
        mistake = Mistake(cause.message, "a message to a live server", cause.hint)
        case = Case(
            id=probe.id,
            text=text,
            expect=label.expect,
            invariant=Invariant.TRANSPORT,
            mistake=mistake,
            pointer=probe.pointer,
            place=probe.place,
            latitude=label.latitude,
        )
        entry = entry_of(case, self._contract, Invariant.TRANSPORT)
        self._corpus.add({**entry, "script": probe.script} if probe.script else entry)
