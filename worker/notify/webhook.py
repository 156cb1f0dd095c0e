"""One attempt to post a notice. The URL is a secret, so no message here holds any part of it."""

import hashlib

import httpx

from worker.errors import SettingsError
from worker.notify.payloads import SHAPE_OF_HOST, Notice, Shape, error_code, payload

_TIMEOUT_SECONDS = 10
_REPLY_BYTES = 4096  # a verdict is far shorter
_BUSY = (408, 425, 429)


class NotDelivered(Exception):
    """`final` means that the webhook itself said no, so that trying again is unlikely to help."""

    def __init__(self, cause: str, final: bool = False, wait_seconds: float = 0) -> None:
        super().__init__(cause)
        self.final = final
        self.wait_seconds = wait_seconds


class Webhook:
    def __init__(self, url: str, shape: Shape | None = None) -> None:
        """Without a `shape`, the URL's host chooses one."""
        try:
            self._url = httpx.URL(url)
        except httpx.InvalidURL:
            self._url = httpx.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise SettingsError("--webhook must be an http or https URL")
        self.shape = shape or SHAPE_OF_HOST.get(self._url.host, "json")
        self.digest = hashlib.sha256(url.encode()).hexdigest()[:16]  # names it in Redis
        try:
            self._client = httpx.Client(timeout=_TIMEOUT_SECONDS)
        except (OSError, ValueError, httpx.InvalidURL) as error:
            cause = type(error).__name__  # its message may quote a proxy's password
            raise SettingsError(f"check the proxy variables and SSL_CERT_FILE: {cause}") from None

    def post(self, notice: Notice) -> None:
        """Raises NotDelivered. A redirect is not followed, since it would hand the notice to someone else."""
        body, headers = payload(notice, self.shape), {"Idempotency-Key": notice.id}
        try:
            with self._client.stream("POST", self._url, json=body, headers=headers) as response:
                reply = next(response.iter_bytes(_REPLY_BYTES), b"")
        except httpx.HTTPError as error:
            raise NotDelivered(f"the webhook cannot be reached ({type(error).__name__})") from None
        if not response.is_success:
            final = not response.is_server_error and response.status_code not in _BUSY
            wait = response.headers.get("Retry-After", "")[:9]
            cause = f"the webhook answered HTTP {response.status_code}"
            raise NotDelivered(cause, final, int(wait) if wait.isdecimal() else 0)
        if code := error_code(reply, self.shape):
            raise NotDelivered(f"the webhook answered with the error code {code}")

    def close(self) -> None:
        self._client.close()
