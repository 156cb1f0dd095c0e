"""The page as one file, which holds its window and needs no server."""

import base64
import hashlib
import re
from graphlib import TopologicalSorter

from worker.model import Window
from worker.view.assets import POLICY, assets, document

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def _script() -> str:
    """The modules as one, since a file cannot import others. So no two may use the same top-level name."""
    modules = {name: text for name, text in assets().items() if name.endswith(".js")}
    order = TopologicalSorter({name: _IMPORT.findall(modules[name]) for name in sorted(modules)})
    return "\n".join(_IMPORT.sub("", modules[name]) for name in order.static_order())


def _allow(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def render_html(window: Window) -> str:
    """Write it as UTF-8."""
    script, style = _script(), assets()["page.css"]
    policy = f"{POLICY}; script-src {_allow(script)}; style-src {_allow(style)}"
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<style>{style}</style>'
    return document(head, f'<script type="module">{script}</script>', {"window": window})
