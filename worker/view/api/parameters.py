"""The query parameters of the API's lists. Requests are checked, and the API described, by these types."""

from typing import Annotated

from msgspec import Meta, Struct


class DocumentFilter(Struct, frozen=True):
    since: Annotated[str, Meta(description="A length of time such as 8h, or an ISO 8601 time.")] = ""
    match: Annotated[str, Meta(description="Words that must all occur, in any script, width or case.")] = ""
    limit: Annotated[int, Meta(ge=1, le=500, description="The most in one answer.")] = 50
    after: Annotated[str, Meta(description="Where to go on from. Follow `next`, which sets it.")] = ""


class StoryFilter(DocumentFilter, frozen=True):
    lone: Annotated[bool, Meta(description="Whether lone documents that match follow the stories.")] = True
