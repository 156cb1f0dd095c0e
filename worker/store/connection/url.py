"""Redis URLs: those of redis-py, and two more schemes for Sentinel and Cluster."""

import re
import ssl
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from redis.backoff import NoBackoff
from redis.connection import Connection, SSLConnection, parse_url
from redis.retry import Retry

from worker.errors import SettingsError

Address = tuple[str, int]

_SCHEME = re.compile(r"(rediss?)(?:\+(sentinel|cluster))?|unix")
_TIMEOUT_SECONDS = 5.0
_IP_ADDRESS_MISMATCH = 64  # OpenSSL's code


@dataclass(frozen=True)
class Target:
    """Where the servers are, and how to open a socket to one."""

    topology: str | None  # "sentinel", "cluster", or None for whatever the one address turns out to be
    addresses: list[Address]  # empty for a Unix socket
    socket_class: type[Any]
    options: dict[str, Any]
    service: str  # the name by which the Sentinels know the primary
    sentinel_options: dict[str, Any]


class _NamedTls(SSLConnection):
    """A Cluster may announce bare IP addresses, while its certificates hold only the name in the URL."""

    def __init__(self, url_host: str, **options: Any) -> None:
        super().__init__(**options)
        self._url_host = url_host

    def _connect(self) -> Any:
        try:
            return super()._connect()  # type: ignore[no-untyped-call]
        except ssl.SSLCertVerificationError as error:
            if error.verify_code != _IP_ADDRESS_MISMATCH:
                raise
        announced = self.host
        with Connection._connect(self) as plain:  # type: ignore[no-untyped-call]
            self.host = self._url_host
            try:
                return self._wrap_socket_with_ssl(plain)  # type: ignore[no-untyped-call]
            finally:
                self.host = announced


def redacted(url: str) -> str:
    """The URL without its user, password and options, even if it is malformed."""
    scheme, separator, rest = url.partition("://")
    if not separator or not _SCHEME.fullmatch(scheme.lower()):
        return "(not a Redis URL)"
    before, _, place = rest.rpartition("@")
    place = re.split("[?#]", place)[0]
    # After a ?, either side of an @ may be a password. So may what stands where a port should.
    doubtful = "?" in before or re.search(r":(?!\d+([,/]|$))", re.sub(r"\[.*?\]", "", place))
    return f"{scheme}://{'(hidden)' if doubtful else place}"


def parse(url: str) -> Target:
    scheme = _SCHEME.fullmatch(url.partition("://")[0].lower())
    if scheme is None:
        raise SettingsError(
            "the Redis URL must start with redis://, rediss://, unix://, redis+sentinel:// or redis+cluster://"
        )
    try:
        return _target(url, scheme[1], scheme[2])
    except (ValueError, TypeError):
        # The libraries' own messages may quote a password.
        raise SettingsError(
            f"cannot read the Redis URL {redacted(url)}: check its port, database, Sentinel service name "
            "and options, and percent-encode the password"
        ) from None


def _target(url: str, transport: str | None, topology: str | None) -> Target:
    parts = urlsplit(url)
    addresses, service = [], ""
    if transport is not None:
        user, at, hosts = parts.netloc.rpartition("@")
        default_port = 26379 if topology == "sentinel" else 6379
        for host in map(urlsplit, ("//" + each for each in hosts.split(","))):
            addresses.append((host.hostname or "localhost", host.port or default_port))
        database = parts.path.strip("/")
        if topology == "sentinel":
            service, _, database = database.partition("/")
        if (topology == "sentinel" and not service) or (topology is None and len(addresses) > 1):
            raise ValueError("wrong addresses for the scheme")
        url = f"{transport}://{user}{at}{f'/{int(database)}' if database else ''}?{parts.query}"

    options = {"socket_timeout": _TIMEOUT_SECONDS, "socket_connect_timeout": _TIMEOUT_SECONDS}
    options |= parse_url(url)  # type: ignore[no-untyped-call]
    # Not the URL's to choose: one bad byte must not fail a batch, and no write may run twice unasked.
    fixed: dict[str, Any] = options | {"decode_responses": False, "protocol": 2, "legacy_responses": True}
    fixed |= {"retry": Retry(NoBackoff(), 0), "retry_on_timeout": False, "retry_on_error": []}
    socket_class = fixed.pop("connection_class", Connection)
    if socket_class is SSLConnection:
        socket_class, fixed["url_host"] = _NamedTls, addresses[0][0]
    credentials = {name: fixed.pop(f"sentinel_{name}", None) for name in ("username", "password")}
    socket_class(**fixed)  # opens nothing, but refuses an unknown option now
    # A silent Sentinel is soon passed over, as the next one knows the same.
    brief = {"db": 0, "socket_timeout": 1.0, "socket_connect_timeout": 1.0}
    return Target(topology, addresses, socket_class, fixed, unquote(service), fixed | credentials | brief)
