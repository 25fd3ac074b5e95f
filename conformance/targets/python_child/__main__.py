"""Speaks the protocol on behalf of a function, a pydantic model or an object.

This runs under the user's interpreter: keep to the standard library, and to Python 3.8.
Arguments: FOLDER SOURCE ATTRIBUTE [REFUSING_EXCEPTION...]
"""

from __future__ import annotations

import faulthandler
import functools
import importlib
import importlib.util
import json
import os
import signal
import sys
import traceback
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, BinaryIO

TRACEBACK_CHARACTERS = 4000


class Validator:
    """Something that takes a text and raises to refuse it, as an object of the protocol."""

    def __init__(
        self,
        name: str,
        refuses: Callable[[Exception], bool],
        parse: Callable[[str], Any],
        emit: Callable[[Any], str] | None,
    ) -> None:
        self.name, self.refuses, self.parse, self.emit = name, refuses, parse, emit

    def hello(self, request: dict[str, Any]) -> dict[str, Any]:
        return {"name": self.name, "can": ["emit"] if self.emit else []}

    def check(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            parsed = finished(self.parse(request["text"]))
        except Exception as error:
            if not self.refuses(error):
                raise
            return {"accepted": False, "reason": reason(error)}
        return {"accepted": True, "emitted": self.emit(parsed) if self.emit else None}


def reason(error: Exception) -> str:
    # jsonschema's str() pretty-prints the whole schema, which takes far longer than validating.
    message = getattr(error, "message", None)
    return (message if isinstance(message, str) else str(error))[:500]


def finished(result: Any) -> Any:
    """A coroutine that nobody ran would accept everything."""
    return event_loop().run_until_complete(result) if isinstance(result, Awaitable) else result


@functools.lru_cache(maxsize=1)
def event_loop() -> Any:
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


def implementation(found: Any, name: str, refuses: Callable[[Exception], bool]) -> Any:
    def has(*methods: str) -> bool:
        return all(callable(getattr(found, method, None)) for method in methods)

    as_given = {"by_alias": True, "exclude_unset": True}
    if has("hello", "check"):
        return found() if isinstance(found, type) else found
    if has("model_validate_json"):
        parse, emit = found.model_validate_json, lambda model: model.model_dump_json(**as_given)
    elif has("validate_json", "dump_json"):  # a TypeAdapter
        parse, emit = found.validate_json, lambda value: found.dump_json(value, **as_given).decode()
    elif has("parse_raw", "json"):  # pydantic 1
        parse, emit = found.parse_raw, lambda model: model.json(**as_given)
    elif callable(found) and not has("check"):
        return Validator(name, refuses, found, None)
    else:
        sys.exit(
            f"{name} must be a function of the text, a pydantic model, "
            "or an object with both hello(request) and check(request)."
        )
    return Validator(name, refuses, parse, emit)


def refusal_test(names: list[str]) -> Callable[[Exception], bool]:
    qualified = [name.replace(":", ".") for name in names if not name.isidentifier()]
    classes = (ValueError, *map(exception_class, qualified))
    bare = {"ValidationError", *names}
    return lambda error: (
        isinstance(error, classes) or any(base.__name__ in bare for base in type(error).__mro__)
    )


def exception_class(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    try:
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError) as error:
        sys.exit(f"--refuses {name}: {error}")
    if not (isinstance(found, type) and issubclass(found, Exception)):
        sys.exit(f"--refuses {name}: that is not a class of exception")
    return found


def import_file(path: Path) -> Any:
    if not path.is_file():
        sys.exit(f"There is no file {path}.")
    root = path.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    sys.path.insert(0, str(root))
    if root != path.parent:  # in a package, where it may use relative imports
        sys.path.append(str(path.parent))
        parts = path.relative_to(root).with_suffix("").parts
        return importlib.import_module(".".join(part for part in parts if part != "__init__"))
    name = path.stem + "_target" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(source: str, attribute: str) -> Any:
    try:
        if source.endswith(".py"):
            found = import_file(Path(source).absolute())
        else:
            found = importlib.import_module(source)
    except ImportError as error:
        sys.exit(
            f"{trace(error)}\nThe interpreter is {sys.executable}. "
            "Install what is missing there, or choose another with --python."
        )
    except Exception as error:
        sys.exit(f"Importing {source} raised:\n{trace(error)}")
    for name in attribute.split("."):
        if not hasattr(found, name):
            from difflib import get_close_matches

            close = get_close_matches(name, dir(found), n=1)
            advice = f"; did you mean {close[0]}?" if close else "."
            sys.exit(f"{source} has no attribute {attribute}{advice}")
        found = getattr(found, name)
    return found


def class_name(error: BaseException) -> str:
    """`re.error` and its like say nothing without their module."""
    kind = type(error)
    return f"{kind.__module__}.{kind.__name__}" if kind.__name__.islower() else kind.__name__


def trace(error: BaseException) -> str:
    """The error and the user's own frames, innermost last."""
    hidden = (__file__, importlib.__file__, "<frozen ")
    frames = traceback.extract_tb(error.__traceback__, limit=-20)
    theirs = [frame for frame in frames if not frame.filename.startswith(hidden)]
    last = "".join(traceback.format_exception_only(type(error), error))
    stack = "".join(traceback.format_list(theirs))
    return (stack[-TRACEBACK_CHARACTERS:] + last[:TRACEBACK_CHARACTERS]).rstrip()


def answer(target: Any, request: dict[str, Any]) -> str:
    number = request.get("id")
    try:
        reply = finished(getattr(target, request["op"])(request))
        if not isinstance(reply, dict):
            raise TypeError(f"{request['op']}() must return a dict, not {type(reply).__name__}")
        return json.dumps(reply if number is None else {"id": number, **reply})
    except BaseException as error:  # sys.exit() and a Rust panic are crashes too
        if number is None:
            sys.exit(f"hello() raised:\n{trace(error)}")
        raised = {"__raised__": class_name(error), "traceback": trace(error)}
        return json.dumps({"id": number, **raised})


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes to ourselves, so that print() and input() cannot get into the protocol."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def main() -> None:
    folder, source, attribute, *refusing = sys.argv[1:]
    sys.argv = [source]
    sys.dont_write_bytecode = True  # no __pycache__ among the user's files
    sys.path[:1] = [folder] if folder else []
    requests, replies = take_standard_streams()
    # A segfault, or the SIGTERM that ends a hang, then shows where the code was.
    faulthandler.enable()
    faulthandler.register(signal.SIGTERM, chain=True)
    found = load(source, attribute)
    target = implementation(found, f"{source}:{attribute}", refusal_test(refusing))
    for line in requests:
        replies.write(answer(target, json.loads(line)).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
