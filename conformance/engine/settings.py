"""What a run is asked to do."""

from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct, field

from conformance.case import Invariant
from conformance.contracts.contract import Contract
from conformance.document.values import Json
from conformance.engine.shards.share import Share
from conformance.engine.waivers.waiver import Waivers
from conformance.targets.options import TargetOptions


class Settings(Struct, frozen=True):
    seed: int = 0
    examples: int = 0  # random cases for each entry point
    corpus: Path | None = None
    replay: bool = False  # the corpus alone
    record: bool = False
    only: tuple[str, ...] = ()  # ids and globs
    require: tuple[Invariant, ...] = ()
    context: Json = None  # a deployment's own, to which the cases are fitted
    options: TargetOptions = field(default_factory=TargetOptions)  # for the reference targets
    flags: tuple[str, ...] = ()  # what else a command line needs to repeat the run
    entries: tuple[Contract, ...] = ()  # all of the run; the runner fills it in
    waivers: Waivers = field(default_factory=Waivers)
    share: Share = field(default_factory=Share)

    def selects(self, case_id: str) -> bool:
        # An id may itself hold `[` or `*`, so it is first taken as it stands.
        return not self.only or any(
            case_id == wanted or fnmatchcase(case_id, wanted) for wanted in self.only
        )

    @property
    def is_whole(self) -> bool:
        """Does all of the sweep run? Only then does a case that did not fail tell anything."""
        return self.share.is_whole and not (self.only or self.replay)

    @property
    def may_select_random(self) -> bool:
        return not self.only or any(
            ":random:" in wanted or set("*?[") & set(wanted) for wanted in self.only
        )
