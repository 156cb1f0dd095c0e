"""Who may read the feeds: the names that the server answers to, and the token."""

import hashlib
import hmac
import ipaddress
import re
from collections.abc import Iterable

from worker.errors import SettingsError

MIN_TOKEN_LENGTH = 16

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _name(header: str) -> str:
    found = _HOST.fullmatch(header.lower())
    return (found[1] or found[2]).removesuffix(".") if found else ""


class Access:
    """Raises SettingsError if the page would be open to other machines."""

    def __init__(self, listen: str, token: str | None, hosts: Iterable[str]) -> None:
        listen, hosts = listen.lower(), list(hosts)
        if token is not None and len(token) < MIN_TOKEN_LENGTH:
            raise SettingsError(f"--token must have at least {MIN_TOKEN_LENGTH} characters")
        if token is None and not _is_loopback(listen):
            raise SettingsError(
                f"listening on {listen} needs --token, as other machines could read the feeds"
            )
        for host in hosts:
            if not _name(host):
                raise SettingsError(f"--allow-host takes a name such as wall.example.org, not {host!r}")
        self._token = token
        self._hosts = {listen, *map(_name, hosts)} - {""}
        # What a browser keeps and sends in place of the token, which may not fit in a header.
        self.ticket = hashlib.sha256(f"wirecluster ticket {token}".encode(errors="replace")).hexdigest()

    def knows_host(self, header: str) -> bool:
        """Any site can point its own name at this machine, and would then be allowed to read the answers."""
        name = _name(header)
        return name in self._hosts or _is_loopback(name) or bool(self._token and _address(name))

    def admits(self, given: str) -> bool:
        """Whether this is the token or its ticket. A "+" in an address arrives as a space."""
        if self._token is None:
            return True
        return _same(given.replace(" ", "+"), self._token.replace(" ", "+")) or _same(given, self.ticket)


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))
