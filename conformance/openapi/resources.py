"""Which operation makes what another needs, as far as the description tells."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from msgspec import Struct

from conformance.document.pointer import names_in
from conformance.document.values import Json
from conformance.openapi.operation import PLACEHOLDER, Operation

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_KEY_WORDS = ("id", "uuid", "guid", "uid", "pk", "key", "slug", "ref", "number", "code", "name")
_MAKING = ("create", "new", "add", "register")
_LISTING = ("list", "all", "search", "find", "get")
_IRREGULAR = {"people": "person", "children": "child", "indices": "index"}


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(_stem(word.lower()) for word in _WORD.findall(name))


def words(name: str) -> list[str]:
    """`accountIds` and `account_id` are both `["account", "id"]`."""
    return list(_words(name[:100]))


def _stem(word: str) -> str:
    """Alike for a singular and its plural, and not always a word: `boxes` and `box` are `box`."""
    word = _IRREGULAR.get(word, word)
    stem = re.sub(r"(?<=..)(?:ies|ie|y)$", "i", word).rstrip("es") or word
    return re.sub("v$", "f", stem)  # shelves


KEY_WORDS = tuple(map(_stem, _KEY_WORDS))


class Need(Struct, frozen=True):
    """A parameter that must name something real. Those with one `key` take the same value."""

    location: str
    name: str
    key: str  # of a placeholder, the path up to it: "/accounts/{}/entries/{}"


@dataclass(eq=False)
class ResourceType:
    noun: list[str]
    names: dict[str, list[str]] = field(default_factory=dict)  # of the parameters, by their key
    makers: list[Operation] = field(default_factory=list)  # the best first
    links: dict[str, Json] = field(default_factory=dict)  # by key, where a maker's reply has it
    readers: list[Operation] = field(default_factory=list)
    lists: list[Operation] = field(default_factory=list)
    updaters: list[Operation] = field(default_factory=list)
    deleters: list[Operation] = field(default_factory=list)


class ResourceGraph:
    """Of the operations that may be called."""

    def __init__(self, operations: Sequence[Operation]) -> None:
        self.needs = {each: list(_placeholders(each)) for each in operations}
        self.by_key: dict[str, ResourceType] = {}
        self.made_by: dict[Operation, ResourceType] = {}
        self.aliases: dict[str, ResourceType] = {}  # by a member, such as `owner_id`, as tried out
        self._at = {(each.method, shape(each.path)): each for each in operations}
        self._posts: dict[str, list[Operation]] = {}  # by the noun that they end in
        for each in operations:
            if each.method == "POST" and not is_item(each):
                self._posts.setdefault(" ".join(_noun(each.path, _MAKING)), []).append(each)
        references = self._follow_links(operations)
        for operation in operations:
            for need in self.needs[operation]:
                self._register(need, self._maker_of(need))
        self.aliases |= {member: self.by_key[need.key] for member, need in references.items()}
        for operation in operations:
            self._find_needs_by_name(operation)
        for operation in operations:
            self._find_unaddressed(operation)
        for operation in operations:
            self._classify(operation)
        for operation in operations:
            self._find_list(operation)
        for kind in self.by_key.values():
            self._drop_links(kind)
        kinds = reversed(self.by_key.values())
        self._by_noun = {tuple(each.noun): each for each in kinds if each.noun and each.makers}

    def subject(self, operation: Operation) -> ResourceType | None:
        """What its last such parameter names."""
        needs = self.needs[operation]
        return self.by_key[needs[-1].key] if needs else None

    def written_by(self, operation: Operation) -> ResourceType | None:
        """What it makes or updates."""
        kind = self.subject(operation)
        updated = kind if kind and operation in kind.updaters else None
        return self.made_by.get(operation, updated)

    def at(self, method: str, path: str) -> Operation | None:
        return self._at.get((method, shape(path)))

    def collection_of(self, key: str) -> Operation | None:
        """The GET that lists what a placeholder names."""
        return self.at("GET", _parent(key))

    def referred_to(self, member: str) -> ResourceType | None:
        """The type whose id a name such as `account`, `accountId` or `to_account_ids` holds."""
        if member in self.aliases:
            return self.aliases[member]
        named = words(member)
        is_key = is_id_of_another(member)
        stem = named[:-1] if is_key else named
        nouns = (tuple(stem[start:]) for start in range(len(stem) if is_key else 1))
        return next((self._by_noun[noun] for noun in nouns if noun in self._by_noun), None)

    def related(
        self, operation: Operation, members: Callable[[Operation], Iterable[str]]
    ) -> list[Operation]:
        """An operation, those that make what it needs, and those that show or change its own.

        `members` gives the names in an operation's body.
        """
        found = [operation]
        listed = [kind for kind in self.made_by.values() if operation in kind.lists]
        for kind in filter(None, [self.made_by.get(operation), self.subject(operation), *listed]):
            found += (*kind.makers, *kind.readers, *kind.lists, *kind.updaters, *kind.deleters)
        found = list(dict.fromkeys([*found, *filter(None, [self.at("GET", operation.path)])]))
        for each in found:
            named = filter(None, map(self.referred_to, members(each)))
            for kind in (*(self.by_key[need.key] for need in self.needs[each]), *named):
                sources = (*(kind.makers or kind.lists), *kind.readers[:1], *kind.deleters[:1])
                found += [source for source in dict.fromkeys(sources) if source not in found]
        return found

    def adopt(self, maker: Operation, location: str) -> ResourceType | None:
        """A `Location` header has shown that an operation makes something."""
        for (method, _), reader in self._at.items():
            if method == "GET" and is_item(reader) and reader.values_in(location):
                kind = self.by_key[self.needs[reader][len(reader.placeholders) - 1].key]
                if kind not in map(self.by_key.get, (need.key for need in self.needs[maker])):
                    kind.makers.append(maker)
                    self.made_by[maker] = kind
                    return kind
        return None

    def _follow_links(self, operations: Sequence[Operation]) -> dict[str, Need]:
        """Returns the members that a link shows to hold the id of something else."""
        references: dict[str, Need] = {}
        targets: dict[object, Operation] = {each.steps: each for each in operations}
        targets |= {each.source.get("operationId") or each.steps: each for each in operations}
        for maker in operations:
            for link in (link for spec in maker.successes for link in spec.links):
                target = targets.get(link.operation or link.operation_id)
                if target is None or maker.method != "POST":
                    continue
                given = ((self._linked(target, n, str(e)), e) for n, e in link.parameters.items())
                above = [each.key for each in self.needs[maker]]
                pairs = [(need, str(e)) for need, e in given if need and need.key not in above]
                pairs.sort(key=lambda each: len(each[0].key))
                # The last part of a composite key speaks for the others.
                is_own = {_parent(n.key): self._leads_to_its_own(maker, n, e) for n, e in pairs}
                for need, expression in pairs:
                    names = _members_in(expression)
                    if is_own[_parent(need.key)]:
                        self._register(need, maker).links.setdefault(need.key, expression)
                    elif len(names) == 1 and not _is_key(names[0]):
                        references[names[0]] = need
        return references

    def _leads_to_its_own(self, maker: Operation, need: Need, expression: str) -> bool:
        """A link may as well lead from a new book to its author, who is not the run's to delete."""
        path, parent = shape(maker.path), _parent(need.key)
        names, noun = _members_in(expression), _noun(maker.path, _MAKING)
        if parent == path or not names:
            return True
        has_items = any(each.startswith(f"{path}/{{}}") for _, each in self._at)
        has_other_maker = self.at("POST", parent) is not None and need.location == "path"
        is_its_noun = noun == _noun(parent, _LISTING)
        if has_items and has_other_maker and not is_its_noun:
            return False
        named = [word for name in names for word in words(name)]
        is_its_key = _is_key(names[-1]) or is_id_of_another(names[-1])
        if is_its_noun or (is_its_key and named[:-1] in ([], noun)):
            return True
        return not (has_items or has_other_maker or self.at("GET", path))

    def _linked(self, target: Operation, name: str, expression: str) -> Need | None:
        if "$response." not in expression and "$request.body" not in expression:
            return None
        for each in target.parameters:
            if name in (each.name, f"{each.location}.{each.name}"):
                if each.location == "path":
                    return next(need for need in self.needs[target] if need.name == each.name)
                if each.required:
                    need = Need(each.location, each.name, f"{shape(target.path)}?{each.name}")
                    if need not in self.needs[target]:
                        self.needs[target].append(need)
                    return need
        return None

    def _maker_of(self, need: Need) -> Operation | None:
        parent = _parent(need.key)
        for path in (parent, *(f"{parent}/{verb}" for verb in _MAKING)):
            if maker := self.at("POST", path):
                return maker
        # `/entries/{id}` may be made by `POST /accounts/{id}/entries`, or by `POST /entry`.
        for noun in (words(need.name)[:-1], _noun(parent, _LISTING)):
            others = [
                each
                for each in self._posts.get(" ".join(noun), ())
                if noun and not shape(each.path).startswith(need.key)
            ]
            if len(others) == 1:
                return others[0]
            # Of several with that noun, one makes it if it answers with what the item's GET does.
            reader = self.at("GET", need.key) or self.at("GET", f"{need.key}/{{}}")
            model = reader and reader.model
            if alike := [each for each in others if model and each.model == model]:
                return min(alike, key=lambda each: len(each.placeholders))
        return None

    def _register(self, need: Need, maker: Operation | None) -> ResourceType:
        if need.key not in self.by_key:
            noun = _noun(maker.path if maker else _parent(need.key), _MAKING)
            kind = (maker and self.made_by.get(maker)) or ResourceType(noun)
            if maker and maker not in self.made_by:
                self.made_by[maker] = kind
                kind.makers.append(maker)
            self.by_key[need.key] = kind
        names = self.by_key[need.key].names.setdefault(need.key, [])
        names += [need.name] * (need.name not in names)
        return self.by_key[need.key]

    def _find_needs_by_name(self, operation: Operation) -> None:
        """`GET /order?id=7` and `GET /invoices?customer_id=7` name a resource in the query."""
        needs = self.needs[operation]
        for each in operation.parameters:
            if not each.required or any(need.name == each.name for need in needs):
                continue
            named = words(each.name)
            if not named or named[-1] not in KEY_WORDS[:5]:
                continue
            noun = named[:-1] or _noun(operation.path, (*_LISTING, "update", "delete"))
            makers = self._posts.get(" ".join(noun), ())
            if len(makers) == 1 and makers[0] is not operation:
                needs.append(Need(each.location, each.name, f"{shape(operation.path)}?{each.name}"))
                self._register(needs[-1], makers[0])

    def _find_unaddressed(self, operation: Operation) -> None:
        """What no parameter names may still be listed, or be named in a body."""
        if operation.method == "POST" and operation.body and operation not in self.made_by:
            is_listed = self.at("GET", operation.path) is not None
            if not is_item(operation) and (is_listed or not operation.placeholders):
                self._register(Need("path", "id", f"{shape(operation.path)}/{{}}"), operation)

    def _classify(self, operation: Operation) -> None:
        kind, method = self.subject(operation), operation.method
        if kind is None:
            return
        need = self.needs[operation][-1]
        if need.location == "path":
            is_about_it = is_item(operation)
        else:
            is_about_it = _noun(operation.path, (*_LISTING, "update", "delete")) == kind.noun
        if not is_about_it or operation in self.made_by:
            return
        if method == "GET":
            kind.readers.append(operation)
        elif method == "DELETE":
            kind.deleters.append(operation)
        elif method in ("PUT", "PATCH", "POST") and operation.body:
            kind.updaters.append(operation)
        if method == "PUT" and need.location == "path":
            kind.makers.append(operation)
            if not kind.makers[1:]:
                self.made_by[operation] = kind

    def _drop_links(self, kind: ResourceType) -> None:
        """Under a parent that it was not made under, a resource is only linked to that one."""
        if not kind.makers:
            return
        lineage = {kind, *(self.by_key[need.key] for need in self.needs[kind.makers[0]])}

        def is_link(operation: Operation) -> bool:
            return any(self.by_key[need.key] not in lineage for need in self.needs[operation])

        for operations in (kind.readers, kind.updaters, kind.deleters):
            operations[:] = [each for each in operations if not is_link(each)] or operations
        kind.makers[:] = [each for each in kind.makers if not is_link(each)]

    def _find_list(self, operation: Operation) -> None:
        if operation.method != "GET" or is_item(operation):
            return
        beside = self.at("POST", operation.path)
        if beside in self.made_by:
            kinds = [self.made_by[beside]]
        elif kind := self.by_key.get(f"{shape(operation.path)}/{{}}"):
            kinds = [kind]
        else:
            noun = _noun(operation.path, _LISTING)
            kinds = [each for each in self.made_by.values() if noun and each.noun == noun]
        if len(kinds) == 1 and operation not in kinds[0].readers:
            kinds[0].lists.append(operation)


def is_id_of_another(member: str) -> bool:
    named = words(member)
    return len(named) > 1 and named[-1] in KEY_WORDS[:5]


def _is_key(member: str) -> bool:
    return len(named := words(member)) == 1 and named[0] in KEY_WORDS


def _members_in(expression: str) -> tuple[str, ...]:
    """Those on the way to the value that a link takes from a body."""
    return names_in(expression.partition(".body#")[2])


def shape(path: str) -> str:
    """A path less the names of its placeholders, and less a `/` or a `.json` at its end."""
    return PLACEHOLDER.sub("{}", path).removesuffix(".json").rstrip("/")


def is_item(operation: Operation) -> bool:
    return shape(operation.path).endswith("{}")


def _placeholders(operation: Operation) -> Iterator[Need]:
    for found in PLACEHOLDER.finditer(operation.path):
        yield Need("path", found[1], shape(operation.path[: found.end()]))


def _parent(key: str) -> str:
    """`/files` for both `/files/{}` and `/files/{}/{}`."""
    return re.sub(r"(?:[/.:@-]?\{\})+$", "", key.partition("?")[0])


def _noun(path: str, verbs: Sequence[str]) -> list[str]:
    """The words of the last segment that is more than such a verb."""
    skipped = set(map(_stem, verbs))
    for segment in reversed(shape(path).split("/")):
        if noun := [word for word in words(segment) if word not in skipped]:
            return noun
        if "{}" in segment:
            break
    return []
