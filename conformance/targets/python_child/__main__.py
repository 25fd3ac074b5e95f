"""Speaks the protocol on behalf of a function, a model, a type or an object.

This runs under the user's interpreter: keep to the standard library, and to Python 3.8.
Arguments: FOLDER SOURCE ATTRIBUTE [REFUSING_EXCEPTION...]
"""

from __future__ import annotations

import atexit
import contextlib
import dataclasses
import enum
import faulthandler
import functools
import gc
import importlib
import importlib.util
import itertools
import json
import os
import signal
import sys
import traceback
import typing
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

TRACEBACK_CHARACTERS = 4000
STANDARD_LIBRARY = str(Path(os.__file__).parent)
ENTRY = "{entry}"
VALUE_MODULES = ("builtins", "datetime", "decimal", "uuid", "ipaddress", "pydantic")
TYPING_MODULES = ("typing", "typing_extensions")


class Validator:
    """Something that takes a text and raises to refuse it, as an object of the protocol."""

    def __init__(
        self,
        name: str,
        refuses: Callable[[Exception], bool],
        parse: Callable[[str], Any],
        emit: Callable[..., str] | None,
        hook: str = "fallback",  # the keyword by which `emit` takes a writer of unknown types
    ) -> None:
        self.name, self.refuses, self.parse, self.emit = name, refuses, parse, emit
        self.hook = hook

    def hello(self, request: dict[str, Any]) -> dict[str, Any]:
        return {"name": self.name, "can": ["emit"] if self.emit else [], "reusable": True}

    def check(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            parsed = finished(self.parse(request["text"]))
        except Exception as error:
            if not self.refuses(error):
                raise
            return {"accepted": False, "reason": reason(error)}
        try:
            return {"accepted": True, "emitted": self.emit(parsed) if self.emit else None}
        except Exception as error:
            if not self.lacks_only_a_hook(parsed):
                raise
            return {"accepted": True, "__unwritten__": f"{class_name(error)}: {reason(error)}"}

    def lacks_only_a_hook(self, parsed: Any) -> bool:
        """Whether the writer that we chose has met an unknown type, which the user's may know."""
        try:
            return bool(self.emit and self.emit(parsed, **{self.hook: lambda unknown: None}))
        except Exception:
            return False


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


def implementation(
    found: Any, name: str, refuses: Callable[[Exception], bool], module: Any = None
) -> Any:
    """The object of the protocol for what was `found` in `module`."""

    def has(*methods: str) -> bool:
        return all(callable(getattr(found, method, None)) for method in methods)

    as_given = {"by_alias": True, "exclude_unset": True}
    if has("hello", "check"):
        return found() if isinstance(found, type) else found
    if is_plain_type(found, module) and not has("model_validate_json"):
        found = codec(found, name, module)
    if is_msgspec_decoder(found):
        return msgspec_validator(found, name, refuses)
    if has("model_validate_json"):
        parse, emit = (
            found.model_validate_json,
            lambda it, **hook: it.model_dump_json(**as_given, **hook),
        )
    elif has("validate_json", "dump_json"):  # a TypeAdapter
        parse, emit = (
            found.validate_json,
            lambda it, **hook: found.dump_json(it, **as_given, **hook).decode(),
        )
    elif has("parse_raw", "json"):  # pydantic 1
        return Validator(
            name,
            refuses,
            found.parse_raw,
            lambda it, **hook: it.json(**as_given, **hook),
            "encoder",
        )
    elif callable(found) and not has("check"):
        return Validator(name, refuses, found, None)
    else:
        sys.exit(
            f"{name} must be a function of the text, a model or a type, "
            "or an object with both hello(request) and check(request)."
        )
    return Validator(name, refuses, parse, emit)


def is_plain_type(found: Any, module: Any) -> bool:
    """A type that describes a value, and has no code of its own to read one.

    Calling such a class with the text, as a function, would accept anything or nothing.
    """
    if typing.get_origin(found) is not None or found is Any:
        return True  # a union, a `Literal`, `list[int]`
    if not isinstance(found, type):
        return type(found).__module__ in TYPING_MODULES  # `type Name = ...`, a `NewType`
    home = found.__module__.partition(".")[0]
    if home in VALUE_MODULES:  # `Cursor = str` is an alias, but `builtins:int` is a function
        return module is not None and module.__name__.partition(".")[0] != home
    is_typed_dict = issubclass(found, dict) and hasattr(found, "__total__")
    is_record = is_typed_dict or dataclasses.is_dataclass(found) or is_struct(found)
    return is_record or issubclass(found, enum.Enum)


def is_struct(found: Any) -> bool:
    return isinstance(found, type) and hasattr(found, "__struct_fields__")


def is_msgspec_decoder(found: Any) -> bool:
    return (type(found).__module__, type(found).__name__) == ("msgspec.json", "Decoder")


def parts_of(annotation: Any, depth: int = 8) -> Iterator[Any]:
    """A type, and those that it is made of."""
    yield annotation
    inner = [*typing.get_args(annotation), *getattr(annotation, "__metadata__", ())]
    if type(annotation).__name__ == "TypeAliasType":
        inner.append(annotation.__value__)
    for each in inner if depth else ():
        yield from parts_of(each, depth - 1)


def is_for_msgspec(annotation: Any, module: Any) -> bool:
    """An enum or a `Literal` names no library, so it is read like the classes beside it."""
    parts = list(parts_of(annotation))
    if any(is_struct(part) or type(part).__module__ == "msgspec" for part in parts):
        return True
    if any(isinstance(part, type) and getattr(part, "__annotations__", None) for part in parts):
        return False
    return any(map(is_struct, getattr(module, "__dict__", {}).values()))


def codec(annotation: Any, name: str, module: Any) -> Any:
    """A msgspec `Decoder` or a pydantic `TypeAdapter` for a type."""
    try:
        if is_for_msgspec(annotation, module):
            return importlib.import_module("msgspec.json").Decoder(annotation)
        return type_adapter(annotation, module)
    except ImportError as error:
        sys.exit(
            f"{name} is a type, which takes pydantic 2 to read: {error}. "
            f"Install it for {sys.executable}, or choose another interpreter with --python."
        )
    except Exception as error:
        sys.exit(f"{name} is a type that cannot be read from JSON:\n{trace(error)}")


def type_adapter(annotation: Any, module: Any) -> Any:
    pydantic = importlib.import_module("pydantic")
    # Before Python 3.12 pydantic turns down `typing.TypedDict`, which is what generators write,
    # because such a class cannot inherit a configuration. It reads the members all the same.
    if sys.version_info < (3, 12):
        generator: Any = importlib.import_module("pydantic._internal._generate_schema")
        generator._SUPPORTS_TYPEDDICT = True
    adapter = pydantic.TypeAdapter(annotation)
    if not getattr(adapter, "pydantic_complete", True):  # it names a type in quotation marks
        adapter.rebuild(_types_namespace=getattr(module, "__dict__", {}))
    return adapter


def msgspec_validator(decoder: Any, name: str, refuses: Callable[[Exception], bool]) -> Validator:
    msgspec = sys.modules["msgspec"]
    return Validator(
        name,
        lambda error: isinstance(error, msgspec.DecodeError) or refuses(error),
        decoder.decode,
        lambda value, **hook: msgspec.json.encode(value, **hook).decode(),
        "enc_hook",
    )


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


class MissingError(Exception):
    """The module or the attribute that the target names is not there."""


def import_file(path: Path) -> Any:
    if not path.is_file():
        raise MissingError(f"There is no file {path}.")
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


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """An import makes little garbage, and a third of a large one goes on looking for it."""
    usual = gc.get_threshold()
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.freeze()
        if not gc.get_threshold()[0]:  # or the module has made a choice of its own
            gc.set_threshold(*usual)


@functools.lru_cache(maxsize=None)  # noqa: UP033
@collector_paused()
def load(source: str) -> Any:
    try:
        if source.endswith(".py"):
            return import_file(Path(source).absolute())
        return importlib.import_module(source)
    except MissingError:
        raise
    except ImportError as error:
        message = (
            f"{trace(error)}\nThe interpreter is {sys.executable}. "
            "Install what is missing there, or choose another with --python."
        )
        if isinstance(error, ModuleNotFoundError) and error.name == source:
            raise MissingError(message) from None
        sys.exit(message)
    except Exception as error:
        sys.exit(f"Importing {source} raised:\n{trace(error)}")


def attribute_of(module: Any, source: str, names: list[str]) -> Any:
    found = module
    for name in names:
        if not hasattr(found, name):
            from difflib import get_close_matches

            close = get_close_matches(name, dir(found), n=1)
            advice = f"; did you mean {close[0]}?" if close else "."
            raise MissingError(f"{source} has no attribute {'.'.join(names)}{advice}")
        found = getattr(found, name)
    return found


class Host:
    """Finds the user's implementation for each entry point, and passes requests on to it."""

    def __init__(self, source: str, attribute: str, refusing: list[str]) -> None:
        self.source, self.attribute, self.refusing = source, attribute, refusing
        self.name = f"{source}:{attribute}"
        self.target: Any = None

    def hello(self, request: dict[str, Any]) -> Any:
        if ENTRY in self.name and "definition" not in request:
            why = f"the root of a schema has no name to stand for {ENTRY}"
            return {"unsupported": True, "reason": why, "reusable": True}
        try:
            found, module = self.find(request.get("definition", ""))
        except MissingError as error:
            if ENTRY not in self.name:
                sys.exit(str(error))
            # One wording for every missing name, so that a report lists them together.
            why = f"there is no {self.name} for this entry point"
            return {"unsupported": True, "reason": why, "reusable": True}
        refuses = refusal_test(self.refusing)
        try:
            if ENTRY in self.name and isinstance(found, type) and issubclass(found, BaseException):
                sys.exit(f"{self.name} is a class of exception here, which reads no document")
            self.target = implementation(found, self.name, refuses, module)
        except SystemExit as unusable:  # one odd name must not cost the others their check
            if ENTRY not in self.name:
                raise
            return {"unsupported": True, "reason": str(unusable.code), "reusable": True}
        return self.target.hello(request)

    def check(self, request: dict[str, Any]) -> Any:
        return self.target.check(request)

    def find(self, definition: str) -> tuple[Any, Any]:
        """What the target names, and its module."""
        if ENTRY in self.source and not definition.replace("-", "_").isidentifier():
            raise MissingError  # a name from a schema must not lead to another folder
        source = self.source.replace(ENTRY, definition)
        names = [name.replace(ENTRY, definition) for name in self.attribute.split(".")]
        try:
            module = load(source)
        except MissingError as error:
            if ENTRY not in self.source:
                sys.exit(str(error))
            raise
        return attribute_of(module, source, names), module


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


class Tracer:
    """Tells whether a request took a step in the user's code that none before it had taken."""

    def __init__(self) -> None:
        self.steps: set[tuple[Any, int, int]] = set()
        self.is_theirs: dict[Any, bool] = {}
        self.constants: list[Any] = []

    def run(self, call: Callable[[], Any]) -> Any:
        before, earlier, self.constants = len(self.steps), sys.gettrace(), []
        sys.settrace(self.enter)
        try:
            reply = call()
        finally:
            sys.settrace(earlier)
        if isinstance(reply, dict) and len(self.steps) > before:
            return {**reply, "__constants__": self.constants}
        return reply

    def enter(self, frame: Any, event: str, argument: Any) -> Any:
        code, last = frame.f_code, 0
        if code not in self.is_theirs:
            file = code.co_filename
            is_standard = file.startswith((STANDARD_LIBRARY, "<frozen")) and "-packages" not in file
            self.is_theirs[code] = not is_standard and file != __file__
            if self.is_theirs[code]:
                named = [frame.f_globals.get(name) for name in code.co_names]
                self.constants += literals([*code.co_consts, *named])

        def line(frame: Any, event: str, argument: Any) -> Any:
            nonlocal last
            self.steps.add((code.co_filename, last, frame.f_lineno))
            last = frame.f_lineno
            return line

        return line if self.is_theirs[code] else None


def literals(values: Any, depth: int = 3) -> Iterator[Any]:
    for value in itertools.islice(values, 200):
        if (type(value) is str and len(value) <= 60) or (type(value) is int and abs(value) < 2**53):
            yield value
        elif depth and type(value) in (tuple, list, dict):
            yield from literals(value, depth - 1)
        elif depth and type(value) in (set, frozenset):
            yield from sorted(literals(value, depth - 1), key=repr)


TRACER = Tracer()


def answer(target: Any, request: dict[str, Any]) -> str:
    number = request.get("id")
    try:
        is_traced = request.pop("__trace__", False)

        def call() -> Any:
            return finished(getattr(target, request["op"])(request))

        reply = TRACER.run(call) if is_traced else call()
        if not isinstance(reply, dict):
            raise TypeError(f"{request['op']}() must return a dict, not {type(reply).__name__}")
        return json.dumps(reply if number is None else {"id": number, **reply})
    except BaseException as error:  # sys.exit() and a Rust panic are crashes too
        if number is None:
            if isinstance(error, SystemExit) and isinstance(error.code, str):
                raise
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
    atexit.register(gc.freeze)
    target = Host(source, attribute, refusing)
    for line in requests:
        replies.write(answer(target, json.loads(line)).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
