"""Datelines, bylines, sign-offs and web addresses. They tell who sent a document, not what it is about.

The patterns expect normalised text, and most search only its two ends.
"""

import re

from worker.text.characters import HAN_PATTERN as _HAN
from worker.text.characters import normalise

_HEAD, _TAIL = 160, 80
_LEAD_IN = 24  # characters of a credit that may come before its marker
_CLOSING_CREDITS = 3  # that may run on into one another

_ROLES = r"记\n?者|通讯员|实习生|编译|特派员|责任编辑|编辑|责编|作者|来源|摄影"
_ROLE, _INITIALS = rf"(?:{_ROLES})", "".join(role[0] for role in _ROLES.split("|"))
_LABEL = rf"(?:{_ROLE}|日期|版号|时间|发布时间|发信人|发信站|信区)"

# A line such as 来源:某报 or 【作者】某人.
_CREDIT_LINE = re.compile(rf"^[ (\[【]{{0,8}}{_LABEL} ?[:】\]/][^\n。]{{0,60}}$", re.MULTILINE)

# Each of these runs only if its marker is there. Those are cheap, as every branch begins with a character.
_DATE_MARK = re.compile(rf"日(?:{_HAN}{{0,2}}电|讯|消息|报道)|报讯|网讯|社讯|线讯|网消息")
_APART, _PLACE = r"(?<![^\n()\[\]【】。\"]) {0,8}", rf"(?:(?![社报]){_HAN}){{0,8}}"
# A dateline may follow a headline with nothing between them. It then starts where an outlet's name does.
_OUTLET = rf"(?:[A-Za-z]{{2,10}}{_HAN}{{0,2}}|{_HAN}{{2}}(?:[日晚早时商快]?报|新闻|财经|[社网线]){_PLACE})"
_DATELINE = re.compile(
    rf"(?:(?:{_APART}[A-Za-z]{{0,10}}{_HAN}{{2,14}}|{_OUTLET})?"
    r" ?(?:\d{4}年)?\d{1,2} ?月 ?\d{1,2} ?日"
    r"(?:[专急]?电(?![影视话脑力子信台动池商网器])|讯|消息|报道(?!,))"
    rf"|(?:{_APART}{_HAN}{{1,6}}[报网社线]|本报|{_OUTLET})(?:讯(?![息号问])|消息(?=:)))"
)
_CREDIT_MARK = re.compile(rf"{_ROLES}|日期|版号|时间 ?[:】\]/]|信[人站区]|报[道导][)\]〕】]")
_BYLINE = re.compile(
    rf"(?=[(\[〔【本新特{_INITIALS}])(?:"  # this only saves time
    rf"[(\[〔【][^()\[\]〔〕【】]{{0,12}}(?:{_ROLE}|报[道导])[^()\[\]〔〕【】]{{0,50}}[)\]〕】]"
    rf"|(?:本报|本台|本网|新华社|特约)?记者 ?{_HAN}{{2,3}}(?:[、 ]{_HAN}{{2,3}}){{0,4}}"
    rf" ?(?:{_HAN}{{2}})?报[道导]"
    rf"|{_ROLE} ?:[^\n。]{{1,20}}$)"
)
_ANY_CREDIT = re.compile(
    rf"(?:{_ROLES}|記者|編輯|來源)[ :：/]|(?:资料|資料|供|截)[图圖]|[ /][图圖摄攝](?!\w)"
)
_ENGLISH = re.compile(
    r"\A\s*(?:By [A-Z][\w.'-]+(?: (?:and )?[A-Z][\w.'-]+){1,5}(?:,[^\n]{0,40})?\n\s*)?"
    r"(?:[A-Z][\w .,/'-]{1,40}? ?\([A-Z][\w .]{1,24}\) ?[-–—:]{1,2} "
    r"|[A-Z][A-Z .]{2,24}(?:, [\w .]{2,20})? ?[-–—]{1,2} )?"
)
_ADDRESS = re.compile(r"(?:https?://|www\.)[\w./?=&%#~:+-]+", re.ASCII)
_ENGLISH_END = re.compile(r"\((?:Additional reporting|Reporting|Writing|Editing) by [^()]*\)\s*\Z")

_OPENING = re.compile(
    rf"(?:(?:{_CREDIT_LINE.pattern}|{_DATELINE.pattern}|{_BYLINE.pattern}"
    rf"|.{{0,12}}(?:特约|特派|本报|见习|实习)记者 [^,。]*$"
    r"|[\[【]?(?:原?标题|正文)[:】\]])[ :,]*)+"
)
_INNER = re.compile(
    rf"据?(?:{_DATELINE.pattern}|{_BYLINE.pattern}|{_OUTLET}?记者(?: {_HAN}{{2,3}})+(?= ))"
    r"|本文转自[^;]{1,20};"
)


def _without(pattern: re.Pattern[str], text: str, start: int, end: int, gap: str = " ") -> str:
    """The text as written, less the matches in a normalised stretch of it."""
    start = max(start, 0)
    kept, done = [], 0
    for match in pattern.finditer(normalise(text[start:end])):
        kept.append(text[done : start + match.start()])
        done = start + match.end()
    return gap.join([*kept, text[done:]])


def without_credits(text: str, cleaned: str = "") -> str:
    """An end that it shares with a text that was `cleaned` before is not searched again."""
    if ("/" in text and "://" in text) or ("w" in text and "www." in text):  # one character is found faster
        text = _ADDRESS.sub(" ", text)
    if text[-2 * _HEAD :] != cleaned[-2 * _HEAD :]:
        text = _without_closing(text)
    return _without_opening(text) if text[: 2 * _HEAD] != cleaned[: 2 * _HEAD] else text


def _without_opening(text: str) -> str:
    if opening := _ENGLISH.match(text, 0, _HEAD):
        text = text[opening.end() :]
    start = "" if text.isascii() else normalise(text[: 2 * _HEAD])
    for mark in reversed(list(_DATE_MARK.finditer(start, 0, _HEAD))):
        text = _without(_DATELINE, text, mark.start() - _LEAD_IN, mark.end() + 1, "\n ")
    for pattern in (_CREDIT_LINE, _BYLINE) if _CREDIT_MARK.search(start) else ():
        text = _without(pattern, text, 0, _head_end(text))
    return text


def _without_closing(text: str) -> str:
    if ending := _ENGLISH_END.search(text, max(0, len(text) - _HEAD)):
        text = text[: ending.start()]
    for _ in range(_CLOSING_CREDITS):
        if text.isascii() or not _CREDIT_MARK.search(normalise(text[-_TAIL:])):
            break
        for pattern in (_CREDIT_LINE, _BYLINE):
            text = _without(pattern, text, max(_head_end(text), len(text) - _TAIL), len(text))
    return text


def _head_end(text: str) -> int:
    """At the end of a line if there is one near, so that `$` does not match in the middle of one."""
    return len(text) if len(text) <= _HEAD + _TAIL else max(text.find("\n", _HEAD, 2 * _HEAD), _HEAD)


def has_credit(line: str) -> bool:
    """Whether it has a byline or a picture's credit. One that runs on into the text cannot be cut out."""
    return bool(_ANY_CREDIT.search(line))


def between_credits(line: str) -> list[str]:
    """The stretches of a line's start that are no credit, as they were written."""
    head = normalise(line[:_HEAD])
    opening = _OPENING.match(head) or _ENGLISH.match(head)
    edges = [opening.end() if opening else 0]
    marks = filter(None, (_DATE_MARK.search(head, edges[0]), _CREDIT_MARK.search(head, edges[0])))
    if starts := [mark.start() for mark in marks]:
        inner = _INNER.finditer(head, max(edges[0], min(starts) - _LEAD_IN))
        edges += [edge for credit in inner for edge in credit.span()]
    return [line[start:end] for start, end in zip(edges[::2], [*edges[1::2], len(line)], strict=True)]
