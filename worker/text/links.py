"""A sender's URL, made safe to offer as a link."""

from urllib.parse import quote


def web_link(url: str | None) -> str | None:
    """None unless it is a web address. No character is left that could end a link in Markdown or HTML."""
    url = (url or "").strip()
    if not url.lower().startswith(("http://", "https://")):
        return None
    return quote(url, safe="%/:?#@!$&*+,;=", errors="replace")
