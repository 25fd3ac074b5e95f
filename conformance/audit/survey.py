"""Asking every check about everything, within the budget."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from conformance import limits
from conformance.audit import checks
from conformance.audit.budget import OutOfTimeError
from conformance.audit.finding import AuditCheck, AuditFinding
from conformance.audit.spot import Spot
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.contracts.contract import Contract
from conformance.errors import LimitError
from conformance.generate.frame import Frame
from conformance.generate.site import Logic, Site
from conformance.generate.walk import Unvisited, sites
from conformance.schema.node import Node, reachable_from
from conformance.solve.search import Miss

BUDGET = AuditCheck("budget", Invariant.VALIDATION, "the rest of the schema is sound")
UNREACHED = AuditCheck("unreached", Invariant.VALIDATION, "the values here are sound")
PAST_A_LIMIT = AuditCheck("limit", Invariant.VALIDATION, "this subschema is sound")

_Stage = tuple[str, Callable[[], Iterable[AuditFinding]]]


def survey(subject: AuditScope) -> Iterator[AuditFinding]:
    """What each check says of each place, with repeats."""
    stages = list(_stages(subject))
    for index, (_, stage) in enumerate(stages):
        try:
            yield from stage()
        except OutOfTimeError:
            left = ", ".join(dict.fromkeys(name for name, _ in stages[index:]))
            why = (
                f"the budget of {subject.budget.seconds:g} seconds ran out, and --budget raises "
                f"it. Unfinished: {left}"
            )
            yield BUDGET.undecided(subject.contracts[0].entry if subject.is_declared else "#", why)
            return


def _stages(subject: AuditScope) -> Iterator[_Stage]:
    def of_nodes(
        check: Callable[[AuditScope, Node], Iterator[AuditFinding]], nodes: list[Node]
    ) -> Iterator[AuditFinding]:
        for node in nodes:
            yield from _asked(subject, node, partial(check, subject, node))

    # The unused components of a description can be most of it, and matter least.
    is_api = subject.schema.sources.main.is_api
    used = dict.fromkeys(reachable_from(list(subject.by_root)) if is_api else subject.nodes)
    for check in checks.OF_NODES:
        yield _title(check), partial(of_nodes, check, list(used))
    for contract in subject.contracts:
        values = ", ".join(dict.fromkeys(map(_title, checks.OF_SPOTS)))
        yield values, partial(_walked, subject, contract)
    for check in checks.OF_NODES:
        yield _title(check), partial(of_nodes, check, [n for n in subject.nodes if n not in used])
    for check in checks.OF_PLACED_NODES:
        yield _title(check), partial(of_nodes, check, subject.nodes)
    for contract in subject.contracts:
        for each in checks.OF_CONTRACTS:
            question = partial(each, subject, contract)
            yield _title(each), partial(_asked, subject, contract.schema.root, question)


def _title(check: Callable[..., object]) -> str:
    return check.__module__.rpartition(".")[2]


def _asked(
    subject: AuditScope, node: Node, ask: Callable[[], Iterable[AuditFinding]]
) -> list[AuditFinding]:
    subject.budget.check()
    try:
        return limits.roomy(lambda: list(ask()))()
    except LimitError as error:
        return [PAST_A_LIMIT.undecided(node.location, str(error))]


def _walked(subject: AuditScope, contract: Contract) -> Iterator[AuditFinding]:
    """Once a release has proved large, what an earlier entry point has shown is only glanced at."""
    budget = subject.budget
    is_large = len(subject.spots) > limits.current().max_repeated_places // 10
    is_brief = is_large and not subject.is_declared
    seen = set(subject.spots) if is_brief else set()
    logic = Logic(contract.role_of, budget.steps, budget.deadline)
    missed: list[Unvisited] = []
    try:
        for site in sites(logic, contract.schema.root, swept_elsewhere=seen):
            budget.check()
            if isinstance(site, Unvisited):
                missed.append(site)
            elif not site.focus or _is_a_condition(site):
                continue
            elif isinstance(site.base, Frame):
                name = subject.place_name(contract, site.name)
                yield from _at(subject, Spot(contract, site, site.base, name, budget))
            else:
                missed.append(Unvisited(site.name, site.focus, site.base))
    except (LimitError, RecursionError) as error:
        yield PAST_A_LIMIT.undecided(contract.entry, str(error))
    budget.check()
    describing = _describing(contract.schema.root)
    for each in missed:
        unseen = (n for n in each.focus if n in describing and n not in subject.spots)
        if (
            each.why is not Miss.EMPTY
            and not (is_brief and each.repeated)
            and (node := next(unseen, None))
        ):
            why = f"no document was built that reaches them, as {each.why.value}"
            place = subject.place_name(contract, each.name)
            yield replace(UNREACHED.undecided(node.location, why), places=(place,))


def _at(subject: AuditScope, spot: Spot) -> Iterator[AuditFinding]:
    site = spot.site
    for node in site.focus:
        subject.spots.setdefault(node, []).append(spot)
    # The branches of a union have spots of their own, and a bare root has its own finding.
    if site.keyword("anyOf", "oneOf") or (not site.way and all(site.valid.by_type.values())):
        return
    if not any(node.gaps or node.location in spot.contract.stand_ins for node in site.nodes):
        for check in checks.OF_SPOTS:
            yield from _asked(subject, site.focus[0], partial(check, spot))


def _is_a_condition(site: Site) -> bool:
    """What `not` and `if` hold is a test of a value, and no description of one."""
    return any(
        each.way is not None
        and each.is_branch
        and any(each.focus[0] in (node.not_, node.if_) for node in each.way.parent.focus)
        for each in (site, *site.lineage())
    )


def _describing(root: Node) -> set[Node]:
    found, pending = {root}, [root]
    while pending:
        node = pending.pop()
        children = {*node.in_place(), *node.inside()} - {node.not_, node.if_} - found
        found |= children
        pending += children
    return found
