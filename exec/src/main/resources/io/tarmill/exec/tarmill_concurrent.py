"""Makes several calls at once: those of an `async def` on one loop, and those of any other function on threads."""

import asyncio
import contextvars
import functools
import inspect
import io
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

from tarmill_replies import Reply, Request, Write


class Call:
    def __init__(self, number: int, write: Write) -> None:
        self.number = number
        self.to_tarmill = write
        self.lock = threading.RLock()
        self.open = True
        self.on_thread = False
        self.task: Optional["asyncio.Task[None]"] = None

    def write(self, lines: List[bytes], last: bool = False) -> bool:
        """Nothing follows its last line, though a thread or a task that it has left behind may go on."""
        with self.lock:
            was_open, self.open = self.open, self.open and not last
            if was_open:
                self.to_tarmill(lines)
            return was_open

    def print(self, stream: bytes, data: bytes) -> None:
        if not self.write([b'{"id":%d,"more":true,"%s":%d}\n' % (self.number, stream, len(data)), data]):
            os.write(2, data)


CURRENT: "contextvars.ContextVar[Optional[Call]]" = contextvars.ContextVar("call", default=None)


class Printed(io.RawIOBase):
    """Sends what a call prints with its reply."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.name = "<stdout>" if descriptor == 1 else "<stderr>"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor

    def write(self, data: Any) -> int:
        call = CURRENT.get()
        if call is None:
            return os.write(self.descriptor, data)
        call.print(self.name[1:-1].encode(), bytes(data))
        return len(data)


class Server:
    """It is made before the user's module is imported, which may ask for the loop and keep the streams."""

    def __init__(self, calling: Dict[str, Any], write: Write) -> None:
        self.calling = calling
        self.to_tarmill = write
        self.lock = threading.Lock()
        self.calls: Dict[int, Call] = {}
        self.is_async = False
        self.threads = ThreadPoolExecutor(calling["concurrency"])
        self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(Printed(descriptor), old.encoding, old.errors, write_through=True)
            for descriptor, old in ((1, sys.stdout), (2, sys.stderr))
        )

    def serve(self, function: Callable[..., Any], users: Callable[..., Any], requests: Iterator[Request]) -> None:
        """`function` is the user's within tarmill's wrappers."""
        self.is_async = inspect.iscoroutinefunction(users) or inspect.isasyncgenfunction(users)

        def read() -> None:
            try:
                for request, arguments in requests:
                    self.loop.call_soon_threadsafe(self.take, function, request, arguments)
            finally:
                self.loop.call_soon_threadsafe(self.loop.stop)

        threading.Thread(target=read, daemon=True).start()
        self.loop.run_forever()

    def write(self, lines: List[bytes]) -> None:
        with self.lock:
            self.to_tarmill(lines)

    def take(self, function: Callable[..., Any], request: Dict[str, Any], arguments: Tuple[Any, ...]) -> None:
        if "cancel" not in request:
            call = self.calls[request["id"]] = Call(request["id"], self.write)
            call.task = self.loop.create_task(self.make(call, function, request, arguments))
        elif request["cancel"] in self.calls:
            call = self.calls.pop(request["cancel"])
            # A thread cannot be ended, except with its process.
            restart = b"true" if call.on_thread else b"false"
            call.write([b'{"id":%d,"error":"cancelled","restart":%s}\n' % (call.number, restart)], True)
            assert call.task
            call.task.cancel()

    async def make(
        self, call: Call, function: Callable[..., Any], request: Dict[str, Any], arguments: Tuple[Any, ...]
    ) -> None:
        CURRENT.set(call)
        reply = Reply(request, self.calling, lambda lines: None if call.write(lines) else sys.exit())
        try:
            os.chdir(request["dir"])
            ready = functools.partial(function, *arguments, **request.get("params", {}))
            value = ready() if self.is_async else await self.on_thread(call, ready)
            if inspect.isawaitable(value):
                value = await value
            if inspect.isasyncgen(value):
                value = self.one_by_one(value)
            # A generator's code runs while it is written.
            lines = await self.on_thread(call, reply.returned, value) if value is not None else reply.returned(None)
        except BaseException as error:
            lines = reply.raised(error, lambda text: call.print(b"stderr", text)) if call.open else []
        call.write(lines, True)
        self.calls.pop(call.number, None)

    async def on_thread(self, call: Call, function: Callable[..., Any], *arguments: Any) -> Any:
        def guarded() -> Tuple[Any, Optional[BaseException]]:
            try:
                return function(*arguments), None
            except BaseException as error:  # A future cannot hold StopIteration.
                return None, error

        call.on_thread = True
        value, error = await self.loop.run_in_executor(self.threads, contextvars.copy_context().run, guarded)
        call.on_thread = False
        if error:
            raise error
        return value

    def one_by_one(self, generator: Any) -> Iterator[Any]:
        """For a thread: the values of an async generator, which runs on the loop."""

        async def following() -> List[Any]:
            async for value in generator:
                return [value]
            return []

        while found := asyncio.run_coroutine_threadsafe(following(), self.loop).result():
            yield found[0]
