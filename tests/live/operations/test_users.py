"""`--auth`, and the invariant `isolation`."""

import json
from itertools import count
from pathlib import Path
from uuid import uuid4

import pytest

from conformance import api
from conformance.errors import InputError
from tests.live.http.kit import serving
from tests.live.operations.table import NAMED, TEXT, Api, Refused, Table, codes, having

KEYS = ("first-key-0451", "other-key-0452")
PASSWORD = "open-sesame-99"
PROBES = ["*:probe:*"]


def auth(*users, **more):
    named = [{"name": f"user{number}", **each} for number, each in enumerate(users)]
    Path("auth.json").write_text(json.dumps({"auth": named, **more}))
    return "auth.json"


def keyed(*keys):
    return auth(*({"fixedHeaders": [{"name": "X-Key", "value": each}]} for each in keys))


def reported():
    return "".join(each.read_text() for each in Path("reports").glob("*.*"))


def isolation(run):
    return {r.contract: str(r.status) for r in run.results if r.invariant == "isolation"}


class Shelves(Api):
    """Shelves with books on them. `leak` names the operation that does not ask whose they are."""

    def __init__(self, leak="", *, has_own_ids=False):
        super().__init__()
        self.leak, self.has_own_ids, self.rows = leak, has_own_ids, {}
        self.numbers = {each: count(1) for each in KEYS}
        row = having("id", id=TEXT, name=TEXT)
        for path, name in (("/shelves", "shelf"), ("/shelves/{shelf}/books", "book")):
            self.add(f"POST {path}", self.create, NAMED, row, 201)
            self.add(f"GET {path}", self.list, None, {"type": "array", "items": row})
            self.add(f"GET {path}/{{{name}}}", self.read, None, row)
            self.add(f"PUT {path}/{{{name}}}", self.replace, NAMED, row)
            self.add(f"DELETE {path}/{{{name}}}", self.delete, status=204)

    def __call__(self, request):
        request.user = request.headers["X-Key"]
        return super().__call__(request) if request.user in KEYS else (401, {})

    def find(self, request, verb, ids=None):
        ids = tuple(request.ids) if ids is None else ids
        for owner, *key in sorted(self.rows, key=lambda each: each[0] != request.user):
            is_open = owner == request.user or self.leak == verb
            is_adopted = self.leak == f"{verb} child" and key[1:] and key[1:] == [*ids[1:]]
            if (is_open and tuple(key) == ids) or (is_adopted and self.find(request, "-", ids[:1])):
                return owner, *key
        raise Refused(404)

    def create(self, request):
        above = self.find(request, "create") if request.ids else (request.user,)
        key = str(next(self.numbers[request.user if self.has_own_ids else KEYS[0]]))
        return self.rows.setdefault((*above, key), {**request.sent, "id": key})

    def list(self, request):
        above = self.find(request, "list") if request.ids else (request.user,)
        start = self.leak == "list"
        return [row for key, row in self.rows.items() if key[start:-1] == above[start:]]

    def read(self, request):
        return self.rows[self.find(request, "read")]

    def replace(self, request):
        self.rows[self.find(request, "replace")].update(request.sent)
        return {"id": request.ids[-1], **request.sent}

    def delete(self, request):
        gone = self.find(request, "delete")
        self.rows = {key: row for key, row in self.rows.items() if key[: len(gone)] != gone}

    def check(self, keys=KEYS, **flags):
        usual = {"allow_delete": True, "only": PROBES, "report_dir": "reports"}
        return self.fuzz(auth=keyed(*keys), **usual | flags)


class Plain(Shelves):
    """Its control is `{}`, and so holds no text of ours. The server may stamp each row."""

    def __init__(self, leak, takes, **more):
        super().__init__(leak, **more)
        self.add("POST /shelves", self.create, takes, having("id", id=TEXT), 201)
        self.is_stamped = not takes["properties"]

    def create(self, request):
        row = super().create(request)
        row |= {"made": str(uuid4())} if self.is_stamped else {"kind": "shelf"}
        return row


@pytest.mark.parametrize("takes", [having(note=TEXT), having()])
def test_a_resource_is_known_by_an_optional_text_or_by_what_the_server_gives_it(takes):
    flags = {"include": ["/shelves", "/shelves/{shelf}"], "exclude": ["PUT"]}
    assert codes(Plain("read", takes).check(**flags)) == ["other-user-reads"]
    assert set(isolation(Plain("", takes, has_own_ids=True).check(**flags)).values()) == {"pass"}


@pytest.mark.parametrize(("leak", "status"), [("list", "fail"), ("", "pass")])
def test_a_text_that_the_server_overwrites_marks_nothing(leak, status):
    class Signed(Plain):
        def create(self, request):
            request.sent["author"] = "somebody"
            return super().create(request)

    shelves = Signed(leak, having(author=TEXT, note=TEXT))
    run = shelves.check(include=["/shelves", "/shelves/{shelf}"], exclude=["PUT"])
    assert isolation(run)["GET /shelves"] == status


def test_users_who_are_kept_apart_pass_and_nothing_is_left():
    run = (shelves := Shelves()).check()
    assert [*isolation(run).values()] == ["pass"] * 8 and not run.causes and not shelves.rows


@pytest.mark.parametrize(
    ("leak", "code", "failing"),
    [
        ("read", "other-user-reads", 2),
        ("list", "other-user-reads", 2),
        ("replace", "other-user-changes", 2),
        ("delete", "other-user-deletes", 2),
        ("read child", "other-user-reads", 1),
        ("replace child", "other-user-changes", 1),
        ("delete child", "other-user-deletes", 1),
    ],
)
def test_a_leak_is_one_cause_at_its_own_operations(leak, code, failing):
    run = Shelves(leak).check()
    assert codes(run) == [code] and [*isolation(run).values()].count("fail") == failing
    assert "CONFORMANCE_X_KEY_2" in reported() and not any(each in reported() for each in KEYS)


def test_a_public_operation_is_exempt():
    run = Shelves("read").check(public=["GET"])
    assert not run.causes and len(isolation(run)) == 4


@pytest.mark.parametrize(("leak", "status"), [("", "pass"), ("read", "not-checked")])
def test_a_read_that_is_described_as_open_is_tried_and_not_accused(leak, status):
    shelves = Shelves(leak)
    shelves.description["paths"]["/shelves/{shelf}"]["get"]["security"] = []
    run = shelves.check(exclude=["*/books*"])
    assert isolation(run)["GET /shelves/{shelf}"] == status and not run.causes


def test_an_accepted_write_whose_effect_no_get_shows_does_not_pass():
    shelves = Shelves().add("DELETE /shelves/{shelf}/labels", lambda _: None, status=204)
    run = shelves.check(exclude=["*/books*"])
    assert isolation(run)["DELETE /shelves/{shelf}/labels"] == "not-checked"


def test_the_second_users_own_rows_under_the_same_ids_are_no_leak_and_are_kept():
    shelves = Shelves(has_own_ids=True)
    theirs = {(KEYS[1], str(n)): {"id": str(n), "name": ""} for n in range(1, 60)}
    shelves.rows = {key: dict(row) for key, row in theirs.items()}
    shelves.numbers[KEYS[1]] = count(60)
    assert not shelves.check().causes and shelves.rows == theirs


def test_a_second_user_who_is_refused_everything_proves_nothing():
    run = Shelves("read").check((KEYS[0], "expired-key-0453"))
    assert set(isolation(run).values()) == {"not-checked"} and "not seen to work" in reported()


def test_no_user_deletes_without_the_flag():
    (shelves := Shelves("delete")).check(allow_delete=False)
    assert "DELETE" not in {each.method for each in shelves.seen}


def test_a_recorded_leak_is_replayed():
    Shelves("replace").check(record=True)
    flags = {"command": api.replay, "corpus": "corpora", "only": []}
    assert codes(Shelves("replace").check(**flags)) == ["other-user-changes"]
    assert not Shelves().check(**flags).causes


class Sessions(Table):
    """Each lasts for 15 requests."""

    def __init__(self, ended=401):
        super().__init__()
        self.ended, self.uses = ended, {}

    def __call__(self, request):
        if request.path == "/login":
            if PASSWORD.encode() not in request.body:
                return 401, {"sent": request.body.decode()}
            self.uses[token := f"session-{len(self.uses):06}"] = count()
            cookie = f"sid={token}; Expires=Wed, 21 Oct 2099 07:28:00 GMT; HttpOnly"
            return (
                200,
                {"data": {"token": token}},
                {"X-Token": token, "Set-Cookie": cookie, "set-cookie": "a=b"},
            )
        sent = f"{request.target} {request.headers['Authorization']} {request.headers['Cookie']}"
        is_live = any(token in sent and next(uses) < 15 for token, uses in self.uses.items())
        return super().__call__(request) if is_live else (self.ended, {})

    def list(self, request):
        return 500, {"you": f"{request.target} {request.headers}"}


def login(password=PASSWORD, **more):
    fields = {"usernameField": "name", "passwordField": "word"}
    template = {"verb": "POST", "endpoint": "/login", "payloadUserPwd": fields, **more}
    own = {"payloadUserPwd": {"username": "someone", "password": password}}
    template = {name: each for name, each in template.items() if each}
    return auth({"loginEndpointAuth": own}, authTemplate={"loginEndpointAuth": template})


def token(source, selector, place, name):
    names = "extractFrom", "extractSelector", "sendIn", "sendName"
    return {"token": dict(zip(names, (source, selector, place, name), strict=True))}


@pytest.mark.parametrize(
    ("ended", "how"),
    [
        (401, token("body", "/data/token", "header", "Authorization")),
        (403, token("header", "X-Token", "query", "access")),
        (403, {"expectCookies": True, "contentType": "application/x-www-form-urlencoded"}),
    ],
)
def test_a_login_is_renewed_and_shown_nowhere(ended, how):
    flags = {"only": ["*::plain", "*:schemathesis:*"], "report_dir": "reports"}
    run = (table := Sessions(ended)).fuzz(auth=login(**how), allow_delete=True, **flags)
    assert codes(run) == ["crash"] and len(table.uses) > 1 and table.rows == table.theirs
    assert "session-0" not in reported() and PASSWORD not in reported()


def test_a_refused_login_is_named_without_its_password():
    Sessions().fuzz(auth=login("wrong-password-1"), report_dir="reports")
    assert "the login of 'user0' has failed: it answers HTTP 401" in reported()
    assert "wrong-password-1" not in reported()


def test_a_login_elsewhere_gets_no_header_of_the_api():
    with serving(table := Sessions()) as other:
        path = login(endpoint=None, externalEndpointURL=f"{other.url}/login")
        table.fuzz(auth=path, header=["X-Gate: gate-key-0454"], only=["*::plain"])
    assert other.seen and not any("X-Gate" in each.headers for each in other.seen)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda: auth({}), "needs `fixedHeaders` or `loginEndpointAuth`"),
        (lambda: keyed("same", "same"), "the same credentials"),
        (lambda: login(endpoint=None), "either `endpoint` or"),
        (lambda: login(**token("body", "token", "query", "t")), "JSON Pointer"),
        (lambda: Path("auth.json").write_text('{"a": secret}') and "auth.json", "well-formed"),
    ],
)
def test_a_faulty_file_is_refused(write, message):
    with pytest.raises(InputError, match=message):
        Table().fuzz(auth=write())
