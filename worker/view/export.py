"""The page as one file, which holds its window and needs no server."""

from worker.model import Window
from worker.view.assets import page_html


def render_html(window: Window) -> str:
    """Write it as UTF-8."""
    return page_html({"window": window})
