"""Taking connections, up to a limit, and closing those whose other end has gone quiet."""

import asyncio
import errno
import logging
import socket
import ssl
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from app import limits

log = logging.getLogger(__name__)

# Windows' usual loop closes the port for good when a caller resets as it is accepted
# (CPython issue 93821).
LOOP = "asyncio:SelectorEventLoop" if sys.platform == "win32" else "auto"
_OUT_OF_SOCKETS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)
_HANDSHAKE_S = 10
_CROWDED_S = 2
_GRACE_S = 2  # So that a route that is reading a large body can answer 408 first.
_SWEEP_S = 0.5


@dataclass(frozen=True)
class Door:
    listener: socket.socket
    tls: ssl.SSLContext | None = None


class _Http(HttpToolsProtocol):
    _head_bytes = _received_bytes = 0
    _last_seen: object = None
    _since_s = 0.0

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        self._received_bytes += len(data)
        super().data_received(data)
        # Uvicorn's quick parser keeps an address and headers of any length, before any key is seen.
        if self._head_bytes > limits.HEAD_BYTES:
            self.send_400_response(
                f"The headers are larger than the limit of {limits.HEAD_BYTES // limits.MB} MB."
            )

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def close_if_stalled(self, crowded: bool) -> None:
        progress, patience_s = self._awaited(crowded)
        if progress is None or progress != self._last_seen:
            self._last_seen, self._since_s = progress, time.monotonic()
        elif time.monotonic() - self._since_s > patience_s:
            self.transport.abort()
        if crowded and self.cycle and not self.cycle.response_started:
            self.cycle.keep_alive = False  # Those who wait get a turn.

    def _awaited(self, crowded: bool) -> tuple[object, float]:
        """What changes once the caller does its part, and its time for that. None on our turn."""
        if (unread_bytes := self.transport.get_write_buffer_size()) or self.flow.write_paused:
            return ("answer", self.cycle, unread_bytes), limits.UNREAD_S
        if self.cycle is None or self.cycle.response_complete:
            return ("request", self.cycle), _CROWDED_S if crowded else limits.STALL_S
        if self.cycle.more_body and not self.flow.read_paused:
            return (
                "body",
                self._received_bytes,
            ), _CROWDED_S if crowded else limits.STALL_S + _GRACE_S
        return None, 0


class Server(uvicorn.Server):
    """Accepts for itself: the loop would take any number, unseen until their TLS is agreed."""

    def __init__(self, app: ASGIApp, doors: list[Door]) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                loop=LOOP,
                log_config=None,
                access_log=False,
                server_header=False,
                ws="none",
                lifespan="on",
                timeout_graceful_shutdown=15,
            )
        )
        self._doors = doors
        self._greeting: set[asyncio.Task[None]] = set()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])

    async def main_loop(self) -> None:
        duties = [asyncio.create_task(self._accept(door)) for door in self._doors]
        duties.append(asyncio.create_task(self._sweep()))
        try:
            await super().main_loop()
        finally:
            for task in (tasks := [*duties, *self._greeting]):
                task.cancel()
            await asyncio.wait(tasks)
            for door in self._doors:
                door.listener.close()

    def _is_full(self) -> bool:
        return len(self.server_state.connections) + len(self._greeting) >= limits.CONNECTIONS

    async def _accept(self, door: Door) -> None:
        door.listener.setblocking(False)
        while True:
            while self._is_full():
                await asyncio.sleep(0.01)
            try:
                caller, _ = await asyncio.get_running_loop().sock_accept(door.listener)
            except OSError as error:
                # Any other cause is a caller that has left already, under one of many names.
                if is_ours := error.errno in _OUT_OF_SOCKETS:
                    log.warning("A connection could not be accepted: %s", error)
                await asyncio.sleep(1 if is_ours else 0.001)
                continue
            self._greeting.add(task := asyncio.create_task(self._greet(caller, door.tls)))
            task.add_done_callback(self._greeting.discard)

    async def _greet(self, caller: socket.socket, tls: ssl.SSLContext | None) -> None:
        try:
            caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await asyncio.get_running_loop().connect_accepted_socket(
                lambda: _Http(self.config, self.server_state, self.lifespan.state),
                caller,
                ssl=tls,
                ssl_handshake_timeout=_HANDSHAKE_S if tls else None,
            )
        except OSError:  # It left, or doesn't trust the certificate yet.
            caller.close()

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_S)
            crowded = self._is_full()
            for connection in list(self.server_state.connections):
                if isinstance(connection, _Http):
                    with suppress(AttributeError):  # A TLS transport that is half closed.
                        connection.close_if_stalled(crowded)
