"""A notice, and the JSON that each kind of webhook wants for it."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from worker.store.archive.answers import ArchivedDocument, ArchivedStory
from worker.text.links import web_link

Shape = Literal["json", "slack", "feishu", "dingtalk", "wecom"]

SHAPE_OF_HOST: Mapping[str, Shape] = {
    "hooks.slack.com": "slack",
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
    "oapi.dingtalk.com": "dingtalk",
    "qyapi.weixin.qq.com": "wecom",
}

# Together these keep a message under WeCom's 2,048 bytes, the least that any of the four allows.
_TITLE_CHARACTERS, _NAME_CHARACTERS, _LINK_CHARACTERS = 200, 50, 600

# Chat services read these as mentions or markup, and only Slack can escape them. Their wide forms are inert.
_INERT = {ord(each): ord(each) + 0xFEE0 for each in "<>@[]*`~"}


class Notice(msgspec.Struct, frozen=True, omit_defaults=True):
    """One message. The plain JSON shape is this record with a `text`."""

    id: str  # the same each time that this notice is posted
    type: Literal["breaking", "match", "withdrawn"]
    feed: str
    document: str  # the id of the report that it shows, or that was withdrawn
    title: str | None = None
    published: str | None = None
    source: str | None = None
    url: str | None = None
    story: str | None = None
    reports: int | None = None  # in a breaking story so far
    keywords: list[str] = []  # of a breaking story
    matched: list[str] = []  # the entries of the watchlist
    follows: list[str] = []  # the notices that showed the withdrawn report

    @classmethod
    def of(cls, id_: str, feed: str, report: ArchivedDocument, why: ArchivedStory | list[str]) -> "Notice":
        """Shows a report, because its story is breaking or because these words match it."""
        shown = (feed, report.id, report.title, report.time, report.source, report.url, report.story)
        if isinstance(why, list):
            return cls(id_, "match", *shown, matched=why)
        return cls(id_, "breaking", *shown, why.size, why.keywords)


def payload(notice: Notice, shape: Shape) -> dict[str, Any]:
    text = _text(notice)
    if shape == "json":
        return {**msgspec.to_builtins(notice), "text": text}
    if shape == "slack":
        return {"text": text.replace("&", "&amp;"), "mrkdwn": False, "unfurl_links": False}
    if shape == "feishu":
        return {"msg_type": "text", "content": {"text": text}}
    return {"msgtype": "text", "text": {"content": text}}


def error_code(reply: bytes, shape: Shape) -> int:
    """Feishu, DingTalk and WeCom refuse a message with HTTP 200 and a code in the body. 0 is success."""
    if shape in ("json", "slack"):
        return 0
    try:
        verdict = msgspec.json.decode(reply, type=_Verdict)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return 0
    return verdict.code or verdict.errcode


class _Verdict(msgspec.Struct):
    code: int = 0
    errcode: int = 0


def _text(notice: Notice) -> str:
    title = _inert(notice.title or "", _TITLE_CHARACTERS)
    facts = [_inert(notice.source or "", _NAME_CHARACTERS), notice.published]
    if notice.type == "withdrawn":
        report, earlier = _inert(notice.document, _NAME_CHARACTERS), ", ".join(notice.follows[-3:])
        heading = f"Withdrawn: do not use the report {report}, which was in the notice {earlier}"
    elif notice.type == "match":
        heading = f"Watchlist ({_inert(', '.join(notice.matched), _NAME_CHARACTERS)}): {title}"
    else:
        heading = f"Breaking: {title}"
        facts.append(f"{notice.reports:,} reports in the story {notice.story}")
    signature = f"wirecluster, feed {_inert(notice.feed, _NAME_CHARACTERS)}, notice {notice.id}"
    return "\n".join(filter(None, [heading, " · ".join(filter(None, facts)), _link(notice.url), signature]))


def _inert(text: str, most: int) -> str:
    """A sender's words on one line, unable to mention anyone or to pass for another line."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split()).translate(_INERT)
    return line if len(line) <= most else line[: most - 1] + "…"


def _link(url: str | None) -> str:
    link = (web_link(url) or "").replace("@", "%40").replace("*", "%2A")
    return link if len(link) <= _LINK_CHARACTERS else ""
