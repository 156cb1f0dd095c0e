"""The page's files, and the document that loads them."""

import functools
from importlib.resources import files
from string import Template

import msgspec

# Nothing may load or run but what a page adds to this, and no string may be parsed as markup.
POLICY = (
    "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; "
    "require-trusted-types-for 'script'"
)


@functools.cache
def assets() -> dict[str, str]:
    found = (files("worker.view") / "static").iterdir()
    return {each.name: each.read_text("utf-8") for each in found if not each.name.startswith(".")}


def document(head: str, script: str, start: object) -> str:
    """`head` and `script` are our own markup. `start` is untrusted, and can never close its element."""
    json = msgspec.json.encode(start).decode().replace("<", "\\u003c")
    return Template(assets()["index.html"]).substitute(head=head, script=script, start=json)
