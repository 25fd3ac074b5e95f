"""Workers that take turns: one runs at a time, and it makes way only while it waits for a server.

So what they share needs no lock, and changes only where a request is sent.
"""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")

WORKER = ContextVar("worker", default=0)  # the first is also the one that works alone


class Crew:
    def __init__(self, size: int) -> None:
        self.size = size
        self._turn = threading.Lock()
        self._flights = threading.Condition()
        self._in_flight = 0
        self._own = threading.local()
        self._reserved: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()

    @property
    def has_company(self) -> bool:
        """Whether others may have a request under way."""
        return getattr(self._own, "makes_way", False)

    def share(self, items: Iterable[T], work: Callable[[Iterator[T]], object]) -> None:
        """Each worker is given the items to draw from. After an error or Ctrl-C, none is left."""
        pending, errors = iter(items), list[BaseException]()
        if self.size == 1 or hasattr(self._own, "makes_way"):
            work(pending)
            return

        def draws() -> Iterator[T]:
            while not errors:
                try:
                    yield next(pending)
                except StopIteration:
                    return

        def run(number: int) -> None:
            WORKER.set(number)
            self._own.makes_way = True
            with self._turn:
                try:
                    work(draws())
                except BaseException as error:
                    errors.append(error)
            ended.release()

        ended = threading.Semaphore(0)
        for number in range(self.size):
            threading.Thread(target=copy_context().run, args=(run, number), daemon=True).start()
        for _ in range(self.size):
            try:
                ended.acquire()
            except KeyboardInterrupt as interrupt:  # what is being made must be known, to go again
                errors.append(interrupt)
                ended.acquire()
        if errors:
            raise errors[0]

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Around a request or a pause, which must touch nothing that is shared."""
        if not self.has_company:
            yield
            return
        with self._flights:
            self._in_flight += 1
        self._turn.release()
        try:
            yield
        finally:
            with self._flights:
                self._in_flight -= 1
                self._flights.notify_all()
            self._turn.acquire()

    @contextmanager
    def reserving(self, key: Hashable) -> Iterator[None]:
        """Another worker with the same key waits until this one is done. None is no key."""
        if key is None or not self.has_company:
            yield
            return
        reservation = self._reserved.setdefault(key, threading.Semaphore())
        if not reservation.acquire(blocking=False):
            self._turn.release()
            reservation.acquire()
            self._turn.acquire()
        try:
            yield
        finally:
            reservation.release()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """The others get their answers, and then stand still."""
        if not self.has_company:
            yield
            return
        with self._flights:
            self._flights.wait_for(lambda: not self._in_flight)
        self._own.makes_way = False
        try:
            yield
        finally:
            self._own.makes_way = True
