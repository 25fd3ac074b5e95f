"""A run that is ready to start: its configuration, with all that it names loaded and checked."""

from fnmatch import fnmatchcase
from typing import TypeAlias

from msgspec import Struct, field

from conformance.case import Case, Invariant, interop_id, is_random_id
from conformance.config import Config
from conformance.contracts.contract import Contract
from conformance.contracts.pins import Pin
from conformance.corpus.store import Corpus
from conformance.document.values import Json
from conformance.engine.share import Share
from conformance.engine.waivers.waiver import Waivers
from conformance.schema.verdict import Expect
from conformance.targets.base import Target
from conformance.targets.http.variables import Variables
from conformance.targets.options import TargetOptions

Pair: TypeAlias = tuple[Contract, Target]


class Job(Struct, frozen=True, kw_only=True):
    config: Config
    seed: int
    contracts: list[Contract]  # one for each entry point
    pairs: list[Pair]  # of `--target`, or of the reference implementations
    options: TargetOptions
    flags: tuple[str, ...] = ()  # what every command that repeats a part of the run needs
    names_targets: bool = True  # false of reference implementations, which need no `--target`
    context: Json = None  # a deployment's own, to which the cases are fitted
    pins: tuple[Pin, ...] = ()
    corpus: Corpus | None = None
    newer: tuple[Contract, ...] = ()  # the entry points of `--newer`
    tolerate: tuple[str, ...] = ()
    require: tuple[Invariant, ...] = ()
    waivers: Waivers = field(default_factory=Waivers)
    share: Share = field(default_factory=Share)
    variables: Variables = field(default_factory=Variables)

    @property
    def is_replay(self) -> bool:
        return self.config.command == "replay"

    def selects(self, case_id: str) -> bool:
        # An id may itself hold `[` or `*`, so it is first taken as it stands.
        only = self.config.only
        return not only or any(case_id == each or fnmatchcase(case_id, each) for each in only)

    def needs(self, case: Case) -> bool:
        """An `interop` case is what a target wrote for a valid one, which must be sent first."""
        if self.selects(case.id):
            return True
        is_relayed = self.config.interop and case.expect is Expect.ACCEPT
        return is_relayed and self.selects(interop_id(case.id))

    @property
    def is_whole(self) -> bool:
        """Is all of the sweep to run? Only then does a case that did not fail tell anything."""
        is_of_a_corpus = self.is_replay and not self.config.suite
        return self.share.is_whole and not (self.config.only or is_of_a_corpus)

    @property
    def may_select_random(self) -> bool:
        only = self.config.only
        return not only or any(is_random_id(each) or set("*?[") & set(each) for each in only)
