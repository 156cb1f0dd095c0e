"""The page as one HTML document, with its script and style inside."""

import base64
import functools
import hashlib
import re
from graphlib import TopologicalSorter
from importlib.resources import files
from string import Template

import msgspec

_STATIC = files("worker.view") / "static"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def _joined(suffix: str) -> str:
    """The files of one kind as one, each after those it imports. So no two may share a top-level name."""
    texts = {each.name: each.read_text("utf-8") for each in _STATIC.iterdir() if each.name.endswith(suffix)}
    order = TopologicalSorter({name: _IMPORT.findall(texts[name]) for name in sorted(texts)})
    return "\n".join(_IMPORT.sub("", texts[name]) for name in order.static_order())


@functools.cache
def _parts() -> dict[str, str]:
    return {"script": _joined(".js"), "style": _joined(".css")}


def policy(live: bool) -> str:
    """Nothing may load or run but the page's own script and style, and no string is parsed as markup."""
    hashes = (
        f"{kind}-src 'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
        for kind, text in _parts().items()
    )
    connect = "'self'" if live else "'none'"
    return (
        f"default-src 'none'; {'; '.join(hashes)}; connect-src {connect}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def page_html(saved: object = None) -> str:
    """The live page, or one that holds all its data. `saved` is untrusted, and cannot close its element."""
    return Template((_STATIC / "index.html").read_text("utf-8")).substitute(
        _parts(),
        policy=policy(live=saved is None),
        saved=msgspec.json.encode(saved).decode().replace("<", "\\u003c"),
    )
