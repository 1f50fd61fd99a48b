"""Whether a server is on this machine or on the user's own network."""

import socket
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

# Not `is_private`, which includes ranges that proxies use as fake addresses for public hosts.
_NETWORKS = [
    ip_network(network)
    for network in (
        *("0.0.0.0/32", "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"),
        "100.64.0.0/10",  # VPNs such as Tailscale
        *("::/127", "fc00::/7", "fe80::/10"),
    )
]
_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home", ".home.arpa", ".corp", ".svc", ".ts.net")


def is_own_network(url: str) -> bool:
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    try:
        return _is_own_address(host)
    except ValueError:
        if "." not in host or host.endswith(_SUFFIXES):
            return True
    # A cloud's paid endpoint can have a private address too, but it never speaks plain HTTP.
    if parts.scheme != "http":
        return False
    try:
        return all(_is_own_address(str(found[4][0])) for found in socket.getaddrinfo(host, None))
    except (OSError, ValueError):
        return False


def _is_own_address(text: str) -> bool:
    address = ip_address(text)
    return any(address in network for network in _NETWORKS)
