"""Headless browsers from PATH, with their updates, telemetry and background traffic off."""

import contextlib

from playwright.sync_api import sync_playwright

from tests.support.programs import program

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


@contextlib.contextmanager
def firefox():
    """The stock browser, which Playwright's `moz-firefox` channel drives through WebDriver BiDi."""
    options = {"executable_path": program("firefox-esr"), "firefox_user_prefs": _QUIET_FIREFOX}
    with (
        sync_playwright() as playwright,
        playwright.firefox.launch(channel="moz-firefox", **options) as browser,
    ):
        yield browser
