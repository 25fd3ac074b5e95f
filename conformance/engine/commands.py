"""The command that shows a finding again."""

from collections.abc import Sequence

from msgspec import Struct

from conformance.case import is_random_id
from conformance.engine.job import Job
from conformance.reports.shell import command_line, program

# So that the command does not write over the report that it came from. It is the same in every
# run, so that a finding reads alike wherever its report was written.
_OWN_FOLDER = ("--report-dir", "reports/again")


class Reproducer(Struct, frozen=True):
    job: Job
    words: tuple[str, ...]  # that name the contract or the API, and the target
    whole: tuple[str, ...] = ()  # more words, where it takes the whole run
    alone: tuple[str, ...] | None = ()  # more words for one case; None if none fails by itself
    is_seeded: bool = True

    @classmethod
    def of(cls, job: Job, spec: str, *targets: str) -> "Reproducer":
        named = targets if job.names_targets else ()
        contract = () if job.config.suite else (spec,)
        return cls(job, (*contract, *(word for name in named for word in ("--target", name))))

    def __call__(self, case_id: str | None = None) -> str:
        """Without an id, the whole run."""
        return self.for_cases([case_id] if case_id else [])

    def for_cases(self, case_ids: Sequence[str]) -> str:
        job, config = self.job, self.job.config
        numbers = (int(each.rpartition(":")[2]) for each in filter(is_random_id, case_ids))
        # A case of the feedback search follows from the answers to all those before it.
        is_learnt = any(number >= config.examples for number in numbers)
        case_ids = () if self.alone is None or is_learnt else case_ids
        narrowing = (self.alone or ()) if case_ids else self.whole
        words = [program(), config.command, *self.words, *narrowing, *job.flags]
        needs_seed = not case_ids or any(map(is_random_id, case_ids))
        if needs_seed and self.is_seeded and not job.is_replay:
            words += ["--seed", str(job.seed), "--examples", str(config.examples)]
        for wanted in case_ids or config.only:
            words += ["--only", wanted]
        return command_line([*words, *_OWN_FOLDER])
