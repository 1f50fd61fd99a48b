"""Closes the connections to a Redis master that a Sentinel failover has replaced."""

import contextlib
import os
import socket


def disconnect_from(host: str, port: int) -> None:
    """Shuts down this process's connections to a former master, which wakes whoever waits on one.

    Sentinel does the same from the server's side, but cannot while the server hangs. Each connection would
    then time out by itself, and Celery's consumer never. They are found by their peer, since Celery's pools
    and a TLS handshake under way are out of reach.
    """
    import psutil

    with contextlib.suppress(OSError, psutil.Error):  # then they time out
        peers = {found[4][:2] for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)}
        for connection in psutil.Process().net_connections("tcp"):
            if connection.raddr in peers:
                with contextlib.suppress(OSError), socket.socket(fileno=os.dup(connection.fd)) as duplicate:
                    if duplicate.getpeername()[:2] in peers:  # the descriptor may have been reused
                        duplicate.shutdown(socket.SHUT_RDWR)
