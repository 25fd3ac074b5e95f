"""The real ids that take the place of made-up ones, in parameters and in the members of a body."""

from collections.abc import Callable, Mapping

from conformance.document.pointer import Steps
from conformance.document.values import ABSENT, Json, same
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.resources import ResourceGraph, ResourceType, is_id_of_another, words
from conformance.targets.api.filling import Uniques, is_request_key, near_miss_of
from conformance.targets.api.inputs import Body
from conformance.targets.api.resources import Attempt, Resource
from conformance.targets.api.values import member_of, value_at, with_value


class PinnedError(UnsendableError):
    """It is a valid request with another value than `--param` gives."""


class References:
    """`given` has the values of `--param`. `shared` gives a resource of a type, if it can."""

    def __init__(
        self,
        graph: ResourceGraph,
        given: Mapping[str, str],
        shared: Callable[[ResourceType], Resource | None],
    ) -> None:
        self.by_bare_names: set[Body] = set()  # whose `account` is an id, as `account_id` is
        self._graph = graph
        self._given = given
        self._shared = shared
        self._dangling: dict[tuple[Body, str], Json] = {}
        self._request_keys = Uniques()

    def arguments(self, attempt: Attempt, text: str | None) -> Json:
        """In a case, the control's value stands for the real one, as do its near misses."""
        endpoint, parameters = attempt.endpoint, attempt.endpoint.parameters
        arguments = control = endpoint.arguments
        if parameters and text is not None:
            parameters.check_shape(text, arguments := parameters.label(text).value)
        needs = {(n.location, n.name): n.key for n in self._graph.needs[endpoint.operation]}
        for each in endpoint.operation.parameters:
            steps = each.location, each.name
            own, usual = value_at(arguments, steps), value_at(control, steps)
            is_usual = own is usual or (ABSENT not in (own, usual) and same(own, usual))
            real = self._given.get(each.name, attempt.values.get(needs.get(steps, ""), ABSENT))
            nodes = parameters.nodes_at(steps) if parameters else []
            if real is ABSENT and is_usual and own is not ABSENT and not each.required:
                real = self._real_id(attempt, each.name)
            if real is ABSENT:
                attempt.is_real &= is_usual or steps not in needs
                is_key = is_request_key(each.name) and own is not ABSENT
                real = (self._request_keys.unused(nodes, steps, own) if is_key else None) or own
            elif own is ABSENT and each.required and not is_usual:
                real = ABSENT
            elif not (is_usual or own is ABSENT):
                if each.name in self._given and attempt.is_valid:
                    raise PinnedError
                spoilt = near_miss_of(nodes, own, real)
                attempt.is_real &= spoilt is not None
                real = spoilt or own
            arguments = arguments if real is own else with_value(arguments, steps, real)
        return arguments

    def _real_id(self, attempt: Attempt, name: str) -> Json:
        """For an optional parameter that the control has needed, such as `?project=`."""
        kind = self._graph.referred_to(name)
        found = self._shared(kind) if kind else None
        attempt.parents += [found] if found else []
        return found.id if found else ABSENT

    def in_body(self, attempt: Attempt, body: Body, steps: Steps, value: Json) -> Json:
        """The id of the resource that a member names. None if it names none."""
        graph, operation, name = self._graph, attempt.endpoint.operation, member_of(steps)
        own, needs = graph.written_by(operation), graph.needs[operation]
        holder = graph.referred_to(member_of(steps[:-1]))
        if words(name) == ["id"] and holder and holder is not own:
            name = f"{member_of(steps[:-1])}_id"  # as in `"customer": {"id": 7}`
        is_about_it = own is not None and own is graph.subject(operation)
        shown_as = attempt.subject.id_member if attempt.subject else None
        is_its_id = is_about_it and words(name) in (["id"], words(needs[-1].name))
        # A body may have to repeat the key of the path, and any other value would rename it.
        is_its_key = is_about_it and name == shown_as and value == value_at(body.plainest, steps)
        if (is_its_id or is_its_key) and len(steps) < 3:
            named = value_at(attempt.arguments, (needs[-1].location, needs[-1].name))
            return None if named is ABSENT else named
        kind = graph.referred_to(name)
        is_meant = is_id_of_another(name) or body in self.by_bare_names
        if kind is None or kind is own or not is_meant:
            return None
        if body.control is not ABSENT and attempt.is_valid and len(str(value)) > 3:
            # One made-up id goes as it is: a reference to nothing must not crash the service.
            is_usual = value in (value_at(body.control, steps), value_at(body.plainest, steps))
            if not is_usual and self._dangling.setdefault((body, name), value) == value:
                attempt.is_real = False
                attempt.dangling[member_of(steps)] = steps
                return None
        if known := [attempt.values[key] for key in kind.names if key in attempt.values]:
            return known[-1]
        found = self._shared(kind)
        attempt.parents += [found] if found else []
        return found.id if found else None
