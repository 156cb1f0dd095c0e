"""Reads the manual's pages, and runs their examples."""

import re
import subprocess

from tests.support.programs import ROOT

DOCS = ROOT / "docs"
URL = "redis://127.0.0.1:6379/0"  # as examples give it; a test puts its own server's in its place


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def run(*command):
    """The standard output of a command that must succeed without a warning."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
