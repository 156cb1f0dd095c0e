"""What one window update adds to the archive, and takes from it."""

from msgspec import Struct

from worker.model import Cluster, Event, Placement, Story


class Filing(Struct, frozen=True):
    time: float
    documents: list[Placement]  # new to a window, corrected, or now in another story
    stories: list[Story]  # those that changed, in the window or not
    events: list[Event]  # of stories
    withdrawn: list[str]  # ids of documents, in the window or not
    topics: list[Cluster]  # all of the window's
