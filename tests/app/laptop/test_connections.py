"""Callers that leave, stall or crowd in, on each event loop that Orelight runs on."""

import socket
import ssl
import struct
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from app import connections, limits
from app.workspace.certificates import certify
from tests.app.service import client, wait_for

LARGE_BYTES = 32 * limits.MB


async def answer(request):
    await request.body()
    return Response(bytes(LARGE_BYTES if request.url.path == "/large" else 2))


@pytest.fixture(autouse=True, params=sorted({connections.LOOP, "asyncio:SelectorEventLoop"}))
def _loop(request, monkeypatch):
    monkeypatch.setattr(connections, "LOOP", request.param)
    monkeypatch.setattr(connections, "_SWEEP_S", 0.02)


@contextmanager
def listening(tls=None):
    app = Starlette(routes=[Route("/{any:path}", answer, methods=["GET", "POST"])])
    listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
    server = connections.Server(app, [connections.Door(listener, tls)])
    server.address = listener.getsockname()
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with client(f"{'https' if tls else 'http'}://127.0.0.1:{server.address[1]}") as caller:
            yield server, caller
    finally:
        server.should_exit = True
        thread.join()


def test_the_port_outlives_callers_that_reset():
    at_once = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
    with listening() as (server, caller):
        for _ in range(100):
            with socket.create_connection(server.address) as leaving:
                leaving.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, at_once)
        assert caller.get("/").status_code == 200


def test_whoever_goes_quiet_is_closed(monkeypatch):
    monkeypatch.setattr(connections, "_GRACE_S", 0)
    said = (
        b"",
        b"GET / HT",
        b"GET / HTTP/1.1\r\n\r\nGET / HT",
        b"POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n",
        b"GET /large HTTP/1.1\r\n\r\n",
    )
    with listening() as (server, caller), ExitStack() as held:
        quiet = [held.enter_context(socket.create_connection(server.address, 20)) for _ in said]
        for each, words in zip(quiet, said, strict=True):
            each.sendall(words)
        assert caller.get("/", headers={"Connection": "close"}).status_code == 200
        for name in ("STALL_S", "UNREAD_S"):
            monkeypatch.setattr(limits, name, 0.2)
        wait_for(lambda: not server.server_state.connections, 20)
        with suppress(ConnectionError):
            assert quiet[0].recv(1) == b""


@pytest.mark.parametrize("secure", [False, True])
def test_a_crowd_of_silent_callers_stays_within_the_limit(secure, monkeypatch, tmp_path):
    """On Windows, 600 sockets in one loop would end it."""
    monkeypatch.setattr(connections, "_CROWDED_S", 0.2)
    monkeypatch.setattr(connections, "_HANDSHAKE_S", 1)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certify(tmp_path, ["127.0.0.1"]).server_file)
    crowd = 600 if sys.platform == "win32" else 30
    monkeypatch.setattr(limits, "CONNECTIONS", min(limits.CONNECTIONS, crowd * 2 // 3))
    with listening(tls if secure else None) as (server, caller), ExitStack() as held:
        for _ in range(crowd):
            held.enter_context(socket.create_connection(server.address, 20))
            assert len(server.server_state.connections) <= limits.CONNECTIONS
        assert caller.get("/").status_code == 200
