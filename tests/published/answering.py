"""A runner, as an implementer would write one: it reads the vectors, and writes the answers."""

import json


def vectors_in(folder):
    return [json.loads(line) for line in (folder / "vectors.jsonl").read_text().splitlines()]


def answer(implementation, vectors, path):
    """Gives the target."""
    replies = [implementation.hello({})]
    for vector in vectors:
        request = {"id": 0, "text": vector["text"], "context": vector.get("context")}
        try:
            reply = implementation.check(request)
        except Exception as error:
            reply = {"crashed": f"{type(error).__name__}\n{error}"}
        replies.append(reply | {"id": vector["id"]})
    path.write_text("".join(json.dumps(each) + "\n" for each in replies))
    return f"answers:{path}"
