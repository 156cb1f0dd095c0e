"""Retakes docs/page.png from the demo: `python -m tests.view.picture`."""

import re
import signal
import subprocess

from tests.support.browser import chromium
from tests.support.page import settle
from tests.support.programs import ROOT, WIRECLUSTER


def main():
    command = [*WIRECLUSTER, "demo", "--stay"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as demo:
        try:
            address = next(found[1] for line in demo.stderr if (found := re.search(r"stays at (\S+)", line)))
            with chromium() as browser:
                page = browser.new_page(viewport={"width": 1440, "height": 810}, color_scheme="dark")
                page.goto(address)
                page.wait_for_selector(".label")
                settle(page)
                page.screenshot(path=ROOT / "docs" / "page.png", animations="disabled")
        finally:
            demo.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
