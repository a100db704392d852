"""Ports for servers that can't be asked which one they took, or that stop and start again."""

import atexit
import socket

# Below those that a system hands out, so that no other socket is given one in the meantime.
PORTS = range(20_000, 32_000)


def free_port():
    """The UDP port of the same number is held from now on, which keeps other test runs off it."""
    for port in PORTS:
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            claim.close()
        else:
            atexit.register(claim.close)
            return port
    raise OSError("No port is free")
