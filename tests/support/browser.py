"""Headless browsers from PATH, with their updates, telemetry and background traffic off."""

import contextlib
import itertools
import json
import os
import socket
import subprocess

from playwright.sync_api import sync_playwright

from tests.support.programs import program
from tests.support.workers import eventually
from worker.demo.redis_server import free_port

_QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_QUIET_FIREFOX = dict.fromkeys(
    [
        "app.normandy.enabled",
        "app.update.auto",
        "browser.region.update.enabled",
        "browser.safebrowsing.malware.enabled",
        "browser.safebrowsing.phishing.enabled",
        "datareporting.healthreport.uploadEnabled",
        "datareporting.policy.dataSubmissionEnabled",
        "extensions.update.enabled",
        "media.gmp-manager.updateEnabled",
        "network.captive-portal-service.enabled",
        "network.connectivity-service.enabled",
        "toolkit.telemetry.enabled",
    ],
    False,
) | {"services.settings.server": "data:,#remote-settings-dummy/v1"}


@contextlib.contextmanager
def chromium():
    path = program("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=_QUIET_CHROMIUM) as browser,
    ):
        yield browser


class Firefox:
    """A tab of the stock browser, which Playwright cannot drive, through its Marionette protocol."""

    def __init__(self, stream):
        self._stream = stream
        self._read()  # its greeting
        self.ask("NewSession")

    def _read(self):
        length = b"".join(itertools.takewhile(bytes.isdigit, iter(lambda: self._stream.read(1), b"")))
        return json.loads(self._stream.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result.get("value")

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return self.ask("ExecuteScript", script=script, args=[selector])

    def act(self, command, selector, **parameters):
        """On the first element that the selector finds, once there is one."""
        eventually(lambda: self.texts(selector), seconds=30)
        (id_,) = self.ask("FindElement", using="css selector", value=selector).values()
        return self.ask(command, id=id_, **parameters)


@contextlib.contextmanager
def firefox(profile):
    port = free_port()
    preferences = _QUIET_FIREFOX | {"marionette.port": port}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile]
    environment = os.environ | {"HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            line = eventually(lambda: socket.create_connection(("127.0.0.1", port)), tolerate=OSError)
            with line, line.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
